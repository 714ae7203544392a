"""Finding the words that a string of letters could be, by lookups whose cost does not grow with the lexicon."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from random import Random

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Hamming

from textattack_disp.defenses.mend.glyphs import HIDDEN

UNACCENTED = str.maketrans("áàâãäçéèêëíîïñóôõöœúùûü", "aaaaaceeeeiiinooooouuuu")
NO_VOWELS = str.maketrans("", "", "aeiou")
_STROKES = {**UNACCENTED, ord("l"): ord("i")}
_REPEAT = re.compile(r"(.)(?=\1)")
_SOUNDS = (
    ("ph", "f"),
    ("wh", "w"),
    ("ght", "t"),
    ("tio", "sho"),
    ("ce", "se"),
    ("ci", "si"),
    ("qu", "kw"),
    ("x", "ks"),
)
_CONSONANTS = str.maketrans("cqz", "kks", "aeiouyw")
_BUCKETS = 1 << 21
# A word's bucket is the sum of its letters' codes. Their order does not change it, and a slip adds a known sum.
_CODES = np.array(Random(0).sample(range(_BUCKETS), 26))
_CODES[ord("l") - 97] = _CODES[ord("i") - 97]
_CODE = {chr(97 + number): int(code) for number, code in enumerate(_CODES)}
_ADDED = np.concatenate([[0], _CODES])
_TWO_ADDED = np.unique(_CODES[:, None] + _CODES)
# Rarer words than this are not recognised when they are badly damaged.
_FAMILIAR = 2.2


def strokes(letters: str) -> str:
    """Without accents, and with "i" for "l"."""
    return letters.replace("l", "i") if letters.isascii() else letters.translate(_STROKES)


def outline(letters: str) -> str:
    """Its strokes, with no letter repeated."""
    return _REPEAT.sub("", strokes(letters))


def skeleton(letters: str) -> str:
    """Its consonants, as they sound."""
    for spelling, sound in _SOUNDS:
        letters = letters.replace(spelling, sound)
    return _REPEAT.sub("", letters.translate(UNACCENTED).translate(_CONSONANTS))


class Index:
    """Each table is built when it is first needed.

    Args:
        priors: The words that a repair may produce, each with a number that is higher for likelier ones.
    """

    def __init__(self, priors: Mapping[str, float]) -> None:
        self._priors = priors
        self._words = sorted(priors, key=priors.__getitem__, reverse=True)
        self._familiar = [word for word in self._words if priors[word] >= _FAMILIAR]
        self.completes = lru_cache(maxsize=20_000)(self._completes)

    def same_outline(self, letters: str) -> list[str]:
        """The words that differ only in accents, repeats, and "i" for "l"."""
        return self._outlines.get(outline(letters), "").split()

    def same_skeleton(self, letters: str, most: int) -> list[str]:
        """The commonest words that differ only in vowels, repeats, and the spelling of sounds."""
        return self._skeletons.get(skeleton(letters), "").split(maxsplit=most)[:most]

    def matching(self, pattern: str) -> list[str]:
        """The words that have the pattern's letters, and any letter where it has `HIDDEN`."""
        hidden = pattern.count(HIDDEN)
        if hidden == 1:
            return [word for letter in _CODE if (word := pattern.replace(HIDDEN, letter)) in self._priors]
        words = self._by_start.get((pattern[0], len(pattern)), [])
        return [
            word for word, *_ in process.extract(pattern, words, scorer=Hamming.distance, score_cutoff=hidden, limit=20)
        ]

    def near(self, letters: str) -> list[tuple[str, int]]:
        """Words and their distances: any change of order, and one slip, or failing that two."""
        codes = [_CODE.get(letter, 0) for letter in (letters if letters.isascii() else letters.translate(UNACCENTED))]
        total, (starts, words) = sum(codes), self._by_sum
        shortened = total - np.array([0, *set(codes)])[:, None]
        own, ordered = total & (_BUCKETS - 1), sorted(letters)
        found = [(word, 1) for word in words[starts[own] : starts[own + 1]] if sorted(word) == ordered]
        found += self._within(letters, (shortened + _ADDED).ravel())
        if len(letters) > 5 and all(
            distance > 1 or self._priors[word] < 3 or word == letters for word, distance in found
        ):
            found += self._within(letters, np.concatenate([total + _TWO_ADDED, (shortened - np.array(codes)).ravel()]))
        return found

    def _completes(self, key: str) -> int:
        """2 if these are a word's `strokes`, 1 if they only begin some, and otherwise 0."""
        keys = self._strokes
        following = keys[bisect_left(keys, key)]
        return following.startswith(key) + (following == key)

    def _within(self, letters: str, sums: np.ndarray) -> list[tuple[str, int]]:
        (starts, words), buckets = self._by_sum, sums & (_BUCKETS - 1)
        firsts, stops = starts[buckets], starts[buckets + 1]
        filled = firsts != stops
        ranges = zip(firsts[filled].tolist(), stops[filled].tolist(), strict=True)
        found = [word for first, stop in ranges for word in words[first:stop]]
        close = process.extract(letters, found, scorer=OSA.distance, score_cutoff=1 + (len(letters) > 4), limit=None)
        return [(word, distance) for word, distance, _ in close]

    @cached_property
    def familiar_strokes(self) -> frozenset[str]:
        return frozenset(strokes("\n".join(self._familiar)).split("\n"))

    @cached_property
    def _outlines(self) -> dict[str, str]:
        return _grouped(outline("\n".join(self._words)).split("\n"), self._words)

    @cached_property
    def _skeletons(self) -> dict[str, str]:
        """A word is also filed as it sounds once its vowels are gone."""
        words = "\n".join(self._familiar)
        keys = zip(skeleton(words).split("\n"), skeleton(words.translate(NO_VOWELS)).split("\n"), strict=True)
        filed = [(key, word) for pair, word in zip(keys, self._familiar, strict=True) for key in dict.fromkeys(pair)]
        return _grouped(*zip(*filed, strict=True))

    @cached_property
    def _strokes(self) -> list[str]:
        return [*sorted(strokes("\n".join(self._words)).split("\n")), "\U0010ffff" * 2]

    @cached_property
    def _by_start(self) -> dict[tuple[str, int], list[str]]:
        found = defaultdict(list)
        for word in self._words:
            found[word[0], len(word)].append(word)
        return dict(found)

    @cached_property
    def _by_sum(self) -> tuple[np.ndarray, list[str]]:
        points = np.frombuffer("".join(self._words).translate(UNACCENTED).encode(), dtype=np.uint8)
        offsets = np.cumsum([0, *map(len, self._words[:-1])])
        buckets = np.add.reduceat(_CODES[points - 97], offsets) & (_BUCKETS - 1)
        starts = np.zeros(_BUCKETS + 1, dtype=np.int32)
        np.add.at(starts, buckets + 1, 1)
        return np.cumsum(starts, out=starts), [self._words[row] for row in np.argsort(buckets, kind="stable").tolist()]


def _grouped(keys: Iterable[str], words: Iterable[str]) -> dict[str, str]:
    """One string for each key takes half the memory that a list would."""
    groups: dict[str, str] = {}
    for key, word in zip(keys, words, strict=True):
        groups[word if key == word else key] = f"{groups[key]} {word}" if key in groups else word
    return groups
