"""Holding rows out of training."""

from collections.abc import Callable, Sequence
from random import Random

from textattack_disp.harden.targets import Row

# Shorter runs of words are in any two texts by chance.
_TELLING_WORDS = 4


def hold_out(
    rows: Sequence[Row], count: int, seed: int, is_eligible: Callable[[Row], bool] = lambda row: True
) -> tuple[list[Row], list[Row]]:
    """Rows to train on, and up to `count` others. No training row repeats a held-out one, is part of it or holds it."""
    keys = [" \t ".join(" ".join(text.casefold().split()) for text in row.texts) for row in rows]
    eligible = {key: row for key, row in zip(keys, rows, strict=True) if is_eligible(row)}
    held = {key: eligible[key] for key in Random(seed).sample(list(eligible), min(count, len(eligible)))}
    joined, telling = "\n".join(held), [key for key in held if _is_telling(key)]

    def overlaps(key: str) -> bool:
        return key in held or (_is_telling(key) and (key in joined or any(other in key for other in telling)))

    return [row for key, row in zip(keys, rows, strict=True) if not overlaps(key)], list(held.values())


def _is_telling(key: str) -> bool:
    return len(key.split()) >= _TELLING_WORDS
