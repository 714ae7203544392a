"""New clean texts, made from the rows. A model knows its own training rows by heart, so they alone would not hold
it to its answers on other text."""

from collections.abc import Sequence
from random import Random

from textattack_disp.harden.targets import Row

_DROPPED_SHARE = 0.15


def thinned(row: Row, rng: Random) -> Row:
    """Without some of its words."""
    return _with_words(row, [word for word in row.texts[-1].split() if rng.random() >= _DROPPED_SHARE])


def spliced(row: Row, other: Row, rng: Random) -> Row:
    """The start of one and the end of the other. It shows that a second clause counts, unless it is a remark."""
    first, second = row.texts[-1].split(), other.texts[-1].split()
    end, start = rng.randint((len(first) + 1) // 2, len(first)), rng.randint(0, len(second) // 2)
    return _with_words(row, first[:end] + second[start:])


def _with_words(row: Row, words: Sequence[str]) -> Row:
    """The label may no longer hold, so it is dropped."""
    if not words or words == row.texts[-1].split():
        return row
    return Row((*row.texts[:-1], " ".join(words)), None, {})
