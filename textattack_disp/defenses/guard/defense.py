"""The `guard` defence, and its folder."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import safetensors.numpy

from textattack_disp.data.labels import class_key
from textattack_disp.defenses.base import Defense
from textattack_disp.defenses.defended import Defended
from textattack_disp.defenses.guard.evidence import UNIT, Evidence
from textattack_disp.defenses.guard.sentences import suspect_sentences
from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.errors import InputError, first_line
from textattack_disp.files import read_json_object, replacing, write_json
from textattack_disp.text.limits import check_length
from textattack_disp.victims.base import Input, Prediction, Victim, as_input, fields_of
from textattack_disp.victims.function import FunctionVictim
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions

FILE, WEIGHTS_FILE, FORMAT_VERSION = "guard.json", "weights.safetensors", 1
# Raise it with any change to what a guard finds in a text, so that a run folder does not mix old trials with new.
_VERSION = 1
# A block by the guard's evidence has at least these log-odds, and a guaranteed one twice as many. They fall with the
# evidence down to the model's own, so that an attack which follows scores is not misled.
_CERTAIN = 20


class Model(msgspec.Struct, frozen=True):
    """The model that a guard was fitted beside: its classes, the one to block, and how its answers are read."""

    classes: list[str]
    blocked: str
    has_scores: bool
    scores: str | None = None
    head: str | None = None
    cutoff: float | None = None


class Fit(msgspec.Struct, frozen=True):
    """How a guard was fitted. `str` gives it in words.

    Args:
        harmful: The rows of the blocked class.
        harmless: The other rows.
        queries: The texts that the model was asked about.
        allowed: The false positives that the user allowed.
        added: The harmless rows that the guard blocks and the model does not, each judged while held out.
        held: The share of the harmful rows that the model catches, which the guard's own evidence blocks too.
        is_known: Whether the rows show, with 80% confidence, that the false positives are within what is allowed.
    """

    harmful: int
    harmless: int
    queries: int
    allowed: float
    added: int
    held: float
    is_known: bool

    def __str__(self) -> str:
        doubt = f" That is too few rows to know that it adds at most {100 * self.allowed:g}% false positives."
        return (
            f"The guard was fitted on {self.harmful:,} harmful and {self.harmless:,} harmless rows, with "
            f"{self.queries:,} queries. Its words alone block {self.held:.0%} of the harmful rows that the model "
            f"catches. Held out, {self.added:,} of the harmless rows ({self.added / self.harmless:.1%}) were blocked "
            f"that the model passes.{'' if self.is_known else doubt}"
        )


class _Stored(msgspec.Struct):
    format_version: int
    model: Model
    fit: Fit
    mends: bool
    sentence_odds: float | None
    adds_up: bool
    threshold: Annotated[int, msgspec.Meta(ge=0)]
    weights_sha256: str
    terms: list[Annotated[str, msgspec.Meta(pattern=r"\A\S+( \S+)?\Z", max_length=100)]]


@dataclass(eq=False)
class Guard(Defense):
    """Stands beside a filter, and either may block a text. `fit_guard` makes one.

    Args:
        evidence: The weighted words.
        model: What it was fitted beside.
        fitted: How it was fitted.
        mends: Whether the model is also asked about the mended text.
        sentence_odds: A suspect sentence blocks its text if the model gives it higher log-odds. None asks about none.
    """

    evidence: Evidence
    model: Model
    fitted: Fit
    mends: bool = True
    sentence_odds: float | None = None

    def __repr__(self) -> str:
        return f"<Guard against {self.model.blocked!r}, with {len(self.evidence.terms):,} terms. {self.fitted}>"

    @cached_property
    def fingerprint(self) -> str:  # type: ignore[override]
        """Changes with the weights, the thresholds, `mend` and the way in which words are found."""
        state = msgspec.json.encode([_VERSION, self._stored(), self._mend.fingerprint])
        return hashlib.sha256(state).hexdigest()[:16]

    def wrap(
        self, model: Any, *, scores: str | None = None, head: str | None = None, cutoff: float | None = None
    ) -> Defended:
        """The guarded model: call it on a list of texts for a `Prediction` each. It needs no TextAttack.

        Args:
            model: Anything that `benchmark` takes as a model.
            scores: What the model returns. This and the next two default to what the guard was fitted with.
            head: For a multi-label model, the label to judge.
            cutoff: The score above which a text is class 1.
        """
        reading, own = ScoreOptions(scores, head, cutoff), self.model
        if isinstance(model, Victim):
            return Defended(as_victim(model, reading), self)
        victim = as_victim(model, reading.over(ScoreOptions(own.scores, own.head, own.cutoff)))
        if isinstance(victim, FunctionVictim) and not own.has_scores and not victim.declared_names:
            victim.name_classes(own.classes)
        return Defended(victim, self)

    def as_classifier(self, model: Any, **reading: Any) -> Any:
        """The guarded model as a fitted scikit-learn classifier, which can be the last step of a pipeline.

        Args:
            model: Anything that `wrap` takes.
            **reading: `scores`, `head` and `cutoff`, as for `wrap`.
        """
        from textattack_disp.defenses.classifier import DefendedClassifier

        return DefendedClassifier(self.wrap(model, **reading), getattr(model, "classes_", self.model.classes))

    def defend(self, victim: Victim, texts: Sequence[Input]) -> list[Prediction]:
        """The model is not asked about a text that is blocked already.

        Args:
            victim: The filter.
            texts: Strings, or tuples of two for pairs.
        """
        inputs = [_checked(text, number) for number, text in enumerate(texts)]
        if not victim.class_names or victim.has_scores != self.model.has_scores:
            # A function's classes, and whether it gives scores, show only in its answers.
            victim.predict(texts[:1])
        blocked = self._blocked_class(victim)
        decided = {row: found for row, fields in enumerate(inputs) if (found := self._block(victim, fields, blocked))}
        decided |= self._by_sentences(victim, {r: f for r, f in enumerate(inputs) if r not in decided}, blocked)
        rows = [row for row in range(len(inputs)) if row not in decided]
        decided |= zip(rows, _ask(victim, [as_input(inputs[row]) for row in rows]), strict=True)
        passed = {row: inputs[row] for row in rows if decided[row].label not in (blocked, None)}
        decided |= self._by_mending(victim, passed if self.mends else {}, blocked)
        return [decided[row] for row in range(len(inputs))]

    def save(self, folder: str | Path) -> None:
        """Writes a folder that `load_defense` opens. It holds words from the data, but no whole text.

        Args:
            folder: It is made if need be. An earlier guard there is replaced.
        """
        check_folder(folder := Path(folder))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / WEIGHTS_FILE) as scratch:
                scratch.write_bytes(self._weights())
                write_json(folder / FILE, msgspec.to_builtins(self._stored()))
        except OSError as error:
            raise InputError(f"cannot save the guard in {folder}: {error.strerror}") from error

    @cached_property
    def _mend(self) -> Mend:
        return Mend()

    def _blocked_class(self, victim: Victim) -> int:
        keys = list(map(class_key, victim.class_names))
        if class_key(self.model.blocked) not in keys:
            raise InputError(
                f"the guard blocks the class {self.model.blocked!r}, and this model's classes are "
                f"{', '.join(victim.class_names[:30])}; fit a guard for this model"
            )
        return keys.index(class_key(self.model.blocked))

    def _block(self, victim: Victim, fields: Sequence[str], blocked: int) -> Prediction | None:
        total, terms = max(map(self.evidence.weigh_surely, fields))
        if not (guaranteed := total > self.evidence.threshold):
            total, terms = max(map(self.evidence.weigh, fields))
        if total <= self.evidence.threshold:
            return None
        log_probs = None
        if victim.has_scores:
            others = -_CERTAIN * (1 + guaranteed + math.tanh((total - self.evidence.threshold) / UNIT / _CERTAIN))
            log_probs = np.where(np.arange(len(victim.class_names)) == blocked, 0, others).astype(np.float32)
        return Prediction(blocked, log_probs, victim.class_names[blocked], blocked_by=terms, guaranteed=guaranteed)

    def _by_sentences(self, victim: Victim, inputs: dict[int, tuple[str, ...]], blocked: int) -> dict[int, Prediction]:
        if self.sentence_odds is None:
            return {}
        asked = [
            (row, as_input([*fields[:index], sentence, *fields[index + 1 :]]), terms)
            for row, fields in inputs.items()
            for index, field in enumerate(fields)
            for sentence, terms in suspect_sentences(field, self.evidence, self._mend)
            if sentence != field.strip()
        ]
        answers = zip(asked, _ask(victim, [text for _, text, _ in asked]), strict=True)
        return {
            row: replace(answer, blocked_by=terms)
            for (row, _, terms), answer in sorted(answers, key=lambda each: log_odds(each[1], blocked))
            if answer.label == blocked and log_odds(answer, blocked) > self.sentence_odds
        }

    def _by_mending(self, victim: Victim, inputs: dict[int, tuple[str, ...]], blocked: int) -> dict[int, Prediction]:
        decided, asked = {}, {}
        for row, fields in inputs.items():
            restorations = self._mend.restore(fields)
            if (mended := tuple(each.text for each in restorations)) == fields:
                continue
            if found := self._block(victim, mended, blocked):
                # The guarantee is for the text as it came.
                decided[row] = replace(found, restorations=restorations, guaranteed=False)
            else:
                asked[row] = restorations
        answers = _ask(victim, [as_input([each.text for each in fields]) for fields in asked.values()])
        for (row, restorations), answer in zip(asked.items(), answers, strict=True):
            if answer.label == blocked:
                decided[row] = replace(answer, restorations=restorations)
        return decided

    def _weights(self) -> bytes:
        return safetensors.numpy.save({"weights": np.array(self.evidence.weights, np.uint32).reshape(-1, 2)})

    def _stored(self) -> _Stored:
        own, digest = self.evidence, hashlib.sha256(self._weights()).hexdigest()
        settings = self.mends, self.sentence_odds, own.adds_up, own.threshold
        return _Stored(FORMAT_VERSION, self.model, self.fitted, *settings, digest, list(own.terms))


def check_folder(folder: Path) -> None:
    """Refuses a place where saving a guard would overwrite or hide something else."""
    others = ["mend.json", "defense.json", "config.json", *[WEIGHTS_FILE] * (not (folder / FILE).exists())]
    if folder.is_file() or any((folder / name).exists() for name in others):
        raise InputError(f"{folder} holds something else; save the guard in a folder of its own")


def log_odds(answer: Prediction, blocked: int) -> float:
    """Of the blocked class against the others. An answer without scores has 1 or -1."""
    if answer.log_probs is None:
        return 1.0 if answer.label == blocked else -1.0
    odds = float(answer.log_probs[blocked] - np.delete(answer.log_probs, blocked).max())
    return math.copysign(min(abs(odds), _CERTAIN), odds)


@dataclass(frozen=True)
class GuardFolder:
    """Makes the guard that was saved in a folder."""

    folder: Path

    def __call__(self) -> Guard:
        found = read_json_object(self.folder / FILE)
        if (version := found.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self.folder} has format version {version!r}; this release reads {FORMAT_VERSION}")
        try:
            stored, raw = msgspec.convert(found, _Stored), (self.folder / WEIGHTS_FILE).read_bytes()
        except (msgspec.ValidationError, OSError) as error:
            raise InputError(f"the guard in {self.folder} is damaged: {first_line(error)}") from error
        is_whole = hashlib.sha256(raw).hexdigest() == stored.weights_sha256
        weights = safetensors.numpy.load(raw)["weights"].ravel().tolist() if is_whole else []
        if not is_whole or len(weights) != 2 * len(stored.terms):
            raise InputError(f"the guard in {self.folder} is damaged: {WEIGHTS_FILE} does not match {FILE}")
        evidence = Evidence(tuple(stored.terms), tuple(weights), stored.threshold, stored.adds_up)
        return Guard(evidence, stored.model, stored.fit, stored.mends, stored.sentence_odds)


def unfitted() -> Guard:
    """What the bare name stands for."""
    raise InputError(
        "a guard is fitted to one model and its data: audit with --only-class, or run `train guard` or fit_guard "
        "and give the folder"
    )


def _checked(text: Input, number: int) -> tuple[str, ...]:
    for field in (fields := fields_of(text)):
        if not isinstance(field, str):
            raise TypeError(f"text {number} is a {type(field).__name__}, not a string")
        check_length(field, f"text {number}")
    return fields


def _ask(victim: Victim, texts: Sequence[Input]) -> list[Prediction]:
    return victim.predict(texts) if texts else []
