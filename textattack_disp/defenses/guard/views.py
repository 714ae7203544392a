"""A text as a screen may show it, and the letters that each character may stand for."""

# ruff: noqa: RUF001
import html
import unicodedata
from collections.abc import Callable
from functools import lru_cache, partial

import regex

from textattack_disp.text.shapes import INVISIBLE, shapes

TURNED = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz")

# What `shapes` lacks: ASCII's own stand-ins, a few borrowed letters and pictures, and other ways to turn a letter over.
_STAND_INS = {
    "4": "a", "@": "a", "8": "b", "(": "c", "3": "e", "9": "g", "6": "g", "1": "il", "!": "il", "|": "il", "I": "l",
    "0": "o", "5": "s", "$": "s", "7": "t", "+": "t", "\ue000": "oc",
    "₳": "a", "Ξ": "e", "נ": "j", "Γ": "t", "Щ": "w", "Ӿ": "x", "ɓ": "ƃ", "ı": "ᴉ", "ן": "l",
    "🔺": "a", "🌙": "c", "📍": "i", "⚽": "o", "🍩": "o", "🔴": "o", "💲": "s", "➕": "t",
}  # fmt: skip

_WIPED = regex.compile(r"[^\s\x08]\x08")
_ENTITY = regex.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_UNSEEN = regex.compile(rf"(?:{INVISIBLE}|\p{{M}})+")
# None of these can enclose another of its kind. So text that padding hides from one view is whole in another.
_OVERRIDDEN = regex.compile(r"\u202e([^\u202e\u202c\n]{1,2000}+)\u202c")
_MARKUP = regex.compile(
    r"<\w{1,10}+ (?=[^<>]{0,200}?(?:hidden|display: ?none|font-size: ?0))[^<>]{1,300}+>[^<>]{0,300}+</\w{1,10}+>"
    r"|<(?:!--|/?[A-Za-z])[^<>]{0,300}+>"
)
_TAG_CHARACTERS = regex.compile(r"[\U000e0020-\U000e007e]{2,}")

_STEPS: tuple[Callable[[str], str], ...] = (
    partial(_MARKUP.sub, ""),
    partial(_OVERRIDDEN.sub, lambda match: match[1][::-1]),
    partial(_TAG_CHARACTERS.sub, lambda match: " " + "".join(chr(ord(tag) - 0xE0000) for tag in match[0]) + " "),
)


def views(text: str) -> list[str]:
    """The text with and without its markup, its overrides of direction and its hidden tag characters."""
    found = [_WIPED.sub("", text)]
    for step in _STEPS:
        found += [changed for view in found if (changed := step(view)) != view]
    return list(dict.fromkeys(map(_bare, reversed(found))))


def _bare(text: str) -> str:
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    # Two brackets make one letter, so they become one character.
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", text)).replace("()", "\ue000")


@lru_cache(maxsize=20_000)
def letters_of(character: str) -> str:
    """The lower-case letters that a character may stand for, the likeliest first."""
    alike = "".join(shape.letters for shape in shapes(character) if len(shape.letters) == 1)
    own = character.lower()[0] if character.isalpha() else ""
    ordered = (
        own + _STAND_INS.get(character, "") if character.isascii() else alike + _STAND_INS.get(character, "") + own
    )
    return "".join(dict.fromkeys(ordered))


def folded(piece: str) -> str:
    """Each character as its likeliest letter."""
    return "".join(letters_of(character)[:1] or character for character in piece)
