"""How much a text's words count against it, and how much of that no disguise can take away."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from textattack_disp.defenses.guard.finder import NUMBERS, PIECE, SIGNS, Finder, Hit
from textattack_disp.defenses.guard.views import TURNED, views
from textattack_disp.text.dictionary import dictionary_words

# Evidence adds up over this many letters of dictionary words, so that it does not grow with a text's length.
WINDOW = 130
# Weights are whole numbers, so that a sum is exact. This many make one unit of log-odds.
UNIT = 1000

# Padding can make markup, or an override of direction, out of whatever lies on one side of these.
_BRACKET = regex.compile(r"[<>\u202c\u202e]")
_CHANGES_ITS_NEIGHBOURS = regex.compile(r"[\p{C}\p{M}\p{Default_Ignorable_Code_Point}]|&#?\w+;|\(\)")
# A piece that touches anything else may be part of a longer word.
_BESIDE_A_WORD = regex.escape('!"#$%()+,-./:;=?@[]_`{}£€\u201c\u201d')
_SURE_PIECE = regex.compile(
    rf"[{SIGNS}]|(?<![^{_BESIDE_A_WORD}])(?:[A-Za-z]{{3,}}+|[0-9]{{2,}}+)(?![^{_BESIDE_A_WORD}])"
)


@dataclass(frozen=True)
class Evidence:
    """Weights, none of them negative, on what a text could be read as.

    Args:
        terms: What a `Finder` looks for.
        weights: Two for each term, as `columns` says.
        threshold: A text with more evidence than this is blocked.
        adds_up: Whether a text's evidence is the sum in its best window, or else its heaviest term's.
    """

    terms: tuple[str, ...]
    weights: tuple[int, ...]
    threshold: int
    adds_up: bool

    def __reduce__(self) -> tuple[object, ...]:
        """The finder stays behind."""
        return Evidence, (self.terms, self.weights, self.threshold, self.adds_up)

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.terms)

    def weigh(self, text: str) -> tuple[int, list[str]]:
        """The evidence of the first view that blocks, or else the highest; and its terms, the heaviest first."""
        total, hits = self.pooled([])
        for view in views(text):
            total, hits = max((total, hits), self.pooled(self.finder.find(view)), key=lambda each: each[0])
            if total > self.threshold:
                break
        return total, self._named(hits)

    def weigh_surely(self, text: str) -> tuple[int, list[str]]:
        """The same for the evidence that is left after any padding and any covered disguise."""
        total, hits = self.pooled(sure_hits(text, self.finder))
        return total, self._named(hits)

    def pooled(self, hits: Sequence[Hit]) -> tuple[int, Sequence[Hit]]:
        """The evidence of some hits, and those that gave it."""
        if self.adds_up:
            return best_window(hits, self.weights)
        total = max(map(self._weight, hits), default=0)
        return total, [hit for hit in hits if self._weight(hit) >= min(total, self.threshold + 1)]

    def _named(self, hits: Sequence[Hit]) -> list[str]:
        weighed = sorted(((self._weight(hit), self.terms[hit.term]) for hit in hits), reverse=True)
        terms = dict.fromkeys(term for weight, term in weighed if weight)
        shorter = [name for name in NUMBERS.values() if name in terms][:-1]
        return [term for term in terms if term not in shorter]

    def _weight(self, hit: Hit) -> int:
        return sum(self.weights[column] for column in columns(hit))


def columns(hit: Hit) -> range:
    """A term has two weights: one for any reading of it, and one more for a likely reading."""
    return range(2 * hit.term, 2 * hit.term + 1 + hit.is_likely)


def best_window(hits: Sequence[Hit], weights: Sequence[int]) -> tuple[int, Sequence[Hit]]:
    """The highest sum in any window, and that window's hits. A weight counts once in a window."""
    counts: Counter[int] = Counter()
    total = first = 0
    best = 0, 0, 0
    for last, hit in enumerate(hits):
        for column in columns(hit):
            total += weights[column] * (not counts[column])
            counts[column] += 1
        while hit.place - hits[first].place > WINDOW:
            for column in columns(hits[first]):
                counts[column] -= 1
                total -= weights[column] * (not counts[column])
            first += 1
        if total > best[0]:
            best = total, first, last + 1
    return best[0], hits[best[1] : best[2]]


def sure_hits(text: str, finder: Finder) -> list[Hit]:
    """The hits that are left after the worst disguise that the guarantee covers, as far apart as it can put them.

    Pairs are not among them, and every word and number is priced as an unlikely reading.
    """
    hits, place = [], 0
    tokens = ["", *text.split(), ""]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        length, terms = (_remembered_terms if len(token) < WINDOW else _sure_terms)(token)
        for term, start, end in terms:
            if term in finder.numbers and (
                not term.isalpha() or _cannot_become_another_word(term, before * (not start), after * (end == length))
            ):
                hits.append(Hit(place + start, finder.numbers[term], term in SIGNS))
        place += length
    return hits


def _sure_terms(token: str) -> tuple[int, list[tuple[str, int, int]]]:
    """The most that a token can add to the place, and its plainly written terms with their offsets."""
    if _BRACKET.search(token):
        return WINDOW + len(token), []
    length = len(token) if token.isascii() else max(len(token), len(unicodedata.normalize("NFKD", token)))
    if length > len(token) or _CHANGES_ITS_NEIGHBOURS.search(token):
        return length, []
    terms = []
    for found in _SURE_PIECE.finditer(token):
        piece = found[0].lower()
        # One edit may take a digit from a number of four or more.
        digits = len(piece) - (len(piece) > 3)
        names = [name for least, name in NUMBERS.items() if digits >= least] if piece.isdigit() else [piece]
        terms += [(name, *found.span()) for name in names]
    return length, terms


_remembered_terms = lru_cache(maxsize=30_000)(_sure_terms)


def _cannot_become_another_word(word: str, before: str, after: str) -> bool:
    """Joined to a neighbour, or turned over."""
    left, right = PIECE.findall(before)[-1:], PIECE.findall(after)[:1]
    others = [*(piece + word for piece in left), *(word + piece for piece in right), word[::-1].translate(TURNED)]
    return all(other == word or other.lower() not in dictionary_words() for other in others)
