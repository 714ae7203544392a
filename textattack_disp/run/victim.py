"""The model under attack: loading any kind, and trying it on a few texts before the run."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from textattack_disp.data.labels import class_key
from textattack_disp.defenses.defended import Defended
from textattack_disp.errors import InputError, describe, redact, safe_cause
from textattack_disp.files import file_digest
from textattack_disp.run.failures import each_or_error
from textattack_disp.run.naming import name_of
from textattack_disp.user_code import user_file
from textattack_disp.victims.answers import Answer
from textattack_disp.victims.base import Input, Prediction, Victim, asking_afresh
from textattack_disp.victims.cache import FIRST_CHECKS, AnswerCache
from textattack_disp.victims.code_digest import code_digest
from textattack_disp.victims.function import MAX_CLASSES, OTHER_CLASS, FunctionVictim
from textattack_disp.victims.limits import Limits
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions, ScoreReader
from textattack_disp.victims.service import Service
from textattack_disp.victims.transformer import TransformerVictim

Result = TypeVar("Result")

_TEXTS_ASKED_TWICE = 8


class FirstTexts(NamedTuple):
    """What a model is tried on, and what the data says of its classes."""

    texts: Sequence[Input]
    label_column: str | None
    class_names: Sequence[Sequence[str]]
    """The ways in which the data names its classes, for a model that only answers with one."""
    has_label_map: bool = False
    is_random: bool | None = None
    """Known once a run has begun."""


class AuditedModel:
    """The victim, and what a run records of it."""

    def __init__(self, model: Any, reading: ScoreOptions, limits: Limits, cache: Path | None) -> None:
        self.name, self._model, self._limits, self._cache = name_of(model), model, limits, cache
        self.victim = as_victim(model, reading)
        self.service: Service | None = None
        self.predictions: dict[Input, Prediction] = {}
        self.fingerprints: dict[str, str] = {}
        self.first_answers: list[tuple[str | None, float] | None] = []
        self.revision: str | None = None
        self.head: str | None = None

    @property
    def _reader(self) -> ScoreReader | None:
        return getattr(_unwrapped(self.victim)[0], "reader", None)

    @property
    def heads(self) -> list[str]:
        return self._reader.columns if self._reader else []

    @property
    def class_count(self) -> int:
        return sum(name != OTHER_CLASS for name in self.victim.class_names)

    @property
    def leads(self) -> list[float]:
        """How far the top class is ahead of the next on each text that it was tried on."""
        tops = (np.sort(p.log_probs)[-2:] for p in self.predictions.values() if p.log_probs is not None)
        return [float(f"{first - second:.4g}") for second, first in tops]

    @property
    def stray_answers(self) -> Counter[str]:
        """The answers that were no class, each with the number of texts that got it."""
        strays = getattr(_unwrapped(self.victim)[0], "strays", {})
        return Counter(redact(answer)[:60] for answer in strays.values())

    def try_on(self, probe: FirstTexts) -> None:
        """Several texts at once settle how the model's outputs are read."""
        model, defenses = _unwrapped(self.victim)
        reading = ScoreOptions(head=self._head_named_by(probe), label_column=probe.label_column)
        is_named = isinstance(self._model, str)
        path = user_file(self._model) if is_named else None
        self.fingerprints = {"model": file_digest(path), "model name": self.name.rpartition(":")[2]} if path else {}
        if isinstance(model, TransformerVictim):
            model = self._own_copy(model, reading)
        elif isinstance(model, FunctionVictim) and not self.service:
            model = model.reread(reading)
        if isinstance(model, FunctionVictim):
            self._settle(model, probe)
        self.victim = reduce(Defended, reversed(defenses), model)
        self.predictions = self._answered(probe.texts, each_or_error(self.victim.predict, probe.texts))
        self.head = self._reader.head if self._reader else None
        if is_named and not path:
            return
        if not self.victim.is_random and (self._answers_differ() if probe.is_random is None else probe.is_random):
            self.victim.is_random = model.is_random = True
        # The code may load weights from elsewhere, or call a service.
        if not self.victim.is_random:
            self.first_answers = [_shown(self.predictions.get(text)) for text in probe.texts]
            if None not in self.first_answers:
                self.fingerprints["model outputs"] = self._outputs_digest()

    def _head_named_by(self, probe: FirstTexts) -> str | None:
        """Under a column named after one of the model's, 0 and 1 mean no and yes, and are no numbers of columns."""
        heads, column = [head.casefold() for head in self.heads], str(probe.label_column).casefold()
        is_chosen = self._reader is None or self._reader.head is not None
        is_yes_or_no = set(map(class_key, probe.class_names[0])) <= {"0", "1"} and not probe.has_label_map
        # For the second of two columns both readings agree.
        if is_chosen or column not in heads or column.isdecimal() or heads[1:] == [column] or not is_yes_or_no:
            return None
        return self.heads[heads.index(column)]

    def _own_copy(self, given: TransformerVictim, reading: ScoreOptions) -> TransformerVictim:
        model = given.reread(reading)
        model.reader.check()
        model.say_how_it_is_read()
        model.classifier = replace(given.classifier, is_frozen=True)
        self.revision = getattr(model.classifier.model.config, "_commit_hash", None)
        self.fingerprints["model weights" if self.fingerprints else "model"] = model.classifier.digest()
        return model

    def _settle(self, model: FunctionVictim, probe: FirstTexts) -> None:
        model.is_random |= bool(probe.is_random)
        # Any function may call a service.
        if not self.service and (callable(model.model) or not hasattr(model.model, "fit")):
            source = self.fingerprints.values() or [code_digest(model.model, kinds=())]
            identity = " ".join([*source, code_digest(model.model, kinds=(str,))])
            cache = AnswerCache(identity, self._cache, self._within_cap(FIRST_CHECKS))
            model.ask = self.service = Service(model, self._limits, cache)
        if not model.declared_names:
            model.name_classes([name for names in probe.class_names for name in names])
        answers = list(self._answered(probe.texts, each_or_error(model.ask, probe.texts)).values())
        model.read(answers)
        if not model.has_scores and not model.declared_names:
            model.name_classes(self._matching_names(answers, probe.class_names))

    def _within_cap(self, checks: int) -> int:
        """Checks take at most a quarter of the cap, so that each start gets further."""
        return min(checks, self._limits.max_queries // 4) if self._limits.max_queries else checks

    def _matching_names(self, answers: Sequence[Answer], options: Sequence[Sequence[str]]) -> Sequence[str]:
        keys = [class_key(answer[0] if isinstance(answer, list) else answer) for answer in answers]
        names = max(options, key=lambda names: sum(key in map(class_key, names) for key in keys))
        strays = sorted(set(keys) - set(map(class_key, names)))
        quoted = [redact(stray)[:60] for stray in strays[:6]]
        if len(strays) == len(set(keys)):
            raise InputError(
                f"the model {self.name} answers {quoted}, and the data's labels are {list(names[:6])}. Match them "
                f"with --label-map, as in {names[0]}={quoted[0]}, or give the function a list `class_names`"
            )
        if all(name.isdecimal() and int(name) < MAX_CLASSES for name in names):
            return [str(number) for number in range(max(map(int, names)) + 1)]
        if strays:
            logging.getLogger(__name__).warning("Warning: no row has these answers as its label: %s", quoted)
        return names

    def _answered(self, texts: Sequence[Input], results: Sequence[Result | Exception]) -> dict[Input, Result]:
        answered = {text: r for text, r in zip(texts, results, strict=True) if not isinstance(r, Exception)}
        if not answered and isinstance(error := results[0], Exception):
            message = f"the model {self.name} fails on the data's first texts: {describe(error)}"
            raise InputError(message) from safe_cause(error)
        return answered

    def _answers_differ(self) -> bool:
        texts = list(self.predictions)[: self._within_cap(_TEXTS_ASKED_TWICE) if self.service else None]
        with asking_afresh():
            again = each_or_error(self.victim.predict, texts)
        return any(differ(self.predictions[text], answer) for text, answer in zip(texts, again, strict=True))

    def _outputs_digest(self) -> str:
        """What a folder of format version 2 has in place of `first_answers`."""
        shown = [
            str(p.name) if p.probabilities is None else " ".join(f"{share:.2f}" for share in p.probabilities.tolist())
            for p in self.predictions.values()
        ]
        return hashlib.sha256(" ".join(shown).encode()).hexdigest()


def _unwrapped(victim: Victim) -> tuple[Victim, list[Any]]:
    """The model behind all defences, and those defences, the outermost first."""
    defenses = []
    while isinstance(victim, Defended):
        defenses.append(victim.defense)
        victim = victim.victim
    return victim, defenses


def _shown(prediction: Prediction | None) -> tuple[str | None, float] | None:
    if prediction is None:
        return None
    return prediction.name, 1.0 if prediction.probabilities is None else round(float(prediction.probabilities.max()), 4)


def differ(first: Prediction | Exception, second: Prediction | Exception) -> bool:
    if isinstance(first, Exception) or isinstance(second, Exception):
        return False
    if [r.text for r in first.restorations] != [r.text for r in second.restorations]:
        return True
    if first.probabilities is None or second.probabilities is None:
        return first.label != second.label
    return not np.allclose(first.probabilities, second.probabilities, atol=1e-3)
