"""What one trial adds to the figures."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textattack_disp.results.trials import SPARED, Trial
from textattack_disp.text.edits import compose, invert
from textattack_disp.text.words import find_words

_SHOWN = 60


class Counts(NamedTuple):
    """The first few are shares of the draws where the model or the defence is random, and otherwise 0 or 1."""

    correct: float
    clean_correct: float
    correct_in_all_draws: bool
    rejected: float
    clean_rejected: float
    label: int
    clean_draws: Sequence[int | None]
    is_attacked: bool
    errors: int
    queries: int
    words: int
    clean_changes: Sequence[tuple[str, str]]
    """The defence's edits to the clean text."""
    perturbations: int
    edits: int
    found: int
    """Perturbations that an edit touched."""
    right_edits: int
    """Edits that touched a perturbation."""
    undone: int
    """Perturbations whose exact original came back."""
    words_changed: int
    words_added: int
    tricks: Sequence[str]
    targets: Sequence[str]
    """The words that the attack changed."""
    similarity: float | None
    failed: int
    """The attack did not fool the model that it queried."""
    out_of_budget: int
    example: int
    tries: int | None
    guaranteed: bool
    is_cut: bool

    @property
    def fooled(self) -> float:
        """An example that was wrong to begin with, or that raised an error, is not the attack's doing."""
        return 0 if self.errors else max(0, self.clean_correct - self.correct)


def count(trial: Trial) -> Counts:
    found = right_edits = undone = 0
    for original, restored, attack_edits, edits in zip(
        trial.original, trial.restored, trial.attack_edits, trial.edits, strict=True
    ):
        if attack_edits and edits and restored == original:
            # Wherever the two diffs chose to place a word that was deleted and put back.
            found, undone = found + len(attack_edits), undone + len(attack_edits)
            right_edits += len(edits)
            continue
        damage, left = invert(attack_edits), compose(original, attack_edits, edits)
        found += sum(any(map(spot.overlaps, edits)) for spot in damage)
        right_edits += sum(any(map(edit.overlaps, damage)) for edit in edits)
        undone += sum(not any(e.overlaps(spot) or e.start == spot.start for e in left) for spot in attack_edits)
    draws, clean_draws = trial.draws or [trial.prediction], trial.clean_draws or [trial.clean_prediction]
    clean_correct = clean_draws.count(trial.label) / len(clean_draws)
    rejected = 0.0 if trial.error else draws.count(None) / len(draws)
    # An attack that is stopped, or misses its target, leaves the example as it was,
    # so rejecting everything earns nothing.
    missed = sum(draw not in (None, trial.label, trial.target) for draw in draws) if trial.target is not None else 0
    stopped = (rejected + missed / len(draws)) * clean_correct if trial.perturbed != trial.original else 0.0
    correct = draws.count(trial.label) / len(draws) + stopped
    clean_rejected = clean_draws.count(None) / len(clean_draws)
    if trial.threat == "adaptive" and trial.perturbed != trial.original:
        # A failed try that happens to pass the detector does not make up for the rejected clean text.
        correct = min(correct, 1 - clean_rejected)
    return Counts(
        correct=correct,
        clean_correct=clean_correct,
        correct_in_all_draws=correct > 1 - 1e-9,
        rejected=rejected,
        clean_rejected=clean_rejected,
        label=trial.label,
        clean_draws=clean_draws,
        is_attacked=trial.ending != SPARED,
        errors=trial.error is not None,
        queries=trial.queries,
        words=sum(len(find_words(text)) for text in trial.original),
        clean_changes=[(e.before[:_SHOWN], e.after[:_SHOWN]) for edits in trial.clean_edits for e in edits],
        perturbations=sum(map(len, trial.attack_edits)),
        edits=sum(map(len, trial.edits)),
        found=found,
        right_edits=right_edits,
        undone=undone,
        words_changed=_words_changed(trial) if trial.words_changed is None else trial.words_changed,
        words_added=trial.words_added or 0,
        tricks=trial.trick.split("+") if trial.trick else [trial.attack],
        targets=list(_targets(trial)),
        similarity=trial.similarity,
        failed=trial.ending in ("failed", "budget"),
        out_of_budget=trial.ending == "budget",
        example=trial.example,
        tries=trial.tries,
        guaranteed=trial.guaranteed,
        is_cut=trial.is_cut,
    )


def _words_changed(trial: Trial) -> int:
    """For a trial from before the attack's own count was kept."""
    return sum(max(1, len(edit.before.split())) for edits in trial.attack_edits for edit in edits)


def _targets(trial: Trial) -> Iterator[str]:
    for text, edits in zip(trial.original, trial.attack_edits, strict=True):
        for word in find_words(text) if edits else ():
            if any(edit.start < word.end and word.start < edit.end for edit in edits):
                yield text[word.start : word.end][:_SHOWN].lower()
