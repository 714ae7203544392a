"""Percentile intervals over resampled examples."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from textattack_disp.results.statistics import Figure, share

Totals = NDArray[np.float64]
Statistic = Callable[[Totals], Totals]
_RESAMPLES = 2_000


def first_over_second(totals: Totals) -> Totals:
    return np.asarray(totals[0] / totals[1])


def bootstrap(counts: ArrayLike, statistic: Statistic) -> tuple[float | None, list[float] | None]:
    """A statistic of the column totals of `counts`, and its percentile interval over resampled rows.

    A row is one example, so an example's words and attacks are resampled together. `statistic` gets the totals
    along its first axis. None stands for a figure that is not defined, such as a precision with no edits.
    """
    rows = np.asarray(counts, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        if not np.isfinite(value := statistic(rows.sum(axis=0))):
            return None, None
        resampled = statistic(np.concatenate([block @ rows for block in np.split(_draws(len(rows)), 40)]).T)
    return float(value), np.percentile(resampled[np.isfinite(resampled)], [2.5, 97.5]).tolist()


def ratio(rows: Sequence[Sequence[float]], statistic: Statistic = first_over_second) -> Figure | None:
    value, interval = bootstrap(rows, statistic) if rows else (None, None)
    return None if value is None or interval is None else Figure(value, *interval)


def bounded_ratio(rows: Sequence[Sequence[float]], statistic: Statistic = first_over_second) -> Figure | None:
    """A share. At 0 or 1 all resamples agree, and would claim certainty, so Wilson's interval stands in there."""
    figure = ratio(rows, statistic)
    if figure and figure.value in (0, 1):
        return share(figure.value * (n := sum(map(any, rows))), n)
    return figure


@lru_cache(maxsize=2)
def _draws(n: int) -> NDArray[np.uint8]:
    """How often each resample holds each row."""
    rng, draws = np.random.default_rng(0), np.empty((_RESAMPLES, n), dtype=np.uint8)
    for resample in draws:
        resample[:] = np.bincount(rng.integers(n, size=n), minlength=n)
    return draws
