"""What every defence is, and the two that are made from nothing or from others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from textattack_disp.defenses.defended import Defended
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration
from textattack_disp.text.limits import check_length
from textattack_disp.text.words import find_words
from textattack_disp.victims.base import Input, Prediction, Victim, as_input, fields_of
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import Reading

# Texts are restored this many characters at a time, which keeps memory flat however many there are.
_CHUNK_CHARACTERS = 50_000
_RUN = re.compile(r"[^\W_]+")


class LoadedAs(NamedTuple):
    """A defence's name in results, and a mark that changes with its weights, file or package."""

    name: str
    fingerprint: str | None


class Defense:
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

    def defend(self, victim: Victim, texts: Sequence[Input]) -> Sequence[Any]:
        """A decision for each text: one of the victim's predictions, a row of probabilities, a class, or None to
        reject it. This one restores the texts, and asks the victim about those that it does not reject.

        Args:
            victim: Call it on any list of texts.
            texts: Strings, or tuples of two for pairs.
        """
        restorations = restore_fields(self, texts)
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
        return [replace(p, restorations=fields) for p, fields in zip(found, restorations, strict=True)]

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
        return Defended(as_victim(model, Reading(scores, head, cutoff)), self)

    def fit(self, texts: Any = None, labels: Any = None) -> "Defense":
        """Learns nothing. With `transform`, it makes a defence a step of a scikit-learn pipeline.

        Args:
            texts: Not used.
            labels: Not used.
        """
        return self

    def transform(self, texts: Iterable[str]) -> list[str]:
        """The restored texts. A pipeline has no way to reject a text, so that is an error: use `wrap` there.

        Args:
            texts: A list, an array or a Series of strings.
        """
        if getattr(texts, "ndim", 1) != 1:
            raise InputError("a defence takes one column of texts, not a table")
        restorations = self.restore(texts)
        if any(restoration.rejected for restoration in restorations):
            raise InputError("this defence rejects texts, which a pipeline cannot do; use defense.wrap(pipeline)")
        return [restoration.text for restoration in restorations]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """For scikit-learn: the column keeps its name.

        Args:
            input_features: Not used.
        """
        return input_features

    def __sklearn_clone__(self) -> "Defense":
        """A copy that shares the loaded models, since scikit-learn sets attributes on its steps."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy

    def __sklearn_tags__(self) -> Any:
        from sklearn.preprocessing import FunctionTransformer

        return FunctionTransformer().__sklearn_tags__()

    def _restore(self, texts: list[str]) -> list[Restoration]:
        """A defence that only rewrites text overrides this."""
        return [Restoration(text, [], 0.0) for text in texts]


def restore_fields(defense: Defense, texts: Sequence[Input]) -> list[list[Restoration]]:
    """The halves of a pair are restored apart."""
    if isinstance(texts, str):
        raise TypeError("the model takes a list of texts, not one string")
    inputs = [fields_of(text) for text in texts]
    flat = iter(defense.restore([field for fields in inputs for field in fields]))
    return [[next(flat) for _ in fields] for fields in inputs]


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
