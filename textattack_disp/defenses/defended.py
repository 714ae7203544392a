"""A victim behind a defence, which is a victim again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from textattack_disp.errors import InputError
from textattack_disp.victims.answers import as_answers
from textattack_disp.victims.base import Goal, Input, Prediction, Victim
from textattack_disp.victims.scores import ScoreOptions, ScoreReader


class Decider(Protocol):
    """What a victim needs of the `Defense` before it."""

    is_random: bool
    is_local: bool

    def defend(self, victim: Victim, texts: Sequence[Input]) -> Sequence[Any]: ...

    def _defend_hits(self, victim: Victim, texts: Sequence[Input], goal: Goal) -> Sequence[Any]: ...


class Defended(Victim):
    def __init__(self, victim: Victim, defense: Decider) -> None:
        self.victim, self.defense = victim, defense
        self._is_random = defense.is_random
        self.is_local = victim.is_local and defense.is_local
        self.has_scores, self.token_limit = victim.has_scores, victim.token_limit
        self.seconds = 0.0
        """Spent in the defence so far, its queries of the victim apart."""

    @property
    def is_random(self) -> bool:
        """A model can turn out to be random at any time."""
        return self._is_random or self.victim.is_random

    @is_random.setter
    def is_random(self, value: bool) -> None:
        self._is_random = value

    @property
    def class_names(self) -> list[str]:
        return self.victim.class_names

    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        return self._decided(texts, self.defense.defend)

    def predict_hits(self, texts: Sequence[Input], goal: Goal) -> list[Prediction]:
        # A user's subclass may decide in its own way, and a random model's later draws hang on its earlier ones.
        if self.is_random or not self.defense.is_local:
            return self.predict(texts)
        return self._decided(texts, partial(self.defense._defend_hits, goal=goal))

    def _decided(
        self, texts: Sequence[Input], defend: Callable[[Victim, Sequence[Input]], Sequence[Any]]
    ) -> list[Prediction]:
        watched, began = _Watched(self.victim), perf_counter()
        decisions = list(defend(watched, texts))
        self.seconds += perf_counter() - began - watched.seconds
        if len(decisions) != len(texts):
            raise InputError(f"the defence returned {len(decisions)} decisions for {len(texts)} texts")
        predictions = list(map(self._as_prediction, decisions))
        # A vote or a class does not say which of the victim's answers it came from.
        made = [row for row, decision in enumerate(decisions) if not isinstance(decision, Prediction | None)]
        if watched.has_cut and made:
            for row, answer in zip(made, self.victim.predict([texts[row] for row in made]), strict=True):
                predictions[row] = replace(predictions[row], is_cut=answer.is_cut)
        if accepted := [prediction for prediction in predictions if not prediction.rejected]:
            self.has_scores = accepted[0].log_probs is not None
        return predictions

    def reread(self, reading: ScoreOptions) -> "Defended":
        return Defended(self.victim.reread(reading), self.defense)

    def _as_prediction(self, decision: Any) -> Prediction:
        if isinstance(decision, Prediction) or decision is None:
            return decision or Prediction(None)
        names = self.class_names
        [answer] = as_answers([decision], 1)
        if isinstance(answer, list):
            return ScoreReader(ScoreOptions("probabilities"), names)(np.array([answer]))[0]
        if answer not in (*names, *range(len(names))):
            raise InputError(f"the defence decided on the class {answer!r}, and the model has {names}")
        label = names.index(answer) if isinstance(answer, str) else answer
        return Prediction(label, None, names[label])


class _Watched(Victim):
    def __init__(self, victim: Victim) -> None:
        self._victim, self.seconds, self.has_cut = victim, 0.0, False
        self.is_random, self.has_scores, self.token_limit = victim.is_random, victim.has_scores, victim.token_limit

    @property
    def class_names(self) -> list[str]:
        return self._victim.class_names

    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        began = perf_counter()
        predictions = self._victim.predict(texts)
        self.seconds += perf_counter() - began
        self.has_scores = self._victim.has_scores
        self.has_cut |= any(prediction.is_cut for prediction in predictions)
        return predictions
