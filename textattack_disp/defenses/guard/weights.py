"""Logistic regression with no negative weight, on sparse rows of zeros and ones."""

from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_STEPS, _RATE = 150, 0.3


class Example(NamedTuple):
    columns: Collection[int]
    target: float
    importance: float


def fit_weights(rows: list[Example], prices: NDArray[np.float64], ridge: float) -> NDArray[np.float64]:
    """A weight for each column, by projected Adam.

    Args:
        rows: Each with the columns that it has.
        prices: What a unit of each column's weight costs.
        ridge: What half of a weight's square costs.
    """
    owners = np.repeat(np.arange(len(rows)), [len(row.columns) for row in rows])
    used, columns = np.unique(
        np.fromiter(chain.from_iterable(row.columns for row in rows), np.intp), return_inverse=True
    )
    targets, importances = np.array([(row.target, row.importance) for row in rows]).T
    # The last value is the intercept.
    values, mean, square = np.zeros((3, len(used) + 1))
    values[-1] = -3
    for step in range(1, _STEPS + 1):
        logits = np.bincount(owners, values[columns], len(rows)) + values[-1]
        errors = importances * (0.5 + 0.5 * np.tanh(logits / 2) - targets)
        slopes = np.bincount(columns, errors[owners], len(used)) + ridge * values[:-1] + prices[used]
        gradient = np.append(slopes, errors.sum())
        mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * gradient**2
        rate = _RATE * (1 - step / (_STEPS + 1))
        values -= rate * mean / (1 - 0.8**step) / (np.sqrt(square / (1 - 0.95**step)) + 1e-8)
        np.maximum(values[:-1], 0, out=values[:-1])
    weights = np.zeros(len(prices))
    weights[used] = values[:-1]
    return weights
