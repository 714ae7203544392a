"""A defence that makes something of a text alone, and the two that are made from nothing or from others."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from textattack_disp.defenses.base import Defense
from textattack_disp.defenses.step import PipelineStep
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration, compose
from textattack_disp.text.limits import check_length
from textattack_disp.victims.base import Input, Prediction, Victim, as_input, fields_of

# Texts are restored this many characters at a time, which keeps memory flat however many there are.
_CHUNK_CHARACTERS = 50_000


class Rewriter(Defense, PipelineStep):
    """Rewrites or rejects a text without asking the victim. Subclasses implement `_restore`."""

    def restore(self, texts: Iterable[str]) -> list[Restoration]:
        """What it makes of each text alone: the restored `text`, its `edits`, a `score`, and whether it is `rejected`.

        Args:
            texts: Strings of up to 1,000,000 characters.
        """
        if isinstance(texts, str):
            raise TypeError("restore takes a list of texts, not one string")
        given = list(texts)
        for number, text in enumerate(given):
            if not isinstance(text, str):
                raise TypeError(f"text {number} is a {type(text).__name__}, not a string")
            check_length(text, f"text {number}")
        # Someone else's function may draw at random without saying so.
        is_repeatable = self.is_local and not self.is_random
        asked = list(dict.fromkeys(given)) if is_repeatable else given
        results = [result for chunk in _chunks(asked) for result in self._restore(chunk)]
        restored = dict(zip(asked, results, strict=True))
        return [restored[text] for text in given] if is_repeatable else results

    def defend(self, victim: Victim, texts: Sequence[Input]) -> list[Prediction]:
        """Restores the texts, and asks the victim about those that it does not reject.

        Args:
            victim: The model behind the defence.
            texts: Strings, or tuples of two for pairs, whose halves are restored apart.
        """
        inputs = [fields_of(text) for text in texts]
        flat = iter(self.restore([field for fields in inputs for field in fields]))
        restorations = [[next(flat) for _ in fields] for fields in inputs]
        restored = {
            row: as_input([field.text for field in fields])
            for row, fields in enumerate(restorations)
            if not any(field.rejected for field in fields)
        }
        # Many attacked copies of a text are restored to the same one.
        keys = {row: row if victim.is_random else text for row, text in restored.items()}
        asked = {key: restored[row] for row, key in keys.items()}
        answers = dict(zip(asked, victim.predict(list(asked.values())) if asked else [], strict=True))
        found = [answers[keys[row]] if row in keys else Prediction(None) for row in range(len(texts))]
        return [replace(answer, restorations=fields) for answer, fields in zip(found, restorations, strict=True)]

    @abstractmethod
    def _restore(self, texts: list[str]) -> list[Restoration]:
        """A restoration for each of some checked texts."""


class NoDefense(Rewriter):
    def _restore(self, texts: list[str]) -> list[Restoration]:
        return [Restoration(text, [], 0.0) for text in texts]


def no_defense(protect: frozenset[str] = frozenset()) -> Rewriter:
    return NoDefense()


class Chain(Rewriter):
    """One defence's rewriting and then another's, with edits given against the first input."""

    def __init__(self, first: Rewriter, second: Rewriter) -> None:
        self.first, self.second, self.fingerprint = first, second, second.fingerprint
        self.is_random, self.is_local = first.is_random or second.is_random, first.is_local and second.is_local

    def _restore(self, texts: list[str]) -> list[Restoration]:
        firsts = self.first.restore(texts)
        seconds = self.second.restore([first.text for first in firsts])
        return [
            Restoration.of(text, compose(text, first.edits, second.edits), max(first.score, second.score))
            for text, first, second in zip(texts, firsts, seconds, strict=True)
        ]


def as_rewriter(defense: Defense) -> Rewriter:
    """For the commands that have no model to ask."""
    if not isinstance(defense, Rewriter):
        name = defense.loaded_as.name if defense.loaded_as else type(defense).__name__
        raise InputError(
            f"{name} decides by a model's answers, and restores no text alone; "
            "give it to audit or bench with --defenses, or use defense.wrap(model)"
        )
    return defense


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
