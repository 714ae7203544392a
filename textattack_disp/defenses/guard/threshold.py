"""Where to put a threshold, so that few harmless rows reach it."""

import math
from collections.abc import Sequence
from typing import TypeVar

_Number = TypeVar("_Number", int, float)


def allowed_count(rows: int, share: float) -> int:
    """The most false positives among `rows` that still show, with 80% confidence, that the rate is under `share`.

    It is -1 if even none would not show that.
    """
    below, count = 0.0, -1
    while count + 1 < rows:
        k = count + 1
        choices = math.lgamma(rows + 1) - math.lgamma(k + 1) - math.lgamma(rows - k + 1)
        if (below := below + math.exp(choices + k * math.log(share) + (rows - k) * math.log1p(-share))) > 0.2:
            break
        count = k
    return count


def highest_passed(values: Sequence[_Number], allowed: int, floor: _Number) -> _Number:
    """The lowest value, from `floor` up, that at most `allowed` of these exceed."""
    return max(floor, sorted(values, reverse=True)[allowed]) if allowed < len(values) else floor
