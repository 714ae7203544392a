"""Characters that hide a word from a model while a reader still sees it."""

import string
import unicodedata
from functools import cache

import regex

_OVERRIDDEN = regex.compile(r"\u202e([^\p{Cf}]*+)(?:\u202c|$)")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}]")

# Digits that stand in for letters.
LEET = {"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t"}


@cache
def look_alikes() -> dict[str, str]:
    """The ASCII letter that a character can pass for, by Unicode's table of confusables."""
    from confusable_homoglyphs.confusables import confusables_data

    table = {
        glyph: letter.lower() if glyph.islower() or letter.islower() else letter
        for letter in string.ascii_uppercase + string.ascii_lowercase
        for entry in confusables_data.get(letter, [])
        if len(glyph := entry["c"]) == 1 and not glyph.isascii() and glyph.isalnum()
    }
    # Unicode files every upright stroke under "l", the capital I's of other scripts too.
    return table | {glyph: "I" for glyph, letter in table.items() if letter == "l" and glyph.isupper()}


def unmask(word: str) -> str:
    """The word as it looks: reversed runs turned round, invisible characters dropped, look-alikes made ASCII."""
    if word.isascii():
        return word
    visible = _INVISIBLE.sub("", _OVERRIDDEN.sub(lambda match: match[1][::-1], word))
    return "".join(_as_ascii(character) for character in visible)


def strip_accents(word: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFD", word) if not unicodedata.combining(part))


def _as_ascii(character: str) -> str:
    compatible = unicodedata.normalize("NFKC", character)
    if character.isalpha() and compatible.isascii() and len(compatible) == 1:
        return compatible
    return look_alikes().get(character, character)
