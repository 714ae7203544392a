"""The one interface of a hub model, a function, a service and a defended model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration

if TYPE_CHECKING:
    from textattack_disp.victims.scores import ScoreOptions

# A text, or a sentence pair.
Input = str | Sequence[str]
# Whether a class is one that an attacker is after.
Goal = Callable[[int], bool]

AFRESH = ContextVar("AFRESH", default=False)


@contextmanager
def asking_afresh() -> Iterator[None]:
    """Inside it, every question reaches the model, past any cache and through any defence."""
    token = AFRESH.set(True)
    try:
        yield
    finally:
        AFRESH.reset(token)


def fields_of(text: Input) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def as_input(fields: Sequence[str]) -> Input:
    return fields[0] if len(fields) == 1 else tuple(fields)


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """A victim's answer for one text.

    Args:
        label: The class number, or None if a defence rejected the text.
        log_probs: A log-probability for each class, or None if the victim gives only a class.
        name: The class's name.
        restorations: What a defence made of the text; two for a pair.
        is_cut: Whether the text was longer than the model's token limit, so that the model saw only a part.
        blocked_by: The words for which `guard` blocked the text, if it did.
        guaranteed: Whether `guard` blocks the text whatever is added to it, under the disguises that it covers.
    """

    label: int | None
    log_probs: NDArray[np.float32] | None = None
    name: str | None = None
    restorations: Sequence[Restoration] = ()
    is_cut: bool = False
    blocked_by: Sequence[str] = ()
    guaranteed: bool = False

    @property
    def rejected(self) -> bool:
        """Whether a defence turned the text away."""
        return self.label is None

    @property
    def probabilities(self) -> NDArray[np.float32] | None:
        """A probability for each class, or None if there are no scores."""
        return None if self.log_probs is None else np.exp(self.log_probs)


class Predictions(list[Prediction]):
    """A prediction a text. To NumPy it is a matrix of probabilities: one-hot without scores, and NaN if rejected."""

    def __init__(self, predictions: Iterable[Prediction], classes: int) -> None:
        super().__init__(predictions)
        self._classes = classes

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        matrix = np.full((len(self), self._classes), np.nan, dtype=dtype or np.float32)
        for row, prediction in zip(matrix, self, strict=True):
            if (scores := prediction.probabilities) is not None:
                row[:] = scores
            elif not prediction.rejected:
                row[:] = np.arange(self._classes) == prediction.label
        return matrix


class Victim(ABC):
    """Texts in, predictions out. Call it on a list of texts; subclasses implement `predict`."""

    has_scores = True
    """False once it has answered with classes alone."""
    is_random = False
    """Whether two answers for one text may differ, so that none may be remembered."""
    is_local = False
    """Whether it runs only code of ours, which may be asked out of turn."""
    token_limit: int | None = None
    """The most tokens of a text that it reads, where that is known."""

    @property
    @abstractmethod
    def class_names(self) -> list[str]:
        """The classes in their order, as far as they are known: a function's may show only in its answers."""

    @abstractmethod
    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        """A prediction for each of one or more texts.

        Args:
            texts: Strings, or tuples of two for pairs.
        """

    def predict_hits(self, texts: Sequence[Input], goal: Goal) -> list[Prediction]:
        """`predict` for a search that reads no scores. To save time, a text that misses the goal may show as rejected.

        Args:
            texts: Strings, or tuples of two for pairs.
            goal: Says whether a class is one that the search is after.
        """
        return self.predict(texts)

    def reread(self, reading: "ScoreOptions") -> "Victim":
        """The same model, with its outputs read as `reading` says.

        Args:
            reading: The head, cutoff and kind of scores. What it leaves open stays as it was.
        """
        if reading.head is not None or reading.cutoff is not None:
            raise InputError(f"a {type(self).__name__} makes its own decisions, and takes no head or cutoff")
        return self

    def __call__(self, texts: Iterable[Input]) -> Predictions:
        """A prediction for each text. `numpy.asarray` turns the result into a matrix of probabilities.

        Args:
            texts: Strings, or pairs of them.
        """
        if isinstance(texts, str):
            raise TypeError("the model takes a list of texts, not one string")
        given = [as_input(fields_of(text)) for text in texts]
        return Predictions(self.predict(given) if given else [], len(self.class_names))
