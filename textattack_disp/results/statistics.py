"""95% intervals, and a test for paired outcomes."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Totals = NDArray[np.float64]
_RESAMPLES = 2_000
_Z = 1.959963984540054


def wilson(successes: int, n: int) -> list[float]:
    # By hand, because importing scipy.stats would take most of `report`'s time.
    centre = (successes + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(successes * (n - successes) / n + _Z**2 / 4) / (n + _Z**2)
    return [0.0 if successes == 0 else centre - half, 1.0 if successes == n else centre + half]


def proportion(name: str, successes: int, n: int) -> dict[str, Any]:
    return {name: successes / n, f"{name}_interval": wilson(successes, n)}


def sign_test(more: int, fewer: int) -> float:
    """The chance of a split at least this far to the first side, if each pair were a coin toss."""
    return float(sum(math.comb(more + fewer, count) for count in range(fewer + 1)) / (1 << (more + fewer)))


def bootstrap(counts: ArrayLike, statistic: Callable[[Totals], Totals]) -> tuple[float | None, list[float] | None]:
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


@lru_cache(maxsize=1)
def _draws(n: int) -> NDArray[np.uint8]:
    """How often each resample holds each row."""
    rng, draws = np.random.default_rng(0), np.empty((_RESAMPLES, n), dtype=np.uint8)
    for resample in draws:
        resample[:] = np.bincount(rng.integers(n, size=n), minlength=n)
    return draws
