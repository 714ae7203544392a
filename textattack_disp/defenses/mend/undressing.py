"""Taking off what leaves a word's letters beyond doubt: markup, characters that do not show, and fonts."""

import html
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import regex

from textattack_disp.defenses.mend.glyphs import Trick, Tricks
from textattack_disp.text.shapes import INVISIBLE, shapes

# What a browser does not show. It is short, so that nobody can have a message deleted from under the classifier.
_INLINE = r"(?:[abius]|em|strong|span|font|small|big|wbr|mark|ins|del|strike|tt)"
UNSEEN = (
    r"(?i:<!--[^<>]{0,24}-->"
    r"|<\w{1,6}\s[^<>]{0,40}?(?:hidden|display: ?none|font-size: ?0)[^<>]{0,20}>[^<>\s]{0,16}</\w{1,6}>"
    rf"|</?{_INLINE}(?:\s[^<>]{{0,60}}+)?/?>)"
)
OVERRIDDEN = r"\u202e([^\u202c\u202e\n]{1,2000}+)(?:\u202c\u200e?)?"
_INSIDE_A_WORD = regex.compile(rf"[^\W\d_]{UNSEEN}{{1,8}}+[^\W_]")
_IN_BRACKETS = regex.compile(r"[(\[{](\pL)[)\]}]")
_EACH_IN_BRACKETS = regex.compile(rf"(?<![\w)\]}}])(?:{_IN_BRACKETS.pattern}){{3}}")
_ENTITY = regex.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]{2,20});")
_INVISIBLE = regex.compile(INVISIBLE)
# Tag characters spell ASCII unseen. After a black flag they name a region.
_TAGS = regex.compile(r"(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0001\U000e0020-\U000e007f]{2,}+")
_LATIN = r"[!-~\u00c0-\u024f]"
_UNSHOWN = rf"(?:{INVISIBLE}|[\u2800])++"
_OVERLAY = r"[\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]++"
_NO_KEYCAP = r"(?![\d#*]\ufe0f?\u20e3)"
_FONTS = regex.compile(r"[\uff10-\uff19\U0001d7ce-\U0001d7ff]")

_Step = tuple[Trick, regex.Pattern[str], str | Callable[[regex.Match[str]], str]]
_BEFORE_FONTS: tuple[_Step, ...] = (
    (Trick.REORDERED, regex.compile(OVERRIDDEN), lambda match: match[1][::-1]),
    (Trick.REORDERED, regex.compile(r"[^\s\x08]\x08"), ""),
)
_AFTER_FONTS: tuple[_Step, ...] = (
    (Trick.INVISIBLE, regex.compile(rf"(?<={_LATIN}){_UNSHOWN}(?={_LATIN})"), ""),
    (Trick.OVERLAY, regex.compile(rf"(?:^|(?<= |{_NO_KEYCAP}{_LATIN})){_OVERLAY}"), ""),
    (Trick.INVISIBLE_EDGE, regex.compile(rf"^{_UNSHOWN}(?={_LATIN})|(?<={_NO_KEYCAP}{_LATIN}){_UNSHOWN}$"), ""),
)
# Pairs of marks that take in part of a word.
_PAIRED: tuple[_Step, ...] = (
    (
        Trick.EMPHASIS,
        regex.compile(r"(?<=\w)(\|\||\*\*|__|~~)([^\W_]++)\1|(\|\||\*\*|__|~~)([^\W_]++)\3(?=\w)"),
        r"\2\4",
    ),
    (
        Trick.BRACKETED,
        regex.compile(r"(?:(?<=[\w)\]}])|(?=...?[)\]}][\w(\[{]))(?:\((\pL\pL?)\)|\[(\pL\pL?)\]|\{(\pL\pL?)\})"),
        r"\1\2\3",
    ),
)
_MAY_BE_DRESSED = regex.compile(r"[^ -~]|[&<)\]}]|\|\||\*\*|__|~~")


def undressed(written: str) -> list[tuple[str, Tricks]]:
    """The characters that a reader takes in, and the tricks that hid them. Later entries also drop pairs of marks."""
    if not _MAY_BE_DRESSED.search(written):
        return [(written, ())]
    text, tricks = unicodedata.normalize("NFC", written), []
    if _INSIDE_A_WORD.search(text):
        text, count = regex.subn(UNSEEN, "", text)
        tricks += [Trick.MARKUP] * count
    if _EACH_IN_BRACKETS.search(text):
        text, count = _IN_BRACKETS.subn(r"\1", text)
        tricks += [Trick.MARKUP] * count
    if "&" in text and (decoded := _ENTITY.sub(_decoded, text)) != text:
        tricks += [Trick.MARKUP] * (text.count("&") - decoded.count("&"))
        text = decoded
    if not (text.isascii() and text.isprintable()):
        text = _applied(_BEFORE_FONTS, text, tricks)
        text, count = _TAGS.subn(_spelt_out, text)
        tricks += [Trick.SMUGGLED] * count
        plain = list(map(_unstyled, text))
        tricks += [trick for _, trick in plain if trick is not None]
        text = _applied(_AFTER_FONTS, "".join([letters for letters, _ in plain]), tricks)
    found = [(text, tuple(tricks))]
    if (bare := _applied(_PAIRED, text, tricks)) != text:
        found.append((bare, tuple(tricks)))
    return found


def _applied(steps: tuple[_Step, ...], text: str, tricks: list[Trick]) -> str:
    for trick, pattern, replacement in steps:
        if pattern.search(text):
            text, count = pattern.subn(replacement, text)
            tricks += [trick] * count
    return text


def _decoded(entity: regex.Match[str]) -> str:
    """Only what needs no entity: real markup has them for signs and for accents."""
    shown = html.unescape(entity[0])
    return shown if (shown.isascii() and shown.isalnum()) or _INVISIBLE.fullmatch(shown) else entity[0]


def _spelt_out(tags: regex.Match[str]) -> str:
    before, after = tags.string[tags.start() - 1 : tags.start()], tags.string[tags.end() : tags.end() + 1]
    hidden = "".join(chr(ord(tag) - 0xE0000) for tag in tags[0] if "\U000e0020" <= tag < "\U000e007f")
    if before.isalpha() and after.isalpha() and " " not in hidden:
        return ""
    return " " * bool(before.strip()) + hidden + " " * after.isalnum()


@lru_cache(maxsize=5000)
def _unstyled(character: str) -> tuple[str, Trick | None]:
    if _FONTS.match(character):
        return unicodedata.normalize("NFKC", character), Trick.STYLED
    letters, kind = (*shapes(character), ("", ""))[0]
    if kind != "styled" or _INVISIBLE.match(character):
        return character, None
    if "\U0001f1e6" <= character <= "\U0001f1ff":
        return letters, Trick.REGIONAL
    # Squared and negative letters have no small forms, so their case says nothing.
    is_capital = character.isupper() and not "\U0001f130" <= character <= "\U0001f189"
    return letters.upper() if is_capital else letters, Trick.STYLED
