"""What an attack must leave alone: one text of a pair, or the user's words and phrases."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import regex
from textattack import Attack
from textattack.constraints import Constraint, PreTransformationConstraint
from textattack.constraints.pre_transformation import InputColumnModification
from textattack.shared import AttackedText

from textattack_disp.attacks.attacked_text import fields_at, word_spans

# The protected spans of a text, at their offsets in `text.text`.
Spans = Callable[[AttackedText], list[tuple[int, int]]]

_OTHER_FIELD = {"first": 1, "second": 0}
# A letter or digit of a script that puts spaces between its words.
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"


class _WordsOutside(PreTransformationConstraint):
    def __init__(self, spans: Spans) -> None:
        self._spans = spans

    def _get_modifiable_indices(self, current_text: AttackedText) -> set[int]:
        spans = self._spans(current_text)
        inside = {i for i, start, end in word_spans(current_text) if any(a < end and start < b for a, b in spans)}
        return set(range(current_text.num_words)) - inside


class _SpansStay(Constraint):
    """For transformations that insert words or rewrite a whole text, whichever words they are allowed."""

    def __init__(self, spans: Spans) -> None:
        super().__init__(compare_against_original=True)
        self._spans = spans

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        before, after = (Counter(t.text[a:b] for a, b in self._spans(t)) for t in (reference_text, transformed_text))
        return before <= after


def keep_to_half(attack: Attack, half: str) -> None:
    """Replaces an attack's own choice. `half` is first, second or both."""
    others = [c for c in attack.pre_transformation_constraints if not isinstance(c, InputColumnModification)]
    attack.pre_transformation_constraints = others
    if half in _OTHER_FIELD:
        _protect(attack, partial(_field_span, _OTHER_FIELD[half]))


def keep_words(attack: Attack, phrases: Sequence[str]) -> None:
    """They match as whole words, in any letter case and with any spaces between them."""
    if patterns := [r"\s+".join(map(regex.escape, phrase.split())) for phrase in phrases if phrase.strip()]:
        border = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
        longest_first = "|".join(sorted(patterns, key=len, reverse=True))
        _protect(attack, partial(_matches, regex.compile(f"(?iV1){border}(?:{longest_first}){border}")))


def _protect(attack: Attack, spans: Spans) -> None:
    attack.pre_transformation_constraints = [*attack.pre_transformation_constraints, _WordsOutside(spans)]
    attack.constraints = [_SpansStay(spans), *attack.constraints]


def _field_span(index: int, text: AttackedText) -> list[tuple[int, int]]:
    spans = [(origin, origin + len(field)) for origin, field in fields_at(text)]
    return [spans[index]] if len(spans) == 2 else []


def _matches(pattern: regex.Pattern[str], text: AttackedText) -> list[tuple[int, int]]:
    return [match.span() for match in pattern.finditer(text.text, overlapped=True)]
