"""From a model's raw scores to log-probabilities of the classes that are judged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from textattack_disp.errors import InputError, UnreadableScoresError
from textattack_disp.victims.base import Prediction

Matrix = NDArray[np.float64]

KINDS = ("probabilities", "logits", "classes", "values")
SMALLEST_PROBABILITY = 1e-30

# Probabilities rounded to two places may miss 1 by this much for each class.
_ROUNDING = 0.0051
# Once they are known to be probabilities, a row that misses 1 by this much is sloppy, and no other kind of score.
_DRIFT = 0.2
_FLOAT32_ROUNDING = 1e-6
_LARGEST_LOGIT = 1e30


@dataclass(frozen=True)
class ScoreOptions:
    """What the user said of a model's outputs."""

    scores: str | None = None
    head: str | None = None
    cutoff: float | None = None
    label_column: str | None = None
    """It names the head, if the model turns out to need one."""

    def __post_init__(self) -> None:
        if self.scores not in (None, *KINDS):
            raise InputError(f"scores must be one of {', '.join(KINDS)}, not {self.scores!r}")
        if self.cutoff is not None and not (isinstance(self.cutoff, Real) and math.isfinite(self.cutoff)):
            raise InputError(f"the cutoff must be a number, not {self.cutoff!r}")

    def over(self, other: "ScoreOptions") -> "ScoreOptions":
        """These choices, and the other's where these leave a choice open."""
        return replace(other, **{name: value for name, value in vars(self).items() if value is not None})


class ScoreReader:
    """Reads one model's rows. The first that it sees settle whether they are probabilities or logits.

    `independent` says whether the columns are separate decisions, where the model itself tells.
    """

    def __init__(self, reading: ScoreOptions, columns: Sequence[str] = (), independent: bool | None = None) -> None:
        self.reading, self.columns, self._independent = reading, list(columns), independent
        self._kind, self.head = reading.scores, None if reading.head is None else str(reading.head)
        self._has_answered = False
        if independent and self.head is None and len(self.columns) > 1 and self._find(reading.label_column) is not None:
            self.head = self._inferred_head()

    @property
    def class_names(self) -> list[str]:
        if self.head is not None:
            name = self.columns[self.head_column()] if len(self.columns) > 1 else self.head
            return [f"not {name}", name]
        return ["0", "1"] if len(self.columns) == 1 else self.columns

    @property
    def is_one_against_rest(self) -> bool:
        """Whether the head is one class of a softmax, and not a decision of its own."""
        return self._independent is False

    @property
    def is_multi_label(self) -> bool:
        return bool(self._independent) and len(self.columns) > 1

    def check(self) -> None:
        """Raises now what the first answer would, for a model whose columns are known beforehand."""
        self(np.zeros((1, len(self.columns))))

    def head_column(self) -> int:
        if (column := self._find(self.head)) is not None:
            return column
        if str(self.head).isdecimal() and int(str(self.head)) < len(self.columns):
            return int(str(self.head))
        raise UnreadableScoresError(f"the model has no head {self.head!r}; its heads are {', '.join(self.columns)}")

    def __call__(self, scores: Matrix) -> list[Prediction]:
        width = scores.shape[1]
        self.columns = self.columns or [str(column) for column in range(width)]
        if len(self.columns) != width and (len(self.columns), width) != (2, 1):
            raise UnreadableScoresError(f"the model names {len(self.columns)} classes, but returns {width} scores")
        logits = self._logits(scores)
        names, self._has_answered = self.class_names, True
        rows = zip(logits.argmax(axis=1).tolist(), _log_softmax(logits).astype(np.float32), strict=True)
        return [Prediction(label, row, names[label]) for label, row in rows]

    def _logits(self, scores: Matrix) -> Matrix:
        if scores.shape[1] == 1:
            return self._decision(scores[:, 0])
        if self.head is None and self._are_independent(scores):
            self.head = self._inferred_head()
        if self.head is not None:
            column = self.head_column()
            if self.is_one_against_rest:
                return self._cut(scores[:, column] - _log_sum_exp(np.delete(scores, column, axis=1))[:, 0])
            return self._decision(scores[:, column])
        logits = scores.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT) if self._kind == "logits" else _log(scores)
        if self.reading.cutoff is None:
            return logits
        if scores.shape[1] > 2:
            raise UnreadableScoresError(f"a cutoff needs --head; the model's heads are {', '.join(self.columns)}")
        return self._cut(logits[:, 1] - logits[:, 0])

    def _are_independent(self, scores: Matrix) -> bool:
        if self._independent or self._kind in ("logits", "values"):
            return bool(self._independent) or self._kind == "values"
        allowed = max(_ROUNDING * scores.shape[1], _DRIFT if self._has_answered else 0)
        if _in_range(scores) and (np.abs(scores.sum(axis=1) - 1) <= allowed).all():
            self._kind = "probabilities"
            return False
        if _in_range(scores, _FLOAT32_ROUNDING):
            return True
        if self._kind == "probabilities":
            raise UnreadableScoresError(
                f"the model's scores are read as probabilities, but now run from {scores.min():g} to {scores.max():g}; "
                "if they are logits, pass scores='logits' or --scores logits"
            )
        self._kind = "logits"
        return False

    def _inferred_head(self) -> str:
        # Once it has answered, its classes must not change their meaning.
        if not self._has_answered and (column := self._find(self.reading.label_column)) is not None:
            return self.columns[column]
        doubt = (
            ""
            if self._independent or self.reading.scores
            else "; or, if they are logits of one choice, --scores logits"
        )
        raise UnreadableScoresError(
            f"the model's scores are independent, and do not add up to 1. Its heads are {', '.join(self.columns)}. "
            f"Name the one to test with --head (head= in Python){doubt}"
        )

    def _find(self, name: str | None) -> int | None:
        keys = [column.casefold() for column in self.columns]
        return keys.index(name.casefold()) if name is not None and name.casefold() in keys else None

    def _decision(self, column: Matrix) -> Matrix:
        if self._kind == "values":
            if self.reading.cutoff is None:
                raise UnreadableScoresError(
                    "the model gives a value, not a class; say with --cutoff above which value a text is class 1"
                )
            return _two_columns(column - self.reading.cutoff)
        if self._kind == "logits":
            return self._cut(column)
        if not _in_range(column):
            raise UnreadableScoresError(
                "the victim's score is not a probability; if it is a logit, pass scores='logits' or --scores logits; "
                "if a class, --scores classes; if a rating, --scores values and a --cutoff"
            )
        return self._cut(log_odds(column))

    def _cut(self, margins: Matrix) -> Matrix:
        """Shifted so that the cutoff lies at even odds, where a search looks for a flip."""
        cutoff = 0.5 if self.reading.cutoff is None else self.reading.cutoff
        if not 0 < cutoff < 1:
            raise UnreadableScoresError(f"the cutoff on a probability must lie between 0 and 1, not {cutoff}")
        return _two_columns(margins - log_odds(np.array(cutoff, dtype=np.float64)))


def _in_range(scores: Matrix, slack: float = _ROUNDING) -> bool:
    return bool(((scores >= -slack) & (scores <= 1 + slack)).all())


def _log(probabilities: Matrix) -> Matrix:
    return np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))


def log_odds(probabilities: Matrix) -> Matrix:
    return _log(probabilities) - _log(1 - probabilities)


def _two_columns(margins: Matrix) -> Matrix:
    return np.stack([np.zeros_like(margins), margins.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)], axis=1)


def _log_sum_exp(logits: Matrix) -> Matrix:
    return np.asarray(np.logaddexp.reduce(logits, axis=1, keepdims=True))


def _log_softmax(logits: Matrix) -> Matrix:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - _log_sum_exp(shifted))
