"""Groups of words that say the same thing with the same strength and tone."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
from wordfreq import zipf_frequency

from textattack_disp.text.inflection import inflected, lemma_of, part_of_speech, word_forms

FOLDER = Path(__file__).parents[1] / "shipped" / "thesaurus"
_FILES = {"JJ": "adjectives", "RB": "adverbs", "VB": "verbs", "NN": "nouns"}


class Group(NamedTuple):
    """Dictionary forms. This is the usual sense of the `plain` ones, and one of several for the `ambiguous`."""

    plain: tuple[str, ...]
    ambiguous: tuple[str, ...]
    near: tuple[str, ...]
    """The plain words of its family: the same tone and strength, and nearly the same sense."""


class Sense(NamedTuple):
    """One reading of a word, and the other words for it, in the form that `tag` names."""

    tag: str
    is_usual: bool
    plain: tuple[str, ...]
    ambiguous: tuple[str, ...]
    near: tuple[str, ...]

    @property
    def words(self) -> tuple[str, ...]:
        return self.plain + self.ambiguous + self.near


@lru_cache(maxsize=1 << 16)
def senses(word: str) -> tuple[Sense, ...]:
    """Every listed reading of a lower-case word."""
    found = []
    for tag in sorted(tags_of(word)):
        lemma = word if tag in _FILES else lemma_of(word, part_of_speech(tag) or "")
        for group in _groups()[tag[:2]].get(lemma or "", ()):
            plain, ambiguous, near = (_forms((other for other in words if other != lemma), tag) for words in group)
            found.append(Sense(tag, lemma in group.plain, plain, ambiguous, near))
    return tuple(sense for sense in found if sense.words)


def tags_of(word: str) -> set[str]:
    """The Penn tags that a lower-case word can have. The inflection tables lack the rarer ones."""
    tags = {tag for tag in word_forms(word) if tag[:2] in _FILES} | {tag for tag in _FILES if word in _groups()[tag]}
    if "VBD" in tags and inflected(lemma_of(word, "VERB") or word, "VBN") == word:
        tags.add("VBN")
    if {"NN", "NNS"} <= tags:
        # The tables list many nouns in both numbers.
        tags.remove("NNS" if lemma_of(word, "NOUN") == word else "NN")
    return tags


def _forms(lemmas: Iterable[str], tag: str) -> tuple[str, ...]:
    forms = (lemma if tag in (*_FILES, "VBP") else inflected(lemma, tag) for lemma in lemmas)
    return tuple(form for form in forms if form and zipf_frequency(form, "en"))


@cache
def _groups() -> dict[str, dict[str, list[Group]]]:
    groups: dict[str, dict[str, list[Group]]] = {tag: defaultdict(list) for tag in _FILES}
    for tag, name in _FILES.items():
        for family in regex.split(r"\n(?! )", (FOLDER / f"{name}.txt").read_text(encoding="utf-8")):
            lines = [[tuple(part.split()) for part in line.partition("|")[::2]] for line in family.splitlines()]
            members = dict.fromkeys(word for plain, _ in lines for word in plain)
            for plain, ambiguous in lines:
                group = Group(plain, ambiguous, tuple(word for word in members if word not in plain + ambiguous))
                for word in plain + ambiguous:
                    groups[tag][word].append(group)
    return groups
