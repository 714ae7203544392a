"""What the defences that vote over random copies of a text share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from textattack_disp.defenses.base import Defense
from textattack_disp.errors import InputError
from textattack_disp.victims.base import Input, Prediction, Victim, as_input, fields_of

_MAX_COPIES, _TEXTS_AT_ONCE = 1000, 16


class Voting(Defense, ABC):
    """Averages the victim's probabilities. Draws come from Python's `random`: fresh for each call, and by its seed."""

    is_random = True

    def __init__(self, copies: int, share: float) -> None:
        if not (isinstance(copies, int) and 1 <= copies <= _MAX_COPIES):
            raise InputError(f"copies must be a whole number from 1 to {_MAX_COPIES}, not {copies!r}")
        if not (isinstance(share, int | float) and 0 <= share <= 1):
            raise InputError(f"share must lie between 0 and 1, not {share!r}")
        self.copies, self.share = copies, share

    @abstractmethod
    def draw(self, texts: list[str]) -> list[str]:
        """One random copy of each text."""

    def defend(self, victim: Victim, texts: Sequence[Input]) -> list[Any]:
        decisions = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            repeated = [fields_of(text) for text in texts[start : start + _TEXTS_AT_ONCE] for _ in range(self.copies)]
            drawn = iter(self.draw([field for fields in repeated for field in fields]))
            answers = victim.predict([as_input([next(drawn) for _ in fields]) for fields in repeated])
            for first in range(0, len(answers), self.copies):
                decisions.append(self._vote(answers[first : first + self.copies]))
        return decisions

    def _vote(self, answers: Sequence[Prediction]) -> Any:
        accepted = [answer for answer in answers if not answer.rejected]
        if 2 * len(accepted) <= len(answers):
            return None
        if any(answer.log_probs is None for answer in accepted):
            labels = [answer.label for answer in accepted]
            return max(labels, key=labels.count)
        return np.exp(np.array([answer.log_probs for answer in accepted], dtype=np.float64)).mean(axis=0).tolist()
