"""A function or a scikit-learn model as a victim. It may return scores, or only a class number or name."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from textattack_disp.data.labels import class_key
from textattack_disp.errors import UnreadableScoresError, first_line, redact
from textattack_disp.victims.answers import Answer, as_answers
from textattack_disp.victims.base import Input, Prediction, Victim
from textattack_disp.victims.estimator import last_step, scoring_method
from textattack_disp.victims.scores import ScoreOptions, ScoreReader
from textattack_disp.victims.waiting import awaited

OTHER_CLASS = "(another answer)"
MAX_CLASSES = 100_000


class FunctionVictim(Victim):
    def __init__(self, model: Any, reading: ScoreOptions) -> None:
        self.model, self.reading = model, reading
        self._function, kind = scoring_method(model, reading)
        self.is_random = bool(getattr(model, "is_random", False))
        own_names = getattr(model, "classes_", getattr(model, "class_names", ()))
        self.declared_names = list(map(str, own_names))
        self._names = list(self.declared_names)
        self.strays: dict[Input, str] = {}
        """Each text whose answer was no class, with that answer."""
        independent = getattr(last_step(model), "multilabel_", False) or None
        self.reader = ScoreReader(reading.over(ScoreOptions(kind)), self.declared_names, independent)
        self._has_read_scores = False
        self.ask: Callable[[Sequence[Input]], list[Answer]] = self.ask_directly
        """A `Service` may be put around this."""

    @property
    def class_names(self) -> list[str]:
        return self.reader.class_names if self.has_scores else self._names

    @property
    def has_fixed_classes(self) -> bool:
        """False while its classes are only those that it happens to have answered with."""
        return self.has_scores or bool(self.declared_names) or self._names == ["0", "1"] or OTHER_CLASS in self._names

    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        predictions = self.read(answers := self.ask(texts))
        if not self.has_scores:
            rows = zip(texts, answers, predictions, strict=True)
            self.strays.update((text, str(answer)) for text, answer, found in rows if found.name == OTHER_CLASS)
        return predictions

    def reread(self, reading: ScoreOptions) -> "FunctionVictim":
        return FunctionVictim(self.model, reading.over(self.reading))

    def read(self, answers: Sequence[Answer]) -> list[Prediction]:
        self.has_scores = not self._are_classes(answers)
        if not self.has_scores:
            if self.reading.head is not None or self.reading.cutoff is not None:
                raise UnreadableScoresError("the model returns only a class, so it takes no head or cutoff")
            labels = [self._number(answer[0] if isinstance(answer, list) else answer) for answer in answers]
            return [Prediction(label, None, self._names[label]) for label in labels]
        try:
            scores = np.array([row if isinstance(row, list) else [row] for row in answers], dtype=np.float64)
        except ValueError as error:
            cause = first_line(error)
            raise UnreadableScoresError(f"the victim must return as many numbers for each text ({cause})") from None
        self._has_read_scores = True
        return self.reader(scores)

    def name_classes(self, names: Sequence[str]) -> None:
        """For a model that only answers with classes and declares none. Any other answer is one last class."""
        self._names = [*names, OTHER_CLASS]

    def ask_directly(self, texts: Sequence[Input]) -> list[Answer]:
        return as_answers(awaited(self._function(list(texts))), len(texts))

    def is_stray(self, answer: Answer) -> bool:
        """Whether an answer is neither a score nor one of the classes."""
        if isinstance(answer, list) or not self._are_classes([answer]):
            return isinstance(answer, str)
        return self._known_number(answer) is None

    def _are_classes(self, answers: Sequence[Answer]) -> bool:
        if (kind := self.reader.reading.scores) == "classes":
            if any(isinstance(answer, list) and len(answer) > 1 for answer in answers):
                raise UnreadableScoresError("the model returns a row of scores, and not a class")
            return True
        # A probability of exactly 0 or 1 may come as a whole number.
        return not (kind or self._has_read_scores or any(isinstance(answer, list) for answer in answers))

    def _known_number(self, answer: float | str) -> int | None:
        key, keys = class_key(answer), _keys_of(tuple(self._names))
        is_position = self.declared_names and key in map(str, range(len(keys))) and not any(map(str.isdecimal, keys))
        return keys.index(key) if key in keys else int(key) if is_position else None

    def _number(self, answer: float | str) -> int:
        if (known := self._known_number(answer)) is not None:
            return known
        if OTHER_CLASS in self._names:
            return len(self._names) - 1
        if self.declared_names:
            shown = redact(str(answer))[:60]
            raise UnreadableScoresError(f"the model answered {shown!r}, which is none of {self._names}")
        key, keys = class_key(answer), _keys_of(tuple(self._names))
        number = int(key) if key.isdecimal() else MAX_CLASSES
        if number < MAX_CLASSES and keys == list(map(str, range(len(keys)))):
            self._names = list(map(str, range(max(2, number + 1))))
            return number
        self._names = [*self._names, str(answer)]
        return len(keys)


@lru_cache(8)
def _keys_of(names: tuple[str, ...]) -> list[str]:
    return list(map(class_key, names))
