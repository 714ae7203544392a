"""What a latent attack needs of an encoder-decoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from textattack_disp.text.edits import Edit
from textattack_disp.text.words import Word

# A decoded text, as edits to the encoded one.
Decoding = tuple[Edit, ...]


@dataclass(frozen=True)
class SoftDecoding:
    """A decoded text, and for each span of it the decoder's softmax over `words`, which is differentiable in z."""

    text: str
    spans: Sequence[tuple[int, int]]
    words: Sequence[str]
    probabilities: Tensor


class Code(ABC):
    """One encoded text. `z` has a row for each part that can move alone: each word, or the whole text."""

    z: Tensor

    @abstractmethod
    def decode(self, points: Tensor) -> list[Decoding]:
        """A text for each of a batch of points shaped like `z`."""

    @abstractmethod
    def soft_decode(self, point: Tensor) -> SoftDecoding: ...

    def forbid(self, edit: Edit) -> None:  # noqa: B027
        """Keep the decoder from making this edit again, if it can."""

    def runners_up(self, point: Tensor, row: int) -> list[Decoding]:
        """The text of a point with each other word that the decoder may write in one row, the likeliest first."""
        return []

    def favour(self, point: Tensor, decoding: Decoding) -> None:  # noqa: B027
        """Make a point decode to one of its runners-up."""


class Autoencoder(ABC):
    keeps_words: bool
    """Whether a decoded text is the encoded one with some words replaced, rather than a new text."""
    epsilons: Sequence[float]
    """The values of ε worth trying, in rising order."""

    @abstractmethod
    def encode(self, text: str, words: Sequence[Word]) -> Code:
        """`words` are those that may change, if the decoder keeps words at all."""


def ladder(lowest: float, rungs: int) -> list[float]:
    return [round(lowest * 2 ** (rung / 2), 4) for rung in range(rungs)]
