"""The `doubt` defence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from textattack_disp.defenses.base import Defense, checked_threshold
from textattack_disp.defenses.guesses import guesses
from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.defenses.mend.loading import mend
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.victims.base import Goal, Input, Prediction, Victim, as_input, fields_of

THRESHOLD = 0.0007
# The most rival readings of one text, and of one span, that the model is asked about.
_MOST_RIVALS, _MOST_OF_A_SPAN = 16, 6
_AS_WRITTEN = 0.1
# From this probability of a change, `mend` has read a span, and no guess is needed.
_READ = 0.9


class _Rival(NamedTuple):
    """Another reading of a span in one of a text's fields."""

    field: int
    edit: Edit


class Doubt(Defense):
    """Answers on the mended text, and rejects a text if another likely reading of it gets another class.

    Args:
        threshold: A reading counts if its probability is above this. A lower threshold rejects more texts.
        protect: Words that are always read as they stand.
        language: One of en, es, fr, de and pt.
        vocabulary: A file of your own texts or words, or a list of them, to learn names and jargon from.
    """

    def __init__(
        self,
        threshold: float = THRESHOLD,
        protect: frozenset[str] = frozenset(),
        language: str = "en",
        vocabulary: str | Path | Iterable[str] | None = None,
    ) -> None:
        self.threshold = checked_threshold(threshold)
        self._mend = mend(protect=protect, language=language, vocabulary=vocabulary)
        self.fingerprint = f"2 {self._mend.fingerprint}"

    def defend(self, victim: Victim, texts: Sequence[Input]) -> list[Prediction]:
        """Each rival reading is tried alone, and then the most contrary reading of every span at once.

        Args:
            victim: Any classifier.
            texts: Strings, or tuples of two for pairs.
        """
        return self._decide(victim, self._cases(texts), {})

    def _defend_hits(self, victim: Victim, texts: Sequence[Input], goal: Goal) -> list[Prediction | None]:
        """A rival can only reject a text, so none is needed where the mended text misses the goal."""
        cases, answers = self._cases(texts), dict[Input, Prediction]()
        _ask(victim, [case.mended for case in cases], answers)
        hits = [case for case in cases if (label := answers[case.mended].label) is not None and goal(label)]
        decided = dict(zip(hits, self._decide(victim, hits, answers), strict=True))
        return list(map(decided.get, cases))

    def _cases(self, texts: Sequence[Input]) -> list["_Case"]:
        return [_Case(fields_of(text), self._mend, self.threshold) for text in texts]

    def _decide(self, victim: Victim, cases: Sequence["_Case"], answers: dict[Input, Prediction]) -> list[Prediction]:
        _ask(victim, [text for case in cases for text in case.alone()], answers)
        _ask(victim, [text for case in cases for text in case.together(answers)], answers)
        return [case.decision(answers) for case in cases]


def _ask(victim: Victim, texts: Sequence[Input], answers: dict[Input, Prediction]) -> None:
    if new := [text for text in dict.fromkeys(texts) if text not in answers]:
        answers.update(zip(new, victim.predict(new), strict=True))


class _Case:
    """One input, with its mended form and its rival readings."""

    def __init__(self, fields: tuple[str, ...], reader: Mend, threshold: float) -> None:
        self._fields, self._reader, self._threshold = fields, reader, threshold
        self._restorations = reader.restore(fields)
        self.mended = as_input([restoration.text for restoration in self._restorations])
        self._together: list[Input] = []

    @cached_property
    def _rivals(self) -> dict[_Rival, Input]:
        rivals = [
            _Rival(index, edit)
            for index, field in enumerate(self._fields)
            for edit in _readings(field, self._reader)
            if edit.score > self._threshold
        ]
        likeliest = sorted(rivals, key=lambda rival: -rival.edit.score)
        written = ((rival, self._written([rival])) for rival in likeliest)
        return dict(islice(((rival, text) for rival, text in written if text != self.mended), _MOST_RIVALS))

    def alone(self) -> list[Input]:
        return [self.mended, *self._rivals.values()]

    def together(self, answers: Mapping[Input, Prediction]) -> list[Input]:
        """With classes alone there is no telling which reading is the most contrary, so it is the likeliest."""
        first = answers[self.mended]
        if first.label is None or self._is_doubted(answers):
            return []

        def belief(answer: Prediction) -> float:
            return 0.0 if answer.log_probs is None else float(answer.log_probs[first.label])

        worst: dict[tuple[int, int], _Rival] = {}
        for rival in sorted(self._rivals, key=lambda rival: belief(answers[self._rivals[rival]])):
            if belief(answers[self._rivals[rival]]) <= belief(first):
                worst.setdefault((rival.field, rival.edit.start), rival)
        self._together = [self._written(list(worst.values()))]
        return self._together

    def decision(self, answers: Mapping[Input, Prediction]) -> Prediction:
        answer = answers[self.mended]
        kept = Prediction(None, is_cut=answer.is_cut) if self._is_doubted(answers) else answer
        return replace(kept, restorations=self._restorations)

    def _is_doubted(self, answers: Mapping[Input, Prediction]) -> bool:
        label = answers[self.mended].label
        return any(answers[text].label != label for text in (*self._rivals.values(), *self._together))

    def _written(self, rivals: Sequence[_Rival]) -> Input:
        """The mended text, with these readings in the place of `mend`'s."""
        fields = []
        for index, (field, restoration) in enumerate(zip(self._fields, self._restorations, strict=True)):
            edits: list[Edit] = []
            for edit in (*(rival.edit for rival in rivals if rival.field == index), *restoration.edits):
                if not any(_is_within(edit, span) for span in edits[: len(rivals)]):
                    edits.append(edit)
            fields.append(apply_edits(field, edits))
        return as_input(fields)


def _readings(text: str, reader: Mend) -> Iterator[Edit]:
    """The readings of every suspect span, scored by its probability."""
    read = set[int]()
    for span in reader.readings(text):
        if (edit := reader.edit_for(span)) and edit.score > _READ and not any(guesses(edit.after, reader.lexicon)):
            read.update(range(edit.start, edit.end))
        for meant, probability in span.readings[:_MOST_OF_A_SPAN]:
            # The model makes little of a disguise, so it is no rival once mend is sure of it.
            if meant != span.written or probability > _AS_WRITTEN:
                yield Edit(span.start, span.end, span.written, meant, probability)
    for guess in guesses(text, reader.lexicon):
        if (
            not read.issuperset(range(guess.start, guess.end))
            and guess.before.lower().strip("#`") not in reader.protect
        ):
            yield guess


def _is_within(edit: Edit, span: Edit) -> bool:
    return edit.overlaps(span) or span.start <= edit.start <= edit.end <= span.end
