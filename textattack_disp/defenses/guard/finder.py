"""Finds every place where a text could be read as one of a list of words, pairs of words and numbers.

Whether a word is found hangs on its own characters alone, and so no text around it can hide it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from textattack_disp.defenses.guard.lexicon import LONGEST_WORD, Lexicon
from textattack_disp.defenses.guard.views import folded, letters_of
from textattack_disp.text.dictionary import dictionary_words

# A run of letters and digits, or one other character. A token, which white space ends, has one or more.
PIECE = re.compile(r"[^\W_]+|\S")
SIGNS = "£$€%"
NUMBERS = {digits: f"{digits} digits" for digits in (2, 3, 4, 5, 7, 10)}

# Marks in the place of letters, with what stands before and after them.
_MASKED = re.compile(r"(?<![^\W_])([^\W_]+)([*_#%?•]{1,3})(?=([^\W_]+))")
_CLITICS = frozenset({"s", "t", "d", "m", "re", "ve", "ll"})
# Turned over, a word of these letters is still in ASCII.
_TURN_TO_LETTERS = "bdlnopqsuxz"
# A match ends this many letters and digits after its start at the latest, which keeps the search linear.
_REACH = 2 * LONGEST_WORD
# How a word has been written so far. It is odd if it cannot be taken at face value, as "pen is" can.
_UNLIKELY, _ODD, _HAS_LETTER, _AFTER_SPACE = 1, 2, 4, 8


class Hit(NamedTuple):
    """A term that was found. `place` counts the letters of the dictionary words before it: no disguise adds any."""

    place: int
    term: int
    is_likely: bool


# A word, its start and end in the token, and whether the reading is likely. Offsets count letters and digits alone.
_Match = tuple[str, int, int, bool]
# A word that has begun: its node in the lexicon, its start, and how it has been written.
_Begun = tuple[int, int, int]


class _Token(NamedTuple):
    """What a token holds by itself. `digits` counts those at its start, and those at its end."""

    matches: tuple[_Match, ...]
    begun: tuple[_Begun, ...]
    length: int
    advance: int
    digits: tuple[int, int]


class Finder:
    """`terms` are lower-case words, two words with a space between, `SIGNS` and the names of `NUMBERS`."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.numbers = {term: number for number, term in enumerate(terms)}
        self._lexicon = Lexicon(dict.fromkeys(word for term in terms if term[0].isalpha() for word in term.split()))
        self._remembered = lru_cache(maxsize=30_000)(self._read), lru_cache(maxsize=100_000)(self._go_on)

    def find(self, view: str) -> list[Hit]:
        """The hits in one of a text's `views`, in the order of their places."""
        hits: set[Hit] = set()
        ending: dict[int, list[tuple[str, int, bool]]] = defaultdict(list)
        starting: dict[int, list[tuple[str, int, bool]]] = defaultdict(list)
        for place, word, start, end, is_likely in self._matches(view):
            if word in self.numbers:
                hits.add(Hit(place, self.numbers[word], is_likely))
            if start < end:
                ending[end].append((word, place, is_likely))
                starting[start].append((word, place, is_likely))
        for border in ending.keys() & starting.keys():
            for first, place, is_likely in ending[border]:
                for second, _, is_too in starting[border]:
                    if (term := self.numbers.get(f"{first} {second}")) is not None:
                        hits.add(Hit(place, term, is_likely and is_too))
        return sorted(hits)

    def _matches(self, view: str) -> Iterator[tuple[int, str, int, int, bool]]:
        """The matches within each token, and those of words and numbers that spaces split."""
        begun: set[tuple[int, int, int, int]] = set()
        place = position = digits = 0
        edges = self._lexicon.edges
        for token in view.split():
            read, go_on = self._remembered if len(token) < 2 * _REACH else (self._read, self._go_on)
            matches, opened, length, advance, (leading, trailing) = read(token)
            for word, start, end, is_likely in matches:
                yield place, word, position + start, position + end, is_likely
            if digits and leading:
                yield from ((place, name, 0, 0, False) for name in _numbers(digits + leading))
            going = {(node, position + start, how, place) for node, start, how in opened}
            first = letters_of(token[0]) if token[0].isalnum() else None
            for node, start, how, began_at in begun:
                if position - start <= _REACH and (first is None or not edges[node].keys().isdisjoint(first)):
                    ended, further = go_on(node, how, token)
                    for word, _, end, _ in ended:
                        yield began_at, word, start, position + end, False
                    for child, _, written in further:
                        going.add((child, start, written, began_at))
            digits = digits + trailing if trailing == length else trailing
            begun, place, position = going, place + advance, position + length

    def _read(self, token: str) -> _Token:
        pieces = PIECE.findall(token)
        matches, begun = self._spell(pieces, None)
        solid = [piece for piece in pieces if piece.isalnum()]
        matches += [(piece, 0, 0, True) for piece in pieces if piece in SIGNS]
        matches += [*self._misspelt(solid), *self._masked(token)]
        for piece in solid:
            matches += [(name, 0, 0, True) for name in _numbers(sum(map(str.isdigit, piece)))]
        letters = "".join(solid)
        runs = re.split(r"\D+", letters)
        matches += [(name, 0, 0, False) for name in _numbers(max(map(len, runs)))]
        is_word = len(solid) == 1 and _is_plain(letters) and letters.lower().strip(_TURN_TO_LETTERS)
        advance = len(letters) if is_word else 0
        return _Token(tuple(dict.fromkeys(matches)), tuple(begun), len(letters), advance, (len(runs[0]), len(runs[-1])))

    def _go_on(self, node: int, how: int, token: str) -> tuple[list[_Match], set[_Begun]]:
        return self._spell(PIECE.findall(token), (node, 0, how | _AFTER_SPACE | _UNLIKELY))

    def _spell(self, pieces: Sequence[str], earlier: _Begun | None) -> tuple[list[_Match], set[_Begun]]:
        """The words that whole pieces spell out, and those left unfinished: new ones, or else `earlier`."""
        edges, ends, walk = self._lexicon.edges, self._lexicon.ends, self._lexicon.walk
        matches: list[_Match] = []
        begun, position, last = {earlier} if earlier else set(), 0, ""
        is_alone = sum(map(str.isalnum, pieces)) == 1
        for before, piece in zip(["", *pieces], pieces, strict=False):
            is_plain, end = _is_plain(piece), position + len(piece) * piece.isalnum()
            own = _HAS_LETTER * (not piece.isdigit()) | _ODD * (not is_plain)
            if piece in _CLITICS and before in ("'", "\u2019"):
                own = _HAS_LETTER | _UNLIKELY
            going = set() if piece.isalnum() else set(begun)
            for node, start, how in begun if earlier else (*begun, (0, position, _AFTER_SPACE)):
                now = how & ~_AFTER_SPACE | own | _ODD * (not how & _AFTER_SPACE)
                for child in walk(node, piece, is_plain and is_alone, "" if how & _AFTER_SPACE else last):
                    going.add((child, start, now))
                    if child in ends and now & _HAS_LETTER and (now & _ODD or not node):
                        words = ends[child] if now & _ODD else [word for word in ends[child] if word == piece.lower()]
                        matches += [(word, start, end, not now & _UNLIKELY) for word in words]
            begun = {each for each in going if end - each[1] <= _REACH}
            position, last = end, piece[-1].lower() if piece.isalnum() else last
            if earlier and not begun:
                break
        return matches, {each for each in begun if edges[each[0]]}

    def _misspelt(self, solid: Sequence[str]) -> Iterator[_Match]:
        """Slips and run-together words in each piece that is not plain, and slips that marks break up."""
        tails: list[tuple[int, str]] = []
        position, length = 0, sum(map(len, solid))
        for piece in solid:
            end, letters = position + len(piece), folded(piece)
            words: Iterable[str] = ()
            if not _is_plain(piece) and not piece.isdigit():
                words = (word for spelling in {letters, piece.lower()} for word in self._lexicon.slips(spelling))
                for word, start in self._lexicon.inside(letters):
                    yield word, position + start, position + start + len(word), False
            yield from ((word, position, end, False) for word in sorted(words))
            tails = [(start, tail + letters) for start, tail in tails if end - start <= _REACH]
            for start, tail in tails:
                if tail not in dictionary_words():
                    found = self._lexicon.slips(tail) if end - start == length else self._lexicon.respelt(tail)
                    yield from ((word, start, end, False) for word in found)
            tails = [] if piece.isdigit() else [*tails, (position, letters)]
            position = end

    def _masked(self, token: str) -> Iterator[_Match]:
        position = read_to = 0
        for found in _MASKED.finditer(token):
            before, marks, after = found.groups()
            position, read_to = position + sum(map(str.isalnum, token[read_to : found.start()])), found.start()
            for word in self._lexicon.masked(before, len(marks), after):
                yield word, position, position + len(before + after), False


def _is_plain(piece: str) -> bool:
    """Whether a reader takes a piece at face value."""
    is_cased_as_usual = piece.islower() or piece.isupper() or piece.istitle()
    return is_cased_as_usual and piece.lower() in dictionary_words() and (len(piece) > 1 or piece in "aiAI")


def _numbers(digits: int) -> list[str]:
    return [name for least, name in NUMBERS.items() if digits >= least] if digits > 1 else []
