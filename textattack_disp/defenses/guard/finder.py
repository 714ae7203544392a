"""Finds every place where a text could be read as one of a list of words, pairs of words and numbers.

Whether a word is found hangs on its own characters alone, and so no text around it can hide it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from textattack_disp.defenses.guard.views import TURNED, folded, letters_of
from textattack_disp.text.dictionary import dictionary_words
from textattack_disp.text.tricks import TRICKS

# A run of letters and digits, or one other character.
PIECE = re.compile(r"[^\W_]+|\S")
SIGNS = "£$€%"
NUMBERS = {digits: f"{digits} digits" for digits in (2, 3, 4, 5, 7, 10)}
LONGEST_WORD = 30

# The respellings that may be more than one edit away.
_RESPELLINGS = ("shape", "inner-shuffle", "full-shuffle", "no-vowels", "truncation", "misspelling", "phonetic")
_SHORTEST_TO_SLIP = 4
_CLITICS = frozenset({"s", "t", "d", "m", "re", "ve", "ll"})
# Turned over, a word of these letters is still in ASCII.
_TURN_TO_LETTERS = "bdlnopqsuxz"
# How a match across pieces came about.
_UNLIKELY, _ODD, _HAS_LETTER, _AFTER_SPACE, _STAR = 1, 2, 4, 8, 16
_MOST_STARS = 2


class Hit(NamedTuple):
    """A term that was found. `place` counts the letters of the dictionary words before it: no disguise adds any."""

    place: int
    term: int
    is_likely: bool


class _Match(NamedTuple):
    """A word at `start:end`, counted in letters and digits alone."""

    word: str
    start: int
    end: int
    is_likely: bool


def is_plain(piece: str) -> bool:
    """Whether a reader takes a piece at face value."""
    is_cased_as_usual = piece.islower() or piece.isupper() or piece.istitle()
    return is_cased_as_usual and piece.lower() in dictionary_words() and (len(piece) > 1 or piece in "aiAI")


class Finder:
    """`terms` are lower-case words, two words with a space between, `SIGNS` and the names of `NUMBERS`."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.numbers = {term: number for number, term in enumerate(terms)}
        worded = (term for term in terms if term[0].isalpha())
        words = dict.fromkeys(word for term in worded for word in term.split())
        self._edges: list[dict[str, int]] = [{}]
        self._ends: dict[int, list[str]] = defaultdict(list)
        self._respelt: dict[str, set[str]] = defaultdict(set)
        self._shortened: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._add(word)
        self._read = lru_cache(maxsize=50_000)(self._read_piece)
        self._step = lru_cache(maxsize=100_000)(self._through)

    def find(self, view: str) -> list[Hit]:
        """The hits in one of a text's `views`, in the order of their places."""
        hits: list[Hit] = []
        ending: dict[int, list[tuple[str, int, bool]]] = defaultdict(list)
        starting: dict[int, list[tuple[str, int, bool]]] = defaultdict(list)
        for place, (word, start, end, is_likely) in self._matches(view):
            if word in self.numbers:
                hits.append(Hit(place, self.numbers[word], is_likely))
            if start < end:
                ending[end].append((word, place, is_likely))
                starting[start].append((word, place, is_likely))
        for border in ending.keys() & starting.keys():
            for first, place, is_likely in ending[border]:
                for second, _, is_too in starting[border]:
                    if (term := self.numbers.get(f"{first} {second}")) is not None:
                        hits.append(Hit(place, term, is_likely and is_too))
        return sorted(hits)

    def _add(self, word: str) -> None:
        for spelling in dict.fromkeys([word, word[::-1].translate(TURNED)]):
            node = 0
            for letter in spelling:
                node = self._edges[node].setdefault(letter, len(self._edges))
                if node == len(self._edges):
                    self._edges.append({})
            self._ends[node].append(word)
        for trick in _RESPELLINGS:
            for spelling in (*TRICKS[trick](word), *TRICKS[trick](word.capitalize())):
                self._respelt[spelling.lower()].add(word)
        for shorter in _with_one_less(word) if len(word) >= _SHORTEST_TO_SLIP else ():
            self._shortened[shorter].append(word)

    def _matches(self, view: str) -> Iterator[tuple[int, _Match]]:
        # Each word that has begun and may go on in the next piece: its node, place, start and flags.
        begun: set[tuple[int, int, int, int]] = set()
        place = position = last_end = 0
        for found in PIECE.finditer(view):
            piece, start = found[0], found.start()
            read, step = (self._read, self._step) if len(piece) < 100 else (self._read_piece, self._through)
            plain, length, advance, inside, opened = read(piece)
            is_spaced, last_end = start > last_end, found.end()
            how = _HAS_LETTER * (not piece.isdigit()) | _ODD * (not plain)
            if piece in _CLITICS and start and view[start - 1] in "'\u2019":
                how = _UNLIKELY | _HAS_LETTER
            going = set()
            for node, began_at, began, flags in begun:
                flags |= (_AFTER_SPACE | _UNLIKELY) * is_spaced
                if not length:
                    going.add((node, began_at, began, flags))
                # Dictionary words with spaces between are taken at face value: "pen is" stays two words.
                further = flags & ~_AFTER_SPACE | how | _ODD * (not flags & _AFTER_SPACE)
                if piece == "*" and not flags & _AFTER_SPACE and flags < _MOST_STARS * _STAR:
                    hidden = (further | _UNLIKELY) + _STAR
                    going.update((child, began_at, began, hidden) for child in self._edges[node].values())
                for child in step(node, piece, plain):
                    going.add((child, began_at, began, further))
                    if further & _ODD and further & _HAS_LETTER:
                        for word in self._ends.get(child, ()):
                            yield began_at, _Match(word, began, position + length, not further & _UNLIKELY)
            for word, first, stop, is_likely in inside:
                yield place, _Match(word, position + first, position + stop, is_likely)
            for node in opened:
                going.add((node, place, position, how))
            begun = going
            place, position = place + advance, position + length

    def _read_piece(self, piece: str) -> tuple[bool, int, int, tuple[_Match, ...], tuple[int, ...]]:
        """Whether it is plain, its length, what it adds to the place, its matches, and the words that it begins."""
        plain, length = is_plain(piece), len(piece) * piece.isalnum()
        opened = self._through(0, piece, plain)
        digits = sum(map(str.isdigit, piece))
        matches = [_Match(name, 0, 0, True) for least, name in NUMBERS.items() if digits >= least]
        matches += [_Match(piece, 0, 0, True)] * (piece in SIGNS)
        if digits < length:
            whole = [word for node in opened for word in self._ends.get(node, ())]
            matches += [_Match(word, 0, length, True) for word in whole]
            if not plain:
                letters = folded(piece)
                matches += [
                    _Match(word, 0, length, False) for word in self._slips(dict.fromkeys([letters, piece.lower()]))
                ]
                matches += self._joined(letters)
        advance = length if plain and piece.lower().strip(_TURN_TO_LETTERS) else 0
        return plain, length, advance, tuple(matches), tuple(node for node in opened if self._edges[node])

    def _through(self, node: int, piece: str, plain: bool) -> tuple[int, ...]:
        """Where a whole piece may lead. Unless it is plain, it may hold stand-ins and stretched letters."""
        nodes, last = {node}, ""
        for character in piece:
            letters = character.lower() if plain else letters_of(character)
            further = {child for at in nodes for letter in letters if (child := self._edges[at].get(letter))}
            nodes = further | nodes if character.lower() == last and not plain else further
            if not nodes:
                break
            last = character.lower()
        return tuple(nodes)

    def _slips(self, spellings: Iterable[str]) -> list[str]:
        """The words that are one edit away, after the first letter, or that have one of these as a respelling."""
        words: set[str] = set()
        for spelling in spellings:
            if len(spelling) <= 2 * LONGEST_WORD:
                near = {word for shorter in _with_one_less(spelling) for word in self._shortened.get(shorter, ())}
                words.update(word for word in near if word[0] == spelling[0] and OSA.distance(word, spelling) <= 1)
                words.update(self._respelt.get(spelling, ()))
        return sorted(words)

    def _joined(self, letters: str) -> Iterator[_Match]:
        """The words of three letters or more inside a run of letters."""
        for start in range(len(letters) - 2):
            node: int | None = 0
            for end, letter in enumerate(letters[start : start + LONGEST_WORD], start + 1):
                if (node := self._edges[node or 0].get(letter)) is None:
                    break
                if end - start > 2 and letters[start:end] in self._ends.get(node, ()):
                    yield _Match(letters[start:end], start, end, False)


def _with_one_less(word: str) -> set[str]:
    """The word, and the word without each letter but its first."""
    return {word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))}
