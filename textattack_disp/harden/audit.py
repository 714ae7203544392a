"""The model before and after, on rows that training never saw."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.files import replacing
from textattack_disp.harden.targets import Row
from textattack_disp.progress import Progress
from textattack_disp.report.tables import Table, figure
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.statistics import paired_difference, proportion
from textattack_disp.results.trials import Trial
from textattack_disp.run.api import benchmark
from textattack_disp.victims.base import as_input
from textattack_disp.victims.transformer import TransformerVictim

# Each attack, with the defences that both models stand behind. Like is compared with like.
_COMPARED = {"synonym": ["none"], "standard": ["none", "mend"]}
# The most clean accuracy that a gain under attack can pay for.
_LARGEST_TRADE = 0.1


def audit(
    model: str, original: TransformerVictim, folder: Path, rows: Sequence[Row], attacked: int, progress: Progress
) -> list[dict[str, Any]]:
    """A comparison on all the clean rows, and one under each adaptive attack on `attacked` of them."""
    reading = original.reading
    hardened = TransformerVictim.from_pretrained(folder, reading)
    before, after = (victim([as_input(row.texts) for row in rows]) for victim in (original, hardened))
    labels = [(answer.label or 0) if row.label is None else row.label for row, answer in zip(rows, before, strict=True)]
    rights = [[p.label == label for p, label in zip(answers, labels, strict=True)] for answers in (before, after)]
    comparisons = [{"attack": None, "defense": "none", **_compared(*rights)}]
    data = _write_rows(audit_folder(folder) / "held-out.jsonl", rows, [original.class_names[label] for label in labels])
    for attack, defenses in _COMPARED.items():
        pairs = {name: str(folder) if name == "none" else f"{folder}+{name}" for name in defenses}
        run = benchmark(
            model,
            str(data),
            attacks=[attack],
            defenses=[*pairs, *pairs.values()],
            threat="adaptive",
            limit=attacked,
            scores=reading.scores,
            head=original.reader.head,
            cutoff=reading.cutoff,
            similarity="none",
            out=audit_folder(folder) / f"{attack}-{attacked}",
            progress=progress,
        )
        trials = [trial for trial in RunFolder(run.path).trials() if not trial.error]
        for name, retrained in pairs.items():
            comparisons.append({"attack": attack, "defense": name, **_compared(*_paired(trials, name, retrained))})
    return comparisons


def audit_folder(model: Path) -> Path:
    """Beside the model's folder, which people upload, since it holds their texts."""
    return model.resolve().with_name(f"{model.resolve().name}-audit")


def is_worse(comparisons: Sequence[dict[str, Any]]) -> bool:
    """Under any attack, or on clean text by more than a gain pays for. A model with one answer holds well."""
    clean, *attacked = comparisons
    is_paid_for = clean["gain"] > -_LARGEST_TRADE and any(map(_has_gained, attacked))
    return any(map(_has_lost, attacked if is_paid_for else comparisons))


def _has_gained(comparison: dict[str, Any]) -> bool:
    return bool(comparison["gain_interval"][0] > 0)


def _has_lost(comparison: dict[str, Any]) -> bool:
    return bool(comparison["gain_interval"][1] < 0)


def conclusion(comparisons: Sequence[dict[str, Any]]) -> str:
    _, *attacked = comparisons
    losses = [f"{-100 * row['gain']:.1f} points under {_describe(row)}" for row in filter(_has_lost, comparisons)]
    gains = ", and under ".join(map(_describe, filter(_has_gained, attacked)))
    if is_worse(comparisons):
        return f"The result is worse: it has lost {losses[-1]}. Do not use it; keep the original model."
    if losses:
        return f"The result is a trade: it gains under {gains}, but has lost {losses[0]}."
    if gains:
        return f"The result is better under {gains}."
    if all(row["gain"] <= 0 for row in attacked):
        return "The result is no better than the original. Try more --minutes or more rows."
    return "The result is no better than chance could make it look. Try more --audit-rows or more --minutes."


def as_table(record: dict[str, Any]) -> Table:
    caption = "Accuracy in percent on held-out rows, with 95% intervals."
    if record["training"]["from_own_answers"]:
        caption += " The labels are the original model's own answers, so its clean accuracy is 100 by definition."
    else:
        caption += " If the original model was trained on these rows, its figures are flattered."
    rows = [
        [_describe(row), f"{row['n']:,}", *(figure(row, name) for name in ("before", "after", "gain"))]
        for row in record["audit"]
    ]
    title = "Before and after hardening" + (f", for {record['head']}" if record["head"] else "")
    return Table(title, caption, ["attack", "rows", "before", "after", "gain"], rows)


def _describe(comparison: dict[str, Any]) -> str:
    behind = "" if comparison["defense"] == "none" else f" behind {comparison['defense']}"
    return f"adaptive {comparison['attack']}{behind}" if comparison["attack"] else "no attack"


def _paired(trials: Sequence[Trial], *defenses: str) -> Iterator[list[bool]]:
    rights = [{t.example: t.prediction == t.label for t in trials if t.defense == name} for name in defenses]
    if not (shared := sorted(set.intersection(*map(set, rights)))):
        raise InputError(f"the audit failed on every row of {' or '.join(defenses)}; its report says why")
    return ([right[example] for example in shared] for right in rights)


def _compared(before: Sequence[bool], after: Sequence[bool]) -> dict[str, Any]:
    n = len(before)
    gain = paired_difference("gain", (new - old for old, new in zip(before, after, strict=True)))
    return {"n": n} | proportion("before", sum(before), n) | proportion("after", sum(after), n) | gain


def _write_rows(path: Path, rows: Sequence[Row], labels: Sequence[str]) -> Path:
    records = (
        dict(zip(("text", "text_pair"), row.texts, strict=False), label=label)
        for row, label in zip(rows, labels, strict=True)
    )
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return path
