"""What one trial adds to the figures."""

from collections.abc import Mapping
from typing import NamedTuple

from textattack_disp.results.trials import Cell, Trial
from textattack_disp.text.edits import compose, invert
from textattack_disp.text.words import find_words


class Counts(NamedTuple):
    correct: int
    clean_correct: int
    errors: int
    queries: int
    words: int
    clean_edits: int
    perturbations: int
    edits: int
    found: int
    """Perturbations that an edit touched."""
    right_edits: int
    """Edits that touched a perturbation."""
    undone: int
    """Perturbations whose exact original came back."""
    words_changed: int
    similarity: float | None
    failed: int
    """The attack did not fool the model that it queried."""
    out_of_budget: int


ByExample = Mapping[int, Counts]
Cells = Mapping[Cell, ByExample]


def count(trial: Trial) -> Counts:
    found = right_edits = undone = 0
    for original, attack_edits, edits in zip(trial.original, trial.attack_edits, trial.edits, strict=True):
        damage, left = invert(attack_edits), compose(original, attack_edits, edits)
        found += sum(any(map(spot.overlaps, edits)) for spot in damage)
        right_edits += sum(any(map(edit.overlaps, damage)) for edit in edits)
        undone += sum(not any(e.overlaps(spot) or e.start == spot.start for e in left) for spot in attack_edits)
    return Counts(
        correct=trial.prediction == trial.label,
        clean_correct=trial.clean_prediction == trial.label,
        errors=trial.error is not None,
        queries=trial.queries,
        words=sum(len(find_words(text)) for text in trial.original),
        clean_edits=sum(map(len, trial.clean_edits)),
        perturbations=sum(map(len, trial.attack_edits)),
        edits=sum(map(len, trial.edits)),
        found=found,
        right_edits=right_edits,
        undone=undone,
        words_changed=sum(max(1, len(edit.before.split())) for edits in trial.attack_edits for edit in edits),
        similarity=trial.similarity,
        failed=trial.ending in ("failed", "budget"),
        out_of_budget=trial.ending == "budget",
    )
