"""The time of `channel` over that of the fp32 victim's own pass, and its time and memory as one text grows.

Run it on an idle machine. Each text is timed once, so no cache flatters it.
"""

import time
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from benchmarks.common import SST2, VICTIM, peak_gib, ratio, sample_texts, save_result
from textattack_disp import TransformerWrapper, load_defense
from textattack_disp.models.precision import default_precision
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.text.perturbations import KINDS, perturb_text, perturbation

SINGLE_TEXTS = 300
LENGTHS = (1_000, 3_000, 10_000, 30_000)


def seconds(function: Callable[[Sequence[str]], object], texts: Sequence[str]) -> float:
    start = time.perf_counter()
    function(texts)
    return time.perf_counter() - start


def main() -> None:
    victim, defense = TransformerWrapper.from_pretrained(VICTIM), load_defense("channel")
    for function in (victim, defense.restore):
        function(["A frist call warms both up, and loads the word lists."])

    def compare(texts: Sequence[str], size: int) -> dict[str, Any]:
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        times = [(seconds(defense.restore, batch), seconds(victim, batch)) for batch in batches]
        return {"n": len(texts), "batch": size, **ratio(*zip(*times, strict=True))}

    # No two measures share a text.
    texts, rng = sample_texts(SST2, 872), Random(0)
    single, clean, others = texts[:SINGLE_TEXTS], texts[SINGLE_TEXTS::2], texts[SINGLE_TEXTS + 1 :: 2]
    damaged = [perturb_text(text, perturbation(rng.choice(KINDS), default_vectors), 1, rng)[0] for text in others]
    ratios = {
        f"{SST2}, clean": compare(clean, 32),
        f"{SST2}, one word perturbed": compare(damaged, 32),
        "ag_news/test.jsonl.gz, clean": compare(sample_texts("ag_news/test.jsonl.gz", 192), 32),
        "imdb/test.jsonl.gz, clean": compare(sample_texts("imdb/test.jsonl.gz", 48), 8),
    }
    times = 1000 * np.array([(seconds(defense.restore, [text]), seconds(victim, [text])) for text in single])
    resampled = times[np.random.default_rng(0).integers(len(times), size=(2000, len(times)))]
    latency = [
        {
            "of": name,
            "percentile": percentile,
            "ms": np.percentile(times[:, column], percentile),
            "ms_interval": np.percentile(
                np.percentile(resampled[..., column], percentile, axis=1), [2.5, 97.5]
            ).tolist(),
        }
        for column, name in enumerate(("`channel`", "the victim"))
        for percentile in (50, 99)
    ]

    words, growth = " ".join(sample_texts("imdb/test.jsonl.gz", 400)[48:]).split(), []
    for length in LENGTHS:
        text, words = " ".join(words[:length]), words[length:]
        elapsed = seconds(defense.restore, [text])
        growth.append({"words": length, "seconds_per_1000_words": 1000 * elapsed / length, "peak_gib": peak_gib()})
    print(ratios, latency, growth, sep="\n")
    save_result(
        "defense-speed",
        {"victim": VICTIM, "precision": default_precision(), "ratios": ratios, "latency": latency, "growth": growth},
    )


if __name__ == "__main__":
    main()
