"""What `channel` recovers and what it costs as its threshold moves, and how good its two scores are.

Needs the trials of `python -m benchmarks.accuracy`. It reports; the threshold was chosen on training text.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import RUNS, SST2, VICTIM, save_result
from textattack_disp import TransformerWrapper, load_defense
from textattack_disp.papers.artifact import SHIPPED, Artifact
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.results.bootstrap import bootstrap
from textattack_disp.results.statistics import wilson
from textattack_disp.results.trials import Trial, read_trials
from textattack_disp.text.edits import Restoration, apply_edits, invert
from textattack_disp.text.words import find_words

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def sweep(
    trials: Sequence[Trial], restored: dict[str, Restoration], thresholds: Sequence[float]
) -> list[dict[str, Any]]:
    victim, points = TransformerWrapper.from_pretrained(VICTIM), []
    originals = {trial.example: trial.original[0] for trial in trials}
    predictions: dict[str, int | None] = {trial.perturbed[0]: trial.prediction for trial in trials}
    for threshold in thresholds:
        kept = {text: [edit for edit in result.edits if edit.score > threshold] for text, result in restored.items()}
        texts = [apply_edits(trial.perturbed[0], kept[trial.perturbed[0]]) for trial in trials]
        new = [text for text in dict.fromkeys(texts) if text not in predictions]
        predictions.update(zip(new, victim(new).argmax(dim=1).tolist(), strict=True))
        counts = {
            example: np.array([0, 0, 1000 * len(kept[text]), len(find_words(text))])
            for example, text in originals.items()
        }
        for trial, text in zip(trials, texts, strict=True):
            correct = int(trial.prediction == trial.label)
            counts[trial.example][0] += (predictions[text] == trial.label) - correct
            counts[trial.example][1] += (trial.clean_prediction == trial.label) - correct
        share, share_interval = bootstrap(list(counts.values()), lambda totals: totals[0] / totals[1])
        rate, rate_interval = bootstrap(list(counts.values()), lambda totals: totals[2] / totals[3])
        points.append(
            {
                "threshold": threshold,
                "share": share,
                "share_interval": share_interval,
                "rate": rate,
                "rate_interval": rate_interval,
            }
        )
    return points


def auroc(trials: Sequence[Trial], restored: dict[str, Restoration]) -> dict[str, Any]:
    """Attacked texts against their own originals, resampled by example."""
    changed = [trial for trial in trials if trial.perturbed != trial.original]
    scores = [restored[text].score for trial in changed for text in (trial.original[0], trial.perturbed[0])]
    examples = np.repeat([trial.example for trial in changed], 2)
    labels, rng, n = [0, 1] * len(changed), np.random.default_rng(0), int(examples.max()) + 1
    weights = (np.bincount(rng.integers(n, size=n), minlength=n)[examples] for _ in range(300))
    resampled = [roc_auc_score(labels, scores, sample_weight=weight) for weight in weights]
    return {"auroc": roc_auc_score(labels, scores), "auroc_interval": np.percentile(resampled, [2.5, 97.5]).tolist()}


def calibration(trials: Sequence[Trial], restored: dict[str, Restoration]) -> list[dict[str, Any]]:
    """For each band of scores, how many of the edits proposed in attacked texts fell on a perturbed word."""
    edits = [
        (edit.score, any(map(edit.overlaps, invert(trial.attack_edits[0]))))
        for trial in trials
        for edit in restored[trial.perturbed[0]].edits
    ]
    bands = []
    for band in range(5):
        scores, hits = zip(*(pair for pair in edits if min(4, int(5 * pair[0])) == band), strict=True)
        damaged = {"damaged": sum(hits) / len(hits), "damaged_interval": wilson(sum(hits), len(hits))}
        bands.append(
            {"band": [band / 5, (band + 1) / 5], "n": len(hits), "mean_score": float(np.mean(scores)), **damaged}
        )
    return bands


def main() -> None:
    trials = [trial for trial in read_trials(RUNS / "sst2" / "trials.jsonl") if trial.defense == "none"]
    texts = list(dict.fromkeys(text for trial in trials for text in (trial.original[0], trial.perturbed[0])))
    restored = dict(zip(texts, load_defense("channel", threshold=0, precision="fp32").restore(texts), strict=True))
    default = Artifact.open(SHIPPED / "channel").threshold
    by_attack = {name: [trial for trial in trials if trial.attack == name] for name in FIVE_ATTACKS}
    result = {
        "victim": VICTIM,
        "data": SST2,
        "threat": "transfer",
        "n": len({trial.example for trial in trials}),
        "default_threshold": default,
        "points": sweep(trials, restored, sorted({*THRESHOLDS, default})),
        "text_score": {name: auroc(some, restored) for name, some in (by_attack | {"all": trials}).items()},
        "calibration": calibration(trials, restored),
    }
    save_result("threshold", result)


if __name__ == "__main__":
    main()
