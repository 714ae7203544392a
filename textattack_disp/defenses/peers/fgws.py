"""Frequency-Guided Word Substitutions (Mozes, Stenetorp, Kleinberg and Griffin, EACL 2021)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from wordfreq import zipf_frequency

from textattack_disp.defenses.base import Defense, checked_threshold
from textattack_disp.defenses.peers.related import related_words
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Edit, Restoration, apply_edits
from textattack_disp.text.words import find_words, match_case
from textattack_disp.victims.base import Input, Prediction, Victim, as_input, fields_of

_NEIGHBOURS, _MIN_COSINE = 10, 0.5

_frequency = partial(zipf_frequency, lang="en")


class Fgws(Defense):
    """Rejects a text if the victim grows less sure of its answer once rare words give way to commoner synonyms.

    Args:
        threshold: The largest fall in probability that is accepted. The fall is the text's score.
        rare: Words below this Zipf frequency are exchanged. 3 is once in a million words, and 6 once in a thousand.
    """

    fingerprint = "2"

    def __init__(self, threshold: float = 0.06, rare: float = 4.5) -> None:
        if not (isinstance(rare, int | float) and 0 <= rare <= 8):
            raise InputError(f"rare is a Zipf frequency, from 0 to 8, not {rare!r}")
        self.threshold, self.rare = checked_threshold(threshold), rare

    def defend(self, victim: Victim, texts: Sequence[Input]) -> list[Prediction]:
        given = [as_input(fields_of(text)) for text in texts]
        plainer = [as_input(list(map(self._plainer, fields_of(text)))) for text in given]
        changed = [row for row in range(len(given)) if plainer[row] != given[row]]
        answers = victim.predict([*given, *(plainer[row] for row in changed)])
        seconds = dict(zip(changed, answers[len(given) :], strict=True))
        decisions = []
        for row, (text, first) in enumerate(zip(given, answers, strict=False)):
            fall = _fall(first, seconds.get(row, first))
            kept = Prediction(None) if fall > self.threshold else first
            scored = [Restoration(field, [], fall) for field in fields_of(text)]
            decisions.append(replace(kept, restorations=scored))
        return decisions

    def _plainer(self, text: str) -> str:
        edits = []
        for word in find_words(text):
            if _frequency(lowered := word.text.lower()) < self.rare:
                commonest = max([lowered, *related_words(lowered, _NEIGHBOURS, _MIN_COSINE)], key=_frequency)
                edits.append(Edit(word.start, word.end, word.text, match_case(commonest, word.text)))
        return apply_edits(text, [edit for edit in edits if edit.after.lower() != edit.before.lower()])


def _fall(first: Prediction, second: Prediction) -> float:
    if first.label is None or first.probabilities is None or second.probabilities is None:
        return float(first.label != second.label)
    return max(0.0, float(first.probabilities[first.label] - second.probabilities[first.label]))
