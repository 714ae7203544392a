"""The time of `channel` over that of the fp32 victim's own pass, and its time and memory as one text grows.

Needs the trials of `python -m benchmarks.accuracy sst2`. Each text is timed once, so no cache flatters it.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.common import RUNS, SST2, VICTIM, peak_gib, sample_texts, save_result
from textattack_disp import TransformerWrapper, load_defense
from textattack_disp.results.statistics import bootstrap
from textattack_disp.results.trials import read_trials

LENGTHS = (1_000, 3_000, 10_000, 30_000)


def seconds(function: Callable[[Sequence[str]], object], texts: Sequence[str]) -> float:
    start = time.perf_counter()
    function(texts)
    return time.perf_counter() - start


def main() -> None:
    victim, defense = TransformerWrapper.from_pretrained(VICTIM), load_defense("channel")
    for function in (victim, defense.restore):
        function(["A frist call warms both up, and loads the word lists."])

    def ratio(texts: Sequence[str], size: int) -> dict[str, Any]:
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        times = [(seconds(defense.restore, batch), seconds(victim, batch)) for batch in batches]
        value, interval = bootstrap(times, lambda totals: totals[0] / totals[1])
        return {"n": len(texts), "batch": size, "ratio": value, "ratio_interval": interval}

    # Odd rows attacked and even rows clean, so that neither run has met the other's texts.
    trials = [trial for trial in read_trials(RUNS / "sst2" / "trials.jsonl") if trial.defense == "none"]
    attacks = sorted({trial.attack for trial in trials})
    chosen = [trial for trial in trials if trial.attack == attacks[trial.example % len(attacks)]]
    ratios = {
        f"{SST2}, clean": ratio([trial.original[0] for trial in chosen if trial.example % 2 == 0], 64),
        f"{SST2}, attacked": ratio([trial.perturbed[0] for trial in chosen if trial.example % 2], 64),
        "ag_news/test.jsonl.gz, clean": ratio(sample_texts("ag_news/test.jsonl.gz", 192), 32),
        "imdb/test.jsonl.gz, clean": ratio(sample_texts("imdb/test.jsonl.gz", 48), 8),
    }

    words, growth = " ".join(sample_texts("imdb/test.jsonl.gz", 400)[48:]).split(), []
    for length in LENGTHS:
        text, words = " ".join(words[:length]), words[length:]
        elapsed = seconds(defense.restore, [text])
        growth.append({"words": length, "seconds_per_1000_words": 1000 * elapsed / length, "peak_gib": peak_gib()})
    print(ratios, growth, sep="\n")
    save_result("defense-speed", {"victim": VICTIM, "ratios": ratios, "growth": growth})


if __name__ == "__main__":
    main()
