"""95% intervals."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binomtest

Totals = NDArray[np.float64]
_RESAMPLES = 2_000


def wilson(successes: int, n: int) -> list[float]:
    low, high = binomtest(successes, n).proportion_ci(method="wilson")
    return [float(low), float(high)]


def bootstrap(counts: ArrayLike, statistic: Callable[[Totals], Totals]) -> tuple[float | None, list[float] | None]:
    """A statistic of the column totals of `counts`, and its percentile interval over resampled rows.

    A row is one example, so an example's words and attacks are resampled together. `statistic` gets the totals
    along its first axis. None stands for a figure that is not defined, such as a precision with no edits.
    """
    rows = np.asarray(counts, dtype=np.float64)
    rng = np.random.default_rng(0)
    totals = np.stack([rows[rng.integers(len(rows), size=len(rows))].sum(axis=0) for _ in range(_RESAMPLES)], axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        value, resampled = statistic(rows.sum(axis=0)), statistic(totals)
    if not np.isfinite(value):
        return None, None
    return float(value), np.percentile(resampled[np.isfinite(resampled)], [2.5, 97.5]).tolist()
