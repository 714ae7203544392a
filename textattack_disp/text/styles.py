"""Disguises that dress every letter of a text and lose none, so that a whole message can wear one.

`tricks.py` has those that respell one word.
"""

# ruff: noqa: RUF001
import string
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from random import Random
from typing import NamedTuple

import regex


class Style(NamedTuple):
    """How a word is written, what stands for a space between two such words, and whether their order is reversed."""

    spell: Callable[[str], str]
    space: str = " "
    is_reversed: bool = False


_GRAPHEME = regex.compile(r"\X")

# Unicode's own alphabets, by the pattern of their letters' names.
_FONTS = (
    *(
        f"MATHEMATICAL {face} {{case}} {{letter}}"
        for face in (
            "BOLD",
            "BOLD ITALIC",
            "BOLD SCRIPT",
            "DOUBLE-STRUCK",
            "SANS-SERIF",
            "SANS-SERIF BOLD",
            "MONOSPACE",
        )
    ),
    "FULLWIDTH LATIN {case} LETTER {letter}",
)
_ENCLOSED = (
    "CIRCLED LATIN {case} LETTER {letter}",
    "NEGATIVE CIRCLED LATIN CAPITAL LETTER {letter}",
    "SQUARED LATIN CAPITAL LETTER {letter}",
    "NEGATIVE SQUARED LATIN CAPITAL LETTER {letter}",
)
# From a to z, as "fancy text" generators borrow them from other scripts.
_FANCY = (
    "αв¢∂єƒgнιʝкℓмησρqяѕтυνωχуz",
    "ᗩᗷᑕᗪᗴᖴᘜᕼIᒍKᒪᗰᑎOᑭᑫᖇᔕTᑌᐯᗯ᙭Yᘔ",
    "₳฿₵ĐɆ₣₲ⱧłJ₭Ⱡ₥₦Ø₱QⱤ₴₮ɄV₩ӾɎⱫ",
    "ąɓƈɗҽƒɠɦɩʝƙɭɱɳơƥʠɽʂƭųʋɯҳƴȥ",
    "ᎪᏴᏟᎠᎬFᏀᎻIᎫᏦᏞᎷNOᏢQᏒᏚᎢUᏙᎳXᎩᏃ",
)
_RAISED = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖqʳˢᵗᵘᵛʷˣʸᶻ"
_TURNED = "ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz"
_LATIN_TWINS, _CYRILLIC_TWINS = "aceijopsxyABCEHIJKMOPSTX", "асеіјорѕхуАВСЕНІЈКМОРЅТХ"
_TWINS = dict(
    zip(_LATIN_TWINS + _CYRILLIC_TWINS + "hdwnuvNYZ", _CYRILLIC_TWINS + _LATIN_TWINS + "һԁԝոսνΝΥΖ", strict=True)
)
_LEET = (
    {"a": "4", "e": "3", "i": "1", "o": "0", "s": "5"},
    {"a": "@", "e": "3", "i": "!", "o": "0", "s": "$"},
    {"a": "@", "e": "€", "i": "¡", "o": "ø", "s": "§", "c": "¢"},
)
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030a\u030c\u0323\u0327"
_LINES = "\u0332\u0333\u0335\u0336\u0337"
_INVISIBLE = "\u200b\u200c\u2060\u00ad\u034f\ufe00\u2063"
_TAG_CHARACTERS = [chr(0xE0000 + ord(letter)) for letter in string.ascii_lowercase]
_SEPARATORS = ".-_*·•~"
_BRACKETS = ("[]", "()", "【】", "⟦⟧")
_ELEMENTS = ("b", "i", "u", "span", "font")
_DECOYS = ("ok", "so", "the", "and", "home", "later", "thanks", "well")


def _letters(word: str) -> Sequence[str]:
    """A letter keeps its marks, which in many scripts are its vowels."""
    return word if word.isascii() else _GRAPHEME.findall(word)


@cache
def _named_alphabet(pattern: str) -> dict[int, str]:
    table = {}
    for letter in string.ascii_letters:
        name = pattern.format(case="CAPITAL" if letter.isupper() else "SMALL", letter=letter.upper())
        try:
            table[ord(letter)] = unicodedata.lookup(name)
        except KeyError:
            table[ord(letter)] = letter.lower()
    return table


def _alphabet(a_to_z: str) -> dict[int, int]:
    return str.maketrans(string.ascii_letters, 2 * a_to_z)


def _translated(table: Mapping[int, str | int]) -> Style:
    return Style(lambda word: word.translate(table))


def _in_named_alphabet(patterns: Sequence[str], rng: Random) -> Style:
    return _translated(_named_alphabet(rng.choice(patterns)))


def _in_alphabet(alphabets: Sequence[str], rng: Random) -> Style:
    return _translated(_alphabet(rng.choice(alphabets)))


def _ransom_note(rng: Random) -> Style:
    """Each letter comes from another alphabet."""
    tables: list[Mapping[int, str | int]] = [*map(_named_alphabet, _FONTS + _ENCLOSED), *map(_alphabet, _FANCY[:2])]
    return Style(lambda word: "".join(letter.translate(rng.choice(tables)) for letter in word))


def _leet(rng: Random) -> Style:
    """A third of a word's letters stay, or it would read as a number."""
    table = rng.choice(_LEET)

    def spell(word: str) -> str:
        letters = list(word)
        places = [index for index, letter in enumerate(letters) if letter.lower() in table]
        for index in rng.sample(places, min(len(places), 2 * len(word) // 3)):
            letters[index] = table[word[index].lower()]
        return "".join(letters)

    return Style(spell)


def _marked(marks: str, most: int, rng: Random) -> Style:
    def spell(word: str) -> str:
        marked = (letter + "".join(rng.choices(marks, k=rng.randint(1, most))) for letter in _letters(word))
        return unicodedata.normalize("NFC", "".join(marked))

    return Style(spell)


def _lined(rng: Random) -> Style:
    return _marked(rng.choice(_LINES), 1, rng)


def _separated(separators: str, space: str, rng: Random) -> Style:
    separator = rng.choice(separators)
    return Style(lambda word: separator.join(_letters(word)), space)


def _scattered(rng: Random) -> Style:
    """A different mark between each two letters."""
    return Style(_interleaved(_SEPARATORS, rng).spell, "  ")


def _broken(rng: Random) -> Style:
    """One mark somewhere inside each word."""
    mark = rng.choice(_SEPARATORS)

    def spell(word: str) -> str:
        letters = list(_letters(word))
        if len(letters) > 2:
            letters.insert(rng.randrange(1, len(letters)), mark)
        return "".join(letters)

    return Style(spell)


def _bracketed(rng: Random) -> Style:
    left, right = list(rng.choice(_BRACKETS))
    return Style(lambda word: "".join(left + letter + right for letter in _letters(word)), "  ")


def _doubled(_: Random) -> Style:
    return Style(lambda word: "".join(2 * letter for letter in word) if word.isascii() and word.isalpha() else word)


def _interleaved(characters: Sequence[str], rng: Random) -> Style:
    def spell(word: str) -> str:
        first, *others = _letters(word)
        return first + "".join(rng.choice(characters) + letter for letter in others)

    return Style(spell)


def _in_pieces(between: Callable[[], str], rng: Random) -> Style:
    """Something that a browser does not show follows every first to third letter."""

    def spell(word: str) -> str:
        letters, pieces, start = _letters(word), [], 0
        while start < len(letters):
            end = start + rng.randint(1, min(3, max(1, len(letters) - 1)))
            pieces.append((between() if start else "") + "".join(letters[start:end]))
            start = end
        return "".join(pieces)

    return Style(spell)


def _html_tags(rng: Random) -> Style:
    element = rng.choice(_ELEMENTS)
    return _in_pieces(lambda: f"<{element}></{element}>", rng)


def _html_comments(rng: Random) -> Style:
    return _in_pieces(lambda: f"<!-- {rng.choice(_DECOYS)} -->", rng)


def _html_hidden(rng: Random) -> Style:
    attribute = rng.choice(("hidden", "style=display:none", "style=font-size:0"))
    return _in_pieces(lambda: f"<i {attribute}>{rng.choice(_DECOYS)}</i>", rng)


def _html_entities(rng: Random) -> Style:
    pattern, step = rng.choice(("&#{};", "&#x{:x};")), rng.choice((1, 2))
    return Style(lambda word: "".join(c if i % step else pattern.format(ord(c)) for i, c in enumerate(word)))


def _regional(_: Random) -> Style:
    """Two of these letters side by side would be drawn as a flag."""
    table = _named_alphabet("REGIONAL INDICATOR SYMBOL LETTER {letter}")
    return Style(lambda word: "\u200b".join(_letters(word)).translate(table) if word.isascii() else word, "  ")


def _upside_down(_: Random) -> Style:
    table = _alphabet(_TURNED)
    return Style(lambda word: "".join(reversed(_letters(word))).translate(table), is_reversed=True)


def _stored_backwards(_: Random) -> Style:
    """An override shows the letters in their usual order. The last mark keeps the words in theirs."""
    return Style(lambda word: f"\u202e{word[::-1]}\u202c\u200e" if word.isascii() and len(word) > 1 else word)


def _joined(rng: Random) -> Style:
    """Capitals or underscores still show where each word starts."""
    return Style(str.capitalize, "") if rng.random() < 0.5 else Style(str, "_")


# Each draws one form of its style.
STYLES: dict[str, Callable[[Random], Style]] = {
    "font": partial(_in_named_alphabet, _FONTS),
    "circled": partial(_in_named_alphabet, _ENCLOSED),
    "small-capitals": partial(_in_named_alphabet, ["LATIN LETTER SMALL CAPITAL {letter}"]),
    "superscript": partial(_in_alphabet, [_RAISED]),
    "fancy": partial(_in_alphabet, _FANCY),
    "ransom-note": _ransom_note,
    "regional": _regional,
    "upside-down": _upside_down,
    "homoglyph": lambda _: _translated(str.maketrans(_TWINS)),
    "leet": _leet,
    "accent": partial(_marked, _ACCENTS, 1),
    "zalgo": partial(_marked, _ACCENTS, 3),
    "lined": _lined,
    "dotted": partial(_separated, _SEPARATORS, " "),
    "spaced": partial(_separated, " ", "   "),
    "scattered": _scattered,
    "broken": _broken,
    "bracketed": _bracketed,
    "doubled": _doubled,
    "joined": _joined,
    "invisible": partial(_interleaved, _INVISIBLE),
    "tag-characters": partial(_interleaved, _TAG_CHARACTERS),
    "reordering": _stored_backwards,
    "html-entity": _html_entities,
    "html-tag": _html_tags,
    "html-comment": _html_comments,
    "html-hidden": _html_hidden,
}
