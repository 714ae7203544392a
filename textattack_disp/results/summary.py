"""The figures of a run, all computed from its trials."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textattack_disp.results.checks import find_warnings
from textattack_disp.results.counts import ByExample, Cells, Counts, count
from textattack_disp.results.statistics import Totals, bootstrap, proportion, wilson
from textattack_disp.results.trials import Cell, Trial

# For each example, its counts under each attack.
Rows = list[list[Counts]]
Statistic = Callable[[Totals], Totals]


def summarise(
    trials: Iterable[Trial], settings: Mapping[str, Any], seconds: Mapping[Cell, Mapping[str, float]]
) -> dict[str, Any]:
    cells: defaultdict[Cell, dict[int, Counts]] = defaultdict(dict)
    for trial in trials:
        cells[trial.cell][trial.example] = count(trial)
    defenses, comparisons = [], []
    for threat in dict.fromkeys(cell.threat for cell in cells):
        attacks, rows = _common_ground(cells, threat)
        for name, own in rows.items():
            base = rows.get("none") if name != "none" else None
            defenses.append({"defense": name, "threat": threat, "attacks": attacks, **_overall(own, base)})
        comparisons += [
            {"defense": second, "against": first, "threat": threat, **_differences(rows[second], rows[first])}
            for first, second in combinations(rows, 2)
            if rows[first]
        ]
    return {
        "complete": bool(cells) and all(len(rows) >= settings.get("examples", 0) for rows in cells.values()),
        "cells": [{**cell._asdict(), **_cell_figures(rows), **_times(cell, seconds)} for cell, rows in cells.items()],
        "defenses": defenses,
        "comparisons": comparisons,
        "warnings": find_warnings(cells, settings),
    }


def _figure(name: str, rows: Any, statistic: Statistic) -> dict[str, Any]:
    value, interval = bootstrap(rows, statistic)
    return {name: value, f"{name}_interval": interval}


def _ratio(totals: Totals) -> Totals:
    return np.asarray(totals[0] / totals[1])


def _share(name: str, rows: Sequence[Sequence[float]], statistic: Statistic = _ratio) -> dict[str, Any]:
    """At 0 or 1 all resamples agree, and would claim certainty. Wilson's interval stands in there."""
    figure = _figure(name, rows, statistic)
    if figure[name] in (0, 1):
        n = sum(any(row) for row in rows)
        figure[f"{name}_interval"] = wilson(int(figure[name]) * n, n)
    return figure


def _recall(totals: Totals) -> Totals:
    return _ratio(totals[2:])


def _f1(totals: Totals) -> Totals:
    precision, recall = totals[0] / np.maximum(totals[1], 1), _recall(totals)
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-12))


def _detection(counts: Counts) -> tuple[int, ...]:
    return counts.right_edits, counts.edits, counts.found, counts.perturbations


def _cell_figures(by_example: ByExample) -> dict[str, Any]:
    rows = [by_example[example] for example in sorted(by_example)]
    n = len(rows)
    # An example that was wrong to begin with is not the attack's doing.
    fooled = [row.clean_correct and not row.correct and not row.errors for row in rows]
    pairs = list(zip(fooled, rows, strict=True))
    return {
        "n": n,
        "errors": sum(row.errors for row in rows),
        **proportion("clean_accuracy", sum(row.clean_correct for row in rows), n),
        **proportion("accuracy", sum(row.correct for row in rows), n),
        **_share("precision", [(row.right_edits, row.edits) for row in rows]),
        **_share("recall", [(row.found, row.perturbations) for row in rows]),
        **_share("f1", [_detection(row) for row in rows], _f1),
        **_share("exactly_restored", [(row.undone, row.perturbations) for row in rows]),
        **_figure("queries", [(row.queries, 1) for row in rows], _ratio),
        **_share("success_rate", [(hit, row.clean_correct) for hit, row in pairs]),
        **_figure("words_changed", [(hit * row.words_changed, hit) for hit, row in pairs], _ratio),
        **_figure("share_changed", [(hit * row.words_changed, hit * row.words) for hit, row in pairs], _ratio),
        **_figure(
            "similarity",
            [(hit * (row.similarity or 0), hit and row.similarity is not None) for hit, row in pairs],
            _ratio,
        ),
    }


def _times(cell: Cell, seconds: Mapping[Cell, Mapping[str, float]]) -> dict[str, float | None]:
    """Seconds an example. An attack on the undefended model is timed once, in whichever cell ran it."""
    sharing = [other for other in seconds if other.target == cell.target]
    attacked = sum(seconds[other].get("attacked", 0) for other in sharing)
    own = seconds.get(cell, {})
    return {
        "attack_seconds": sum(seconds[o].get("attack_seconds", 0) for o in sharing) / attacked if attacked else None,
        "defense_seconds": own["defense_seconds"] / own["restored"] if own.get("restored") else None,
    }


def _common_ground(cells: Cells, threat: str) -> tuple[list[str], dict[str, Rows]]:
    """The attacks that every defence faced, and each defence's counts on the examples that all those cells have."""
    defenses = dict.fromkeys(cell.defense for cell in cells if cell.threat == threat)
    attacks = [a for a in dict.fromkeys(c.attack for c in cells) if all(Cell(a, d, threat) in cells for d in defenses)]
    grid = {defense: [cells[Cell(attack, defense, threat)] for attack in attacks] for defense in defenses}
    examples = sorted(set.intersection(*(set(cell) for row in grid.values() for cell in row))) if attacks else []
    return attacks, {defense: [[cell[e] for cell in row] for e in examples] for defense, row in grid.items()}


def _right(rows: Rows) -> NDArray[np.int64]:
    return np.array([[counts.correct for counts in row] for row in rows], dtype=np.int64)


def _mean(name: str, values: Iterable[float]) -> dict[str, Any]:
    return _figure(name, [(value, 1) for value in values], _ratio)


def _mean_detection(rows: Rows) -> dict[str, Any]:
    table = [[number for counts in row for number in _detection(counts)] for row in rows]

    def over_attacks(statistic: Statistic) -> Statistic:
        return lambda totals: np.mean([statistic(part) for part in np.split(totals, len(rows[0]))], axis=0)

    return {
        **_share("mean_f1", table, over_attacks(_f1)),
        **_share("mean_precision", table, over_attacks(_ratio)),
        **_share("mean_recall", table, over_attacks(_recall)),
    }


def _overall(rows: Rows, undefended: Rows | None) -> dict[str, Any]:
    if not rows:
        return {"n": 0}
    figures = {
        "n": len(rows),
        **proportion("clean_accuracy", sum(row[0].clean_correct for row in rows), len(rows)),
        **_share("mean_accuracy", [(value, 1) for value in _right(rows).mean(axis=1)]),
        **proportion("worst_case_accuracy", int(_right(rows).min(axis=1).sum()), len(rows)),
        **_mean_detection(rows),
        **_figure("clean_edits_per_1000_words", [(1000 * row[0].clean_edits, row[0].words) for row in rows], _ratio),
    }
    if undefended:
        gains = (_right(rows) - _right(undefended)).sum(axis=1)
        losses = [sum(counts.clean_correct - counts.correct for counts in row) for row in undefended]
        figures |= _differences(rows, undefended)
        figures |= _figure("share_recovered", list(zip(gains, losses, strict=True)), _ratio)
    return figures


def _differences(rows: Rows, others: Rows) -> dict[str, Any]:
    own, other = _right(rows), _right(others)
    return {
        "n": len(rows),
        **_mean("gain", (own - other).mean(axis=1)),
        **_mean("worst_case_gain", own.min(axis=1) - other.min(axis=1)),
        **_mean("clean_change", (a[0].clean_correct - b[0].clean_correct for a, b in zip(rows, others, strict=True))),
    }
