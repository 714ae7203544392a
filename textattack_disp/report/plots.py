"""The points of the page's plots, in % of each axis, so that a plot fits any width."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from textattack_disp.results.figures import Summary
from textattack_disp.results.statistics import Figure


class Dot(NamedTuple):
    name: str
    value: float
    low: float
    high: float


class Curves(NamedTuple):
    title: str
    ticks: list[tuple[float, int]]
    """The place of each number of tries. The first is the clean text, at 0."""
    lines: dict[str, list[Dot]]


def _dots(figures: Mapping[str, Figure | None]) -> list[Dot]:
    return [Dot(name, 100 * f.value, 100 * f.low, 100 * f.high) for name, f in figures.items() if f]


def accuracy_dots(summary: Summary, threat: str) -> Iterator[tuple[str, list[Dot]]]:
    rows = summary.defenses_under(threat)
    yield "clean", _dots({row.defense: row.clean_accuracy_of_attacked for row in rows})
    for index, level in enumerate(rows[0].levels):
        yield level.name, _dots({row.defense: row.levels[index].left for row in rows})
    if len(rows[0].attacks) > 1:
        yield "worst case", _dots({row.defense: row.worst_case_accuracy for row in rows})


def curves(title: str, tries: Sequence[int], lines: Mapping[str, Sequence[Figure | None]]) -> Curves | None:
    """Each line has the clean figure, and then one for each number of tries. The axis is logarithmic from one try."""
    if not tries or not all(map(all, lines.values())):
        return None
    span = math.log(max(2, tries[-1]))
    ticks = [(0.0, 0), *((round(15 + 85 * math.log(number) / span, 2), number) for number in tries)]
    return Curves(title, ticks, {name: [d for f in line for d in _dots({name: f})] for name, line in lines.items()})


def defense_curves(summary: Summary, threat: str) -> Curves | None:
    rows = summary.defenses_under(threat)
    lines = {row.defense: [row.clean_accuracy_of_attacked, *(at.left for at in row.left_by_tries)] for row in rows}
    return curves("What is left against the evader's tries", [at.tries or 0 for at in rows[0].left_by_tries], lines)
