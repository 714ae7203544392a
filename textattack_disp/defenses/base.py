"""What every defence is, and the two that are made from nothing or from others."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration, compose
from textattack_disp.text.limits import check_length
from textattack_disp.text.words import find_words

# Texts are restored this many characters at a time, which keeps memory flat however many there are.
_CHUNK_CHARACTERS = 50_000


class Defense(ABC):
    """Rewrites texts. Subclasses implement `_restore`."""

    def restore(self, texts: Iterable[str]) -> list[Restoration]:
        if isinstance(texts, str):
            raise TypeError("restore takes a list of texts, not one string")
        given = list(texts)
        for number, text in enumerate(given):
            if not isinstance(text, str):
                raise TypeError(f"text {number} is a {type(text).__name__}, not a string")
            check_length(text, f"text {number}")
        restored: dict[str, Restoration] = {}
        for chunk in _chunks(dict.fromkeys(given)):
            restored.update(zip(chunk, self._restore(chunk), strict=True))
        return [restored[text] for text in given]

    @abstractmethod
    def _restore(self, texts: list[str]) -> list[Restoration]: ...


class NoDefense(Defense):
    def _restore(self, texts: list[str]) -> list[Restoration]:
        return [Restoration.of(text, []) for text in texts]


class Chain(Defense):
    """One defence and then another, with edits given against the first input."""

    def __init__(self, first: Defense, second: Defense) -> None:
        self.first, self.second = first, second

    def _restore(self, texts: list[str]) -> list[Restoration]:
        firsts = self.first.restore(texts)
        seconds = self.second.restore([first.text for first in firsts])
        return [
            Restoration.of(text, compose(text, first.edits, second.edits), max(first.score, second.score))
            for text, first, second in zip(texts, firsts, seconds, strict=True)
        ]


def protected_words(entries: Iterable[str]) -> frozenset[str]:
    """The lower-case words of a user's entries, so that "Acme-Widget" and "New York" protect both their parts."""
    if isinstance(entries, str):
        raise TypeError("protect takes a list of words, not one string")
    return frozenset(word.text.lower() for entry in entries for word in find_words(entry))


def checked_threshold(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
    return threshold


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += len(text) + 1
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
