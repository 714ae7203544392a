"""Editing TextAttack's texts by character offsets. Its own word replacement corrupts unusual text."""

from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein
from textattack.goal_function_results import GoalFunctionResult, GoalFunctionResultStatus
from textattack.shared import AttackedText

from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.words import Word, find_words, is_content_word
from textattack_disp.victims.base import fields_of


def content_words(text: AttackedText, allowed: Collection[int]) -> list[Word]:
    return [word for word in open_words(text, allowed) if is_content_word(word.text)]


def open_words(text: AttackedText, allowed: Collection[int]) -> list[Word]:
    """Our words, at their offsets in `text.text`, less any in a word of TextAttack's that is not `allowed`."""
    barred = np.zeros(len(text.text), dtype=bool)
    for index, start, end in word_spans(text):
        barred[start:end] = index not in allowed
    return [
        Word(word.start + origin, word.end + origin, word.text)
        for origin, field in fields_at(text)
        for word in find_words(field)
        if not barred[word.start + origin : word.end + origin].any()
    ]


def word_spans(text: AttackedText) -> Iterator[tuple[int, int, int]]:
    """The index of each of TextAttack's words, and its start and end in `text.text`."""
    joined, end = text.text, 0
    for index, word in enumerate(text.words):
        if (start := joined.find(word, end)) >= 0:
            yield index, start, (end := start + len(word))


def edited_fields(text: AttackedText, edits: Sequence[Edit]) -> list[str]:
    """The fields of `text` after `edits`, whose offsets are in `text.text`."""
    return [
        apply_edits(
            field,
            [replace(e, start=e.start - at, end=e.end - at) for e in edits if at <= e.start <= at + len(field)],
        )
        for at, field in fields_at(text)
    ]


def edited(text: AttackedText, edits: Sequence[Edit]) -> AttackedText:
    """`text` after `edits`, with the records that TextAttack's parts read."""
    result = AttackedText(OrderedDict(zip(text.column_labels, edited_fields(text, edits), strict=True)))
    # One spare place, so that the -1 of a word that is gone maps to -1.
    moved_to = np.full(text.num_words + 1, -1)
    changed: set[int] = set()
    for tag, i, j, k, m in Levenshtein.opcodes(text.words, result.words).as_list():
        if tag in ("equal", "replace"):
            moved_to[i:j] = range(k, m)
        if tag != "equal":
            changed.update(range(k, m))
    earlier = {int(moved_to[index]) for index in text.attack_attrs["modified_indices"]} - {-1}
    result.attack_attrs.update(
        original_index_map=moved_to[text.attack_attrs["original_index_map"]],
        modified_indices=earlier | changed,
        newly_modified_indices=changed,
        previous_attacked_text=text,
    )
    if "label_names" in text.attack_attrs:
        result.attack_attrs["label_names"] = text.attack_attrs["label_names"]
    return result


def succeeded(result: GoalFunctionResult) -> bool:
    return bool(result.goal_status == GoalFunctionResultStatus.SUCCEEDED)


def fields_at(text: AttackedText) -> list[tuple[int, str]]:
    """Each field, after its offset in `text.text`."""
    located, origin = [], 0
    for field in fields_of(text.tokenizer_input):
        located.append((origin, field))
        origin += len(field) + 1
    return located
