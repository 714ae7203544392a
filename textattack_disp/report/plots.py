"""The points of the page's plots, in % of each axis, so that a plot fits any width."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textattack_disp.report.tables import Figures, of_threat


class Dot(NamedTuple):
    defense: str
    value: float
    low: float
    high: float


class Curves(NamedTuple):
    title: str
    axis: str
    ticks: list[tuple[float, str]]
    lines: dict[str, list[float]]
    """For each defence, its accuracy at each tick."""


def accuracy_dots(summary: Figures, threat: str) -> Iterator[tuple[str, list[Dot]]]:
    def dots(rows: Iterable[Figures], name: str) -> list[Dot]:
        found = [row for row in rows if row.get(name) is not None]
        return [Dot(row["defense"], *(100 * x for x in (row[name], *row[f"{name}_interval"]))) for row in found]

    cells, overall = of_threat(summary, "cells", threat), of_threat(summary, "defenses", threat)
    yield "clean", dots(overall, "clean_accuracy_of_attacked")
    yield "worst case", dots(overall, "worst_case_accuracy")
    if len(attacks := dict.fromkeys(cell["attack"] for cell in cells)) > 1:
        for attack in attacks:
            yield attack, dots((cell for cell in cells if cell["attack"] == attack), "accuracy")


def accuracy_curves(summary: Figures, threat: str) -> Iterator[Curves]:
    for name, title, axis in (
        ("accuracy_by_words", "Accuracy against words changed", "Most words changed or added"),
        ("accuracy_by_queries", "Accuracy against queries", "Most queries for one text"),
    ):
        curves = {row["defense"]: row[name] for row in of_threat(summary, "defenses", threat) if row.get(name)}
        if steps := max(curves.values(), key=len, default=None):
            ticks = [(round(100 * n / (len(steps) - 1), 2), _short(int(limit))) for n, (limit, _) in enumerate(steps)]
            # Past its dearest win, a defence's accuracy stays as it is.
            lines = {d: [100 * c[min(n, len(c) - 1)][1] for n in range(len(steps))] for d, c in curves.items()}
            yield Curves(title, axis, ticks, lines)


def _short(number: int) -> str:
    return next(
        (f"{number // size}{unit}" for size, unit in ((10**6, "M"), (1_000, "k")) if number >= size), str(number)
    )
