"""Rewording that keeps a text's meaning, and so its label. No part of it knows the victim or its task."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from textattack_disp.models.meaning import entailment
from textattack_disp.text.diff import edits_between
from textattack_disp.text.inflection import inflected, lemma_of, part_of_speech, word_forms
from textattack_disp.text.wordnet import synonyms

Pair = tuple[str, str]

_CONTEXT_CHARACTERS = 150
_MIN_ENTAILMENT = 0.85
_MIN_KINSHIP = 0.05


@lru_cache(maxsize=1 << 16)
def usual_synonyms(word: str) -> tuple[str, ...]:
    """Words with the usual sense, strength, tone and form of a lower-case word. It runs no model."""
    found = (
        inflected(other, tag)
        for tag in sorted(word_forms(word))
        if (part := part_of_speech(tag))
        for other, kinship in synonyms(lemma_of(word, part) or word, part).items()
        if kinship >= _MIN_KINSHIP
    )
    return tuple(dict.fromkeys(other for other in found if other and other != word))


def keeps_meaning(pairs: Sequence[Pair]) -> list[bool]:
    """For each original and its rewording, whether they say the same."""
    groups = [passages(*pair) for pair in pairs]
    verdicts = iter((entailment()([pair for group in groups for pair in group])[:, 0] >= _MIN_ENTAILMENT).tolist())
    return [all(list(islice(verdicts, len(group)))) for group in groups]


def passages(before: str, after: str) -> list[Pair]:
    """An entailment model learnt on sentences, and would overlook one word in a long text."""
    if len(before) <= 2 * _CONTEXT_CHARACTERS:
        return [(before, after)]
    pairs = []
    for edit in edits_between(before, after):
        left = before[max(0, edit.start - _CONTEXT_CHARACTERS) : edit.start]
        right = before[edit.end : edit.end + _CONTEXT_CHARACTERS]
        pairs.append((left + edit.before + right, left + edit.after + right))
    return pairs
