"""What single characters, and groups that draw one letter, may stand for."""

import re
import unicodedata
from enum import IntEnum, auto
from functools import lru_cache

from textattack_disp.text.shapes import shapes


class Trick(IntEnum):
    """How a character came to be written. The scorer counts these, and has fitted what each is worth."""

    INVISIBLE = 0
    STYLED = auto()
    REGIONAL = auto()
    OVERLAY = auto()
    MARKUP = auto()
    REORDERED = auto()
    SMUGGLED = auto()
    TURNED = auto()
    ALIKE = auto()
    SOUNDED = auto()
    DIGIT = auto()
    SYMBOL = auto()
    DRAWN = auto()
    STAR = auto()
    MASK = auto()
    # People also write those from here on by accident, or for good reasons.
    EMPHASIS = auto()
    BRACKETED = auto()
    INVISIBLE_EDGE = auto()
    ACCENT = auto()
    MISREAD = auto()
    UNUSUAL = auto()
    DROPPED = auto()
    DOT = auto()
    HYPHEN = auto()
    UNDERSCORE = auto()
    APOSTROPHE = auto()
    SLASH = auto()
    PUNCTUATION = auto()
    OTHER_MARK = auto()
    EMOJI = auto()
    SPACE = auto()


Tricks = tuple[Trick, ...]
# Stands in a folded word for a letter that is hidden.
HIDDEN = "*"

# The usual letters, and after the space the unusual ones. "i" covers "l", since the index files the two together.
_SYMBOLS = {
    "0": "o u", "1": "i ", "2": " zr", "3": "e ", "4": "a h", "5": "s ", "6": "gb ", "7": "t l", "8": "b ",
    "9": "g qp", "@": "a ou", "$": "s ", "!": "i ", "|": "l ", "+": "t ", "(": "c ", "<": " c", "[": " c",
    "{": " c", "#": " h", "^": " a", "%": " x",
}  # fmt: skip
_DRAWN = {
    "|<": "k", "|{": "k", "|-|": "h", "]-[": "h", "}{": "h", "/\\": "a", "/-\\": "a", "\\/": "v", "\\/\\/": "w",
    "|\\|": "n", "/\\/": "n", "|\\/|": "m", "/\\/\\": "m", "()": "o", "[]": "o", "|)": "d", "|_|": "u", "(_)": "u",
    "|_": "l", "><": "x", "|3": "b", "|2": "r", "|=": "f", "|>": "p", "`/": "y", "_|": "j",
}  # fmt: skip
DRAWN = re.compile("|".join(map(re.escape, sorted(_DRAWN, key=len, reverse=True))))
# Letters that the eye or a scanner takes for another, and digits that are read aloud.
MISREAD = {"rn": "m", "vv": "w", "cl": "d", "li": "h", "nn": "m", "8": "ate", "4": "for", "2": "to"}
_MARKS = {
    ".": Trick.DOT, "-": Trick.HYPHEN, "_": Trick.UNDERSCORE, **dict.fromkeys("'\u2019\u2018`\u00b4", Trick.APOSTROPHE),
    **dict.fromkeys("/\\&=", Trick.SLASH), **dict.fromkeys(",;:!?\"()[]<>\u2026\u2014\u2013", Trick.PUNCTUATION),
}  # fmt: skip
_UPRIGHT = str.maketrans(
    "ɐqɔpǝəɟƃɓɥᴉıɾʞןꞁɯudbɹʇnʌʍʎ∀ꓭᗺƆꓷᗡƎℲ⅁פſꓘ˥⅂WԀꓤᴚ⊥┴ꓕ∩ΛM⅄˙¡¿",  # noqa: RUF001
    "abcdeefgghiijkllmnpqrtuvwyABBCDDEFGGJKLLMPRRTTTUVWY.!?",
)
TURNED = re.compile("[ɐɔǝɟƃɥᴉɾʞɯɹʇʌʍʎ∀ƎℲ⅄]")
TURNABLE = re.compile(rf"[\W\d_losxzHINOSXZ{''.join(map(chr, _UPRIGHT))}]+")


def is_deliberate(tricks: Tricks) -> bool:
    """Whether nobody writes a word so by accident."""
    return len(tricks) > 1 or min(tricks, default=Trick.SPACE) < Trick.EMPHASIS


@lru_cache(maxsize=20_000)
def letters_for(character: str) -> tuple[tuple[str, Tricks], ...]:
    """The letters that a character other than a to z may stand for, the likeliest first."""
    if (plain := unicodedata.normalize("NFKC", character)) in _SYMBOLS:
        usual, unusual = _SYMBOLS[plain].split(" ")
        trick = Trick.DIGIT if plain.isdigit() else Trick.SYMBOL
        return tuple((each, (trick,) if each in usual else (trick, Trick.UNUSUAL)) for each in usual + unusual)
    kinds = {"styled": Trick.STYLED, "accented": Trick.ACCENT, "alike": Trick.ALIKE, "sounded": Trick.SOUNDED}
    # A letter is borrowed for its shape more often than for its sound.
    found = sorted(shapes(character), key=lambda shape: shape.kind == "sounded")
    return tuple((letters, (kinds[kind],)) for letters, kind in found)


def as_separator(character: str) -> Trick:
    """The trick of putting this character between two letters."""
    if character.isspace():
        return Trick.SPACE
    if character.isalnum():
        return Trick.DROPPED
    return _MARKS.get(character, Trick.OTHER_MARK if character < "\u2100" else Trick.EMOJI)


def undrawn(written: str) -> str:
    """With a letter for each group of signs that draws one."""
    return DRAWN.sub(lambda match: _DRAWN[match[0]], written)


def upright(written: str) -> str:
    """Each character turned over, in the same order."""
    return written.translate(_UPRIGHT)
