"""Cutting a text into tokens, passing over its plain words, and finding the runs of tokens that may belong together."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from textattack_disp.defenses.mend import glyphs
from textattack_disp.defenses.mend.candidates import CLITIC, MIXED_CASE, split
from textattack_disp.defenses.mend.english import BOUNDARY, english
from textattack_disp.defenses.mend.folding import folds
from textattack_disp.defenses.mend.index import strokes
from textattack_disp.defenses.mend.lexicon import NEGATED, Lexicon
from textattack_disp.defenses.mend.undressing import OVERRIDDEN, UNSEEN, undressed

# A very long token is cut at its marks, so that joining a text up does not put it out of reach.
_TOKEN = re.compile(r"\S{1,400}(?!\S)|\S{100,400}[,./_-]|\S+")
_TOKEN_WITH_SPACES = regex.compile(rf"(?:{OVERRIDDEN}|(?<=[^\s<]){UNSEEN}(?=\S)|\S){{1,20000}}+")
_PUNCTUATION = ".,!?;:\"'()[]\u201c\u201d\u2018\u2019\u2026\u00bf\u00ab\u00bb-"
_HYPHEN = re.compile(r"(?<=\w)(?:--?|/)(?=\w)")
_NUMBER = re.compile(r"[$\u00a3\u20ac]?[\d.,:/%-]*")
_ADDRESS = re.compile(r"\w\w://|\bwww\.|\w\w\.(?:com|org|net|gov|edu)\b|\w@[\w.-]{2,60}\.[a-z]{2}\b|\w\w\.[a-z]{2}/\w")
_CODE = re.compile(r"\w[(\[]\S|\w_\w|[={}]|\w\.\w\w+[.(]|^--?[a-z]|^[~.]?/\w|\\|\);|&&|::")
_MOST_PIECES, _MOST_TURNED, _WIDEST_GAP = 60, 200, 6
# The key of a token that is no part of any word.
_NO_PIECE = "??"
# A name that is this well known outweighs any slip.
_FAMOUS = 3.2


class Traits(NamedTuple):
    """What a token says of the text around it."""

    foreign: float
    native: bool
    unknown: bool
    informal: bool
    capitalised: bool
    shouted: bool
    numeric: bool
    code: bool
    lone: bool
    other_script: bool


class Token(NamedTuple):
    """`key` is its part in a word that was split; `head` and `tail` are those before and after its hyphens.

    `first` and `last` are the words that its neighbours see.
    """

    is_plain: bool
    key: str
    head: str
    tail: str
    first: str
    last: str
    traits: Traits


def token_places(text: str) -> list[tuple[int, int]]:
    """Tokens end at white space, but for that in a comment inside a word or in a stretch that is stored backwards."""
    places = plain_places(text)
    if "\u202e" not in text and "<" not in text:
        return places
    wide = [
        match.span() for match in _TOKEN_WITH_SPACES.finditer(text) if " " in match[0] and undressed(match[0])[0][1]
    ]
    covered = bytearray(len(text))
    for start, end in wide:
        covered[start:end] = b"\1" * (end - start)
    return sorted(wide + [(start, end) for start, end in places if not (covered[start] or covered[end - 1])])


def plain_places(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _TOKEN.finditer(text)]


class Scanner:
    """Looks at tokens with one lexicon, and remembers the recent ones."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._remembered = lru_cache(maxsize=30_000)(self._describe)

    def tokens(self, text: str, places: Sequence[tuple[int, int]]) -> list[Token]:
        return [(self._remembered if end - start < 200 else self._describe)(text[start:end]) for start, end in places]

    def split_words(self, tokens: Sequence[Token], places: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """The first and last token of each run whose letters make a word. Nothing outside a run bears on it."""
        completes, familiar, count = self._lexicon.index.completes, self._lexicon.index.familiar_strokes, len(tokens)
        for first, (token, second) in enumerate(pairwise(tokens)):
            # Two whole words are passed over, unless they make a familiar one.
            joined, is_prose = token.key + second.key, token.is_plain and second.is_plain
            if is_prose and len(token.key) > 1 < len(second.key) and len(joined) > 4 and joined not in familiar:
                continue
            for key in (token.key,) if token.key == token.tail else (token.key, token.tail):
                for last in range(first + 1, min(count, first + _MOST_PIECES) if key else 0):
                    piece = tokens[last]
                    if places[last][0] - places[last - 1][1] > _WIDEST_GAP:
                        break
                    state = completes(key + piece.key)
                    if piece.key and (state == 2 or (piece.head != piece.key and completes(key + piece.head) == 2)):
                        yield first, last
                    if not state:
                        break
                    key += piece.key

    def stretches(
        self, text: str, tokens: Sequence[Token], places: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[int, int]]:
        """The first and last token of each longest run that is evenly spaced letters, or is upside down."""
        lone = [number for number, token in enumerate(tokens) if token.traits.lone]
        gaps = [(one, places[other][0] - places[one][1]) for one, other in pairwise(lone) if other == one + 1]
        for _, group in groupby(enumerate(gaps), lambda each: (each[1][0] - each[0], each[1][1])):
            run = [number for _, (number, _) in group]
            if len(run) > 1:
                yield run[0], run[-1] + 1
        if glyphs.TURNED.search(text):
            written = [text[start:end] for start, end in places]
            turnable = [bool(glyphs.TURNABLE.fullmatch(token)) for token in written]
            for is_turnable, numbers in groupby(range(len(tokens)), turnable.__getitem__):
                turned = [number for number in numbers if is_turnable and self._looks_turned(written[number])]
                runs = [turned[at : at + _MOST_TURNED] for at in range(0, len(turned), _MOST_TURNED)]
                yield from ((run[0], run[-1]) for run in runs)

    def _looks_turned(self, written: str) -> bool:
        zipf, core = self._lexicon.zipf, split(written)[1]
        return not core.isascii() or zipf.get(glyphs.upright(core[::-1]), 0) > zipf.get(core, 0) + 1

    def _describe(self, written: str) -> Token:
        lexicon = self._lexicon
        word = written.strip(_PUNCTUATION)
        whole = word.casefold().replace("\u2019", "'")
        key = whole if whole.isalpha() else CLITIC.sub("", whole)
        zipf, foreign = lexicon.zipf.get(key, 0), lexicon.foreign_zipf(key)
        if key in lexicon.plain or (whole.endswith("'t") and whole[:-2] in NEGATED):
            # A bracket or an exclamation mark may be the word's first letter.
            opened = {"(": "c", "!": "i"}.get(written[0], " ") + key
            is_plain = not (MIXED_CASE.search(word) or (opened in lexicon.words and ")" not in written))
        elif word.isalpha():
            is_plain = word.isascii() and word.istitle() and len(key) > 3 and zipf > _FAMOUS
        else:
            is_plain = bool(_NUMBER.fullmatch(key)) or (bool(_ADDRESS.search(key[:2000])) and max(key) < "\U000e0000")
        piece = key if key.isalpha() and key.isascii() else self._piece(word or written)
        if CLITIC.fullmatch(written):
            is_plain, piece = True, _NO_PIECE
        # A word that was split may be one half of a compound.
        halves = [self._piece(half) for half in _HYPHEN.split(word, maxsplit=9)] if _HYPHEN.search(word) else [piece]
        is_shorthand = key in english().informal or (len(key) < 4 and key.isalpha() and key not in lexicon.words)
        traits = Traits(
            foreign=max(0.0, min(2.0, foreign - zipf)),
            native=zipf > 4 and zipf >= foreign - 0.5,
            unknown=key.isalpha() and key not in lexicon.plain,
            informal=is_shorthand and lexicon.english is not None,
            capitalised=word[:1].isupper() and len(word) > 1,
            shouted=word.isupper() and len(word) > 1,
            numeric=not key.isalpha() and any(map(str.isdigit, key)),
            code=not word.isalpha() and bool(_CODE.search(written[:200])),
            lone=(len(piece) == 1 and len(word) < 4) or written in ("'", "\u2019"),
            other_script=word.isalpha() and min(word) > "\u036f",
        )
        first, last = (BOUNDARY if mark in ".,!?;:" else whole for mark in (written[0], written[-1]))
        return Token(is_plain, strokes(piece), strokes(halves[0]), strokes(halves[-1]), first, last, traits)

    def _piece(self, written: str) -> str:
        if len(written) > 24:
            return _NO_PIECE
        return next(folds(CLITIC.sub("", undressed(written)[0][0]), self._lexicon))[0]
