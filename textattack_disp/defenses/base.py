"""What every defence is."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from textattack_disp.defenses.defended import Defended
from textattack_disp.errors import InputError
from textattack_disp.text.words import find_words
from textattack_disp.victims.base import Goal, Input, Victim
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions

_RUN = re.compile(r"[^\W_]+")


class LoadedAs(NamedTuple):
    """A defence's name in results, and a mark that changes with its weights, file or package."""

    name: str
    fingerprint: str | None


class Defense(ABC):
    """Turns a victim into another. To reject or vote by the victim's answers, subclass it and override `defend`."""

    is_random = False
    """Whether two decisions on one text may differ. `benchmark` also looks for that itself."""
    is_local = True
    """Whether it runs only code of ours."""
    loaded_as: LoadedAs | None = None
    fingerprint: str | None = None
    """Changes with whatever decides its results, beyond its options."""

    def __init_subclass__(cls) -> None:
        cls.is_local = vars(cls).get("is_local", cls.__module__.startswith("textattack_disp."))

    @abstractmethod
    def defend(self, victim: Victim, texts: Sequence[Input]) -> Sequence[Any]:
        """A decision for each text: one of the victim's predictions, a row of probabilities, a class, or None to
        reject it. This one gives the victim's own predictions.

        Args:
            victim: Call it on any list of texts.
            texts: Strings, or tuples of two for pairs.
        """
        return victim(texts)

    def _defend_hits(self, victim: Victim, texts: Sequence[Input], goal: Goal) -> Sequence[Any]:
        """As `defend`, but it may give None for a text once that is sure to miss the goal."""
        return self.defend(victim, texts)

    def wrap(
        self, model: Any, *, scores: str | None = None, head: str | None = None, cutoff: float | None = None
    ) -> Defended:
        """The defended model: call it on a list of texts for a `Prediction` each. It needs no TextAttack.

        Args:
            model: Anything that `benchmark` takes as a model.
            scores: What the model returns, where the numbers leave a doubt: probabilities, logits, classes or values.
            head: For a multi-label model, the label to judge.
            cutoff: The score above which a text is class 1.
        """
        return Defended(as_victim(model, ScoreOptions(scores, head, cutoff)), self)


def protected_words(entries: Iterable[str]) -> frozenset[str]:
    """The lower-case words of a user's entries, so that "Acme-Widget" and "New York" protect both their parts."""
    if isinstance(entries, str):
        raise TypeError("protect takes a list of words, not one string")
    # Handles and code hold no words of prose, but `mend` reads disguises in them too.
    return frozenset(
        word.lower() for entry in entries for word in [each.text for each in find_words(entry)] or _RUN.findall(entry)
    )


def checked_threshold(threshold: float) -> float:
    if isinstance(threshold, str) or not 0 <= threshold <= 1:
        raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
    return threshold
