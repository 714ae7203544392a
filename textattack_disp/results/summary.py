"""The figures of a run, all computed from its trials."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from textattack_disp.results.statistics import Totals, bootstrap, wilson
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


ByExample = Mapping[int, Counts]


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
    )


def summarise(trials: Iterable[Trial]) -> dict[str, list[dict[str, Any]]]:
    """`cells`, and `defenses`: each defence's figures over all the attacks of one threat model."""
    cells: defaultdict[Cell, dict[int, Counts]] = defaultdict(dict)
    for trial in trials:
        cells[trial.cell][trial.example] = count(trial)
    rows = dict.fromkeys((cell.defense, cell.threat) for cell in cells)
    return {
        "cells": [{**cell._asdict(), **_cell_figures(counts)} for cell, counts in cells.items()],
        "defenses": [{"defense": name, "threat": threat, **_overall(cells, name, threat)} for name, threat in rows],
    }


def _figure(name: str, rows: Any, statistic: Callable[[Totals], Totals]) -> dict[str, Any]:
    value, interval = bootstrap(rows, statistic)
    return {name: value, f"{name}_interval": interval}


def _proportion(name: str, successes: int, n: int) -> dict[str, Any]:
    return {name: successes / n, f"{name}_interval": wilson(successes, n)}


def _ratio(totals: Totals) -> Totals:
    return np.asarray(totals[0] / totals[1])


def _f1(totals: Totals) -> Totals:
    right_edits, edits, found, perturbations = totals
    precision, recall = right_edits / np.maximum(edits, 1), found / perturbations
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-12))


def _detection(counts: Counts) -> tuple[int, ...]:
    return counts.right_edits, counts.edits, counts.found, counts.perturbations


def _cell_figures(by_example: ByExample) -> dict[str, Any]:
    rows = [by_example[example] for example in sorted(by_example)]
    n = len(rows)
    return {
        "n": n,
        "errors": sum(row.errors for row in rows),
        **_proportion("clean_accuracy", sum(row.clean_correct for row in rows), n),
        **_proportion("accuracy", sum(row.correct for row in rows), n),
        **_figure("precision", [(row.right_edits, row.edits) for row in rows], _ratio),
        **_figure("recall", [(row.found, row.perturbations) for row in rows], _ratio),
        **_figure("f1", [_detection(row) for row in rows], _f1),
        **_figure("exactly_restored", [(row.undone, row.perturbations) for row in rows], _ratio),
        **_figure("queries", [(row.queries, 1) for row in rows], _ratio),
    }


def _overall(cells: Mapping[Cell, ByExample], defense: str, threat: str) -> dict[str, Any]:
    own = {cell: counts for cell, counts in cells.items() if (cell.defense, cell.threat) == (defense, threat)}
    examples = sorted(set.intersection(*(set(counts) for counts in own.values())))
    if not examples:
        return {"n": 0}
    rows = [[counts[example] for counts in own.values()] for example in examples]
    figures = {
        "n": len(rows),
        "attacks": [cell.attack for cell in own],
        **_proportion("clean_accuracy", sum(row[0].clean_correct for row in rows), len(rows)),
        **_figure("mean_accuracy", [(sum(c.correct for c in row), len(row)) for row in rows], _ratio),
        **_proportion("worst_case_accuracy", sum(all(c.correct for c in row) for row in rows), len(rows)),
        **_figure(
            "mean_f1",
            [[number for c in row for number in _detection(c)] for row in rows],
            lambda totals: np.mean([_f1(part) for part in np.split(totals, len(own))], axis=0),
        ),
        **_figure("clean_edits_per_1000_words", [(1000 * row[0].clean_edits, row[0].words) for row in rows], _ratio),
    }
    undefended = [cells.get(cell._replace(defense="none"), {}) for cell in own]
    if defense != "none" and all(example in counts for counts in undefended for example in examples):
        base = [[counts[example] for counts in undefended] for example in examples]
        gains = [
            sum(c.correct - b.correct for c, b in zip(*pair, strict=True)) for pair in zip(rows, base, strict=True)
        ]
        losses = [sum(b.clean_correct - b.correct for b in row) for row in base]
        changes = [row[0].clean_correct - bare[0].clean_correct for row, bare in zip(rows, base, strict=True)]
        figures |= _figure("gain", [(gain, len(own)) for gain in gains], _ratio)
        figures |= _figure("clean_change", [(change, 1) for change in changes], _ratio)
        figures |= _figure("share_recovered", list(zip(gains, losses, strict=True)), _ratio)
    return figures
