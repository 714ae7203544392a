"""Cutting a run into tasks: a few examples, with the cells that the folder lacks for them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from textattack_disp.results.folder import RunFolder
from textattack_disp.results.trials import Cell, Trial

# Enough for a defence to work in batches, and little to lose.
_EXAMPLES_PER_TASK = 8

RECORDED = ("member", "trick", "words_changed", "words_added", "tries")


class Case(NamedTuple):
    example: int
    texts: tuple[str, ...]
    label: int
    is_spared: bool = False
    """Its class is not attacked."""
    data_label: str | int | float | None = None


@dataclass(frozen=True)
class Outcome:
    """What an attack made of one example."""

    perturbed: tuple[str, ...]
    queries: int
    error: str | None = None
    similarity: float | None = None
    ending: str | None = None
    record: Mapping[str, Any] = field(default_factory=dict)
    """The trial's fields that `RECORDED` names."""


@dataclass(frozen=True)
class Task:
    cases: Sequence[Case]
    missing: Mapping[Cell, set[int]]
    known: Mapping[tuple[tuple[str, str], int], Outcome]
    """Attacks that need not run again, by `Cell.target` and example."""


class Finished(NamedTuple):
    cell: Cell
    trials: list[Trial]
    seconds: dict[str, float]
    sent: int = 0
    """Texts that a remote worker sent to a model function."""


def plan(cases: Sequence[Case], cells: Sequence[Cell], folder: RunFolder) -> list[Task]:
    """The cuts depend on the sample alone, so a resumed or spread run sees the same batches as an unbroken one."""
    missing = {cell: {case.example for case in cases} for cell in cells}
    for trial in folder.trials():
        missing.get(trial.cell, set()).discard(trial.example)

    tasks = []
    for group in _groups(cases):
        lacking = {cell: found for cell in cells if (found := missing[cell] & {case.example for case in group})}
        if lacking:
            tasks.append((group, lacking))

    wanted = {case.example: {cell.target for cell in lacking} for group, lacking in tasks for case in group}
    known: defaultdict[int, dict[tuple[tuple[str, str], int], Outcome]] = defaultdict(dict)
    for trial in folder.trials():
        if not trial.error and trial.cell.target in wanted.get(trial.example, ()):
            record = {name: getattr(trial, name) for name in RECORDED}
            outcome = Outcome(tuple(trial.perturbed), trial.queries, None, trial.similarity, trial.ending, record)
            known[trial.example][trial.cell.target, trial.example] = outcome
    return [
        Task(group, lacking, {key: outcome for case in group for key, outcome in known.pop(case.example, {}).items()})
        for group, lacking in tasks
    ]


def _groups(cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    """The first are smaller, so that trials appear at once."""
    start, size = 0, 1
    while start < len(cases):
        yield cases[start : start + size]
        start, size = start + size, min(2 * size, _EXAMPLES_PER_TASK)
