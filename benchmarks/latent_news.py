"""The latent attack as published: the sentence autoencoder against the LSTM victim, on AG News.

Trains both into runs/ if they are missing.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import RUNS, data_file, sample_examples, save_result, train_if_missing
from textattack_disp import TransformerWrapper
from textattack_disp.attacks import LatentFGSM
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.cli.terminal import showing_progress
from textattack_disp.data.examples import read_examples
from textattack_disp.papers.latent.sentence_level import SentenceAutoencoder
from textattack_disp.results.statistics import proportion

TRAIN, TEST = "ag_news/train.jsonl.gz", "ag_news/test.jsonl.gz"
ROWS = 1_000
SETTINGS: dict[str, dict[str, Any]] = {
    "ε = 0.05": {"epsilon": 0.05},
    "ε = 0.05, random signs": {"epsilon": 0.05, "random_signs": True},
    "ε searched": {},
    "ε searched, random signs": {"random_signs": True},
}


def attack_all(attack: Any, texts: Sequence[str], classes: Sequence[int], title: str) -> dict[str, Any]:
    """The source class is the victim's own for the text, as in the paper's rule."""
    counts, epsilons = np.zeros((4, 4), dtype=int), []
    with showing_progress() as progress:
        for done, (text, source) in enumerate(zip(texts, classes, strict=True), start=1):
            result = attack.attack(text, source).perturbed_result
            counts[source, result.output] += 1
            epsilons += [result.attacked_text.attack_attrs["epsilon"]] if succeeded(result) else []
            attack.clear_cache()
            progress(title, done, len(texts), "")
    return {
        "counts": counts.tolist(),
        **proportion("success_rate", len(epsilons), len(texts)),
        "median_epsilon": float(np.median(epsilons)) if epsilons else None,
    }


def main() -> None:
    lstm, coder = RUNS / "ag-lstm", RUNS / "ag-autoencoder"
    train_if_missing(lstm / "config.json", "victim", "--data", data_file(TRAIN))
    train_if_missing(coder / "autoencoder.json", "autoencoder", "--data", data_file(TRAIN))
    victim, autoencoder = TransformerWrapper.from_pretrained(lstm), SentenceAutoencoder(Path(coder))

    def predict(texts: Sequence[str]) -> list[int]:
        return list(victim(texts).argmax(dim=1).tolist())

    test = read_examples(data_file(TEST))
    right = sum(best == e.label for best, e in zip(predict([e.texts[0] for e in test]), test, strict=True))
    texts = [example.texts[0] for example in sample_examples(TEST, ROWS)]
    classes, codes = predict(texts), (autoencoder.encode(text, []) for text in texts)
    kept = int((np.array(predict([code.soft_decode(code.z).text for code in codes])) == classes).sum())
    attacks = {
        title: attack_all(LatentFGSM.build(victim, autoencoder=autoencoder, seed=0, **options), texts, classes, title)
        for title, options in SETTINGS.items()
    }
    result = {"victim": "LSTM", "data": TEST, "threat": "white-box, undefended", "n": ROWS, "test_rows": len(test)}
    result |= proportion("victim_accuracy", right, len(test)) | proportion("class_kept", kept, ROWS)
    save_result("latent-news", result | {"attacks": attacks})


if __name__ == "__main__":
    main()
