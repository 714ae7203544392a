"""Figures with 95% intervals in closed form, and a test for paired outcomes."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from msgspec import Struct

Z = 1.959963984540054


class Figure(Struct, frozen=True):
    value: float
    low: float
    high: float


def flat(name: str, figure: Figure | None) -> dict[str, Any]:
    """A figure as JSON holds it."""
    return {name: figure and figure.value, f"{name}_interval": figure and [figure.low, figure.high]}


def wilson(successes: float, n: float) -> list[float]:
    # By hand, because scipy's takes whole counts only, and an example judged over several draws counts in part.
    centre = (successes + Z**2 / 2) / (n + Z**2)
    half = Z * math.sqrt(max(0, successes * (n - successes)) / n + Z**2 / 4) / (n + Z**2)
    return [0.0 if successes == 0 else centre - half, 1.0 if successes == n else centre + half]


def share(successes: float, n: float) -> Figure | None:
    return Figure(successes / n, *wilson(successes, n)) if n else None


def mean_share(outcomes: Iterable[float]) -> Figure | None:
    values = list(outcomes)
    return share(sum(values), len(values))


def mean_change(after: Iterable[float], before: Iterable[float]) -> Figure | None:
    """The mean of paired differences from -1 to 1, with Bonett and Price's interval.

    It adds one pair that goes each way. A bootstrap would claim certainty where few pairs differ, or none.
    """
    if not (values := [float(new) - float(old) for new, old in zip(after, before, strict=True)]):
        return None
    padded, mean = [*values, -1.0, 1.0], fmean(values)
    centre = fmean(padded)
    half = Z * math.sqrt(fmean((value - centre) ** 2 for value in padded) / len(padded))
    return Figure(mean, max(-1.0, min(centre - half, mean)), min(1.0, max(centre + half, mean)))


def proportion(name: str, successes: float, n: float) -> dict[str, Any]:
    return flat(name, share(successes, n))


def paired_difference(name: str, differences: Iterable[float]) -> dict[str, Any]:
    values = list(differences)
    return flat(name, mean_change(values, [0] * len(values)))


def sign_test(more: int, fewer: int) -> float:
    """The chance of a split at least this far to the first side, if each pair were a coin toss."""
    from scipy.special import bdtr

    return float(bdtr(fewer, more + fewer, 0.5))
