"""Ways to disguise one word. They share no code with `mend`, or with the disguises that it is fitted on.

`mend`'s errors on `FAMILIES` were looked at, on train splits, while it was designed. Those on `HELD_OUT` were not, and
no test uses them.
"""

import string
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from random import Random

from textattack_disp.text.perturbations import delete_letter, insert_letter, swap_letters
from textattack_disp.text.words import Word, find_words, is_content_word

Disguise = Callable[[str, Random], str | None]

_VOWELS = "aeiou"
_DIGITS = {"a": "4", "e": "3", "i": "1", "o": "0", "s": "5", "t": "7", "l": "1", "b": "8", "g": "9"}
_SYMBOLS = {"a": "@", "s": "$", "i": "!", "l": "|", "t": "+", "e": "€", "c": "("}
_TWINS = dict(zip("aceijopsxy", "асеіјорѕху", strict=True))
_ACCENTS = {"a": "áàäâå", "e": "éèëê", "i": "íìïî", "o": "óòöôø", "u": "úùüû", "n": "ñ", "c": "ç", "s": "š", "y": "ý"}
_SMALL_CAPITALS = dict(zip("abcdefghijklmnoprstuvwyz", "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", strict=True))
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def _replacing(table: Mapping[str, str], share: float) -> Disguise:
    """Replaces one letter that the table has, and each of the others with the chance `share`."""

    def disguise(word: str, rng: Random) -> str | None:
        places = [place for place, letter in enumerate(word) if letter in table]
        if not places:
            return None
        chosen = {rng.choice(places), *(place for place in places if rng.random() < share)}
        return "".join(rng.choice(table[letter]) if place in chosen else letter for place, letter in enumerate(word))

    return disguise


def _inserting(marks: Sequence[str]) -> Disguise:
    def disguise(word: str, rng: Random) -> str:
        cut = rng.randrange(1, len(word))
        return word[:cut] + rng.choice(marks) + word[cut:]

    return disguise


def _between(marks: Sequence[str]) -> Disguise:
    return lambda word, rng: rng.choice(marks).join(word)


def _styled(*first_letters: int) -> Disguise:
    def disguise(word: str, rng: Random) -> str:
        first = rng.choice(first_letters)
        return "".join(chr(first + ord(letter) - 97) if "a" <= letter <= "z" else letter for letter in word)

    return disguise


def _both(first: Disguise, second: Disguise) -> Disguise:
    return lambda word, rng: (changed := first(word, rng)) and second(changed, rng)


def _starred(word: str, rng: Random) -> str | None:
    places = [place for place in range(1, len(word) - 1) if word[place] in _VOWELS]
    return word[: (place := rng.choice(places))] + "*" + word[place + 1 :] if places else None


def _stretched(word: str, rng: Random) -> str:
    place = rng.randrange(1, len(word))
    return word[:place] + word[place] * rng.randint(2, 6) + word[place:]


def _without_vowels(word: str, rng: Random) -> str | None:
    short = word[0] + "".join(letter for letter in word[1:] if letter not in _VOWELS)
    return short if len(short) >= 4 else None


def _shuffled(word: str, rng: Random) -> str:
    return word[0] + "".join(rng.sample(word[1:-1], len(word) - 2)) + word[-1]


def _mistyped(word: str, rng: Random) -> str | None:
    place = rng.randrange(1, len(word))
    keys = [
        row[at]
        for row in _KEYBOARD
        if word[place] in row
        for at in (row.index(word[place]) + step for step in (-1, 1))
        if 0 <= at < len(row)
    ]
    return word[:place] + rng.choice(keys) + word[place + 1 :] if keys else None


def _wrapped(word: str, rng: Random) -> str | None:
    return rng.choice([_replacing(_DIGITS, 0.3), _replacing(_TWINS, 0.3), _starred])(word, rng)


def _in_syllables(word: str, rng: Random) -> str | None:
    gap = rng.choice(" -.")
    return gap.join(word[start : start + 2] for start in range(0, len(word), 2)) if len(word) > 4 else None


def _confusable(word: str, rng: Random) -> str | None:
    return _replacing(_confusables(), 0.3)(word, rng)


@cache
def _confusables() -> dict[str, str]:
    from confusable_homoglyphs.confusables import confusables_data

    return {
        letter: "".join(
            entry["c"] for entry in confusables_data[letter] if len(entry["c"]) == 1 and entry["c"].isalpha()
        )
        for letter in string.ascii_lowercase
        if letter != "m"
    }


def _marked(word: str, rng: Random) -> str:
    marks = [chr(point) for point in range(0x300, 0x370) if unicodedata.combining(chr(point))]
    return "".join(letter + "".join(rng.sample(marks, rng.randint(1, 3))) for letter in word)


FAMILIES: dict[str, Disguise] = {
    "look-alike letters": _replacing(_TWINS, 0.5),
    "invisible characters": _inserting("\u200b\u200c\u200d\u2060\u00ad"),
    "styled letters": _styled(0x1D41A, 0x1D4EA, 0xFF41, 0x24D0, 0x1D552),
    "small capitals": _replacing(_SMALL_CAPITALS, 1),
    "accents": _replacing(_ACCENTS, 0.3),
    "digits for letters": _replacing(_DIGITS, 0.4),
    "symbols for letters": _replacing(_SYMBOLS, 0.3),
    "one separator": _inserting(".-_"),
    "dotted letters": _between(".-_*"),
    "emoji inside": _inserting(["😀", "🔥", "❤️", "👍🏽"]),
    "spaced letters": _between(" "),
    "starred vowel": _starred,
    "stretched letter": _stretched,
    "no vowels": _without_vowels,
    "shuffled inside": _shuffled,
    "neighbouring key": _mistyped,
    "split": _inserting(" "),
    "digits and a separator": _both(_replacing(_DIGITS, 0.3), _inserting(".-_")),
    "look-alikes, stretched": _both(_stretched, _replacing(_TWINS, 0.4)),
    "swap and symbols": _both(swap_letters, _replacing(_SYMBOLS, 0.2)),
}
HELD_OUT: dict[str, Disguise] = {
    "any confusable": _confusable,
    "piled marks": _marked,
    "any mark inside": _inserting(string.punctuation + "·•…¦"),
    "slashed letters": _between(["/", "|", "~", "+", " . ", "  "]),
    "in twos": _in_syllables,
    "every letter doubled": lambda word, rng: "".join(letter * 2 for letter in word),
    "two stars": lambda word, rng: word[:2] + "**" + word[4:] if len(word) > 5 else None,
    "spaced digits": _both(_replacing(_DIGITS, 0.3), _between(" ")),
    "accents, invisible, dotted": _both(_both(_replacing(_ACCENTS, 0.2), _inserting(".")), _inserting("\u200b")),
}
PAPER: dict[str, Disguise] = {"insertion": insert_letter, "deletion": delete_letter, "swap": swap_letters}
# These two change more than the word's own characters.
JOINED, WRAPPED = "joined", "wrapped as code, hashtag or handle"


def disguised(text: str, family: str, rng: Random, words: Sequence[Word] | None = None) -> tuple[str, str, Word] | None:
    """The text with one word disguised, the text that should be restored, and that word; None if no word will do.

    The paper's families take any content word. The others take one of four letters or more.
    """
    shortest = 3 if family in PAPER else 4
    choices = [word for word in words or find_words(text) if is_content_word(word.text) and len(word.text) >= shortest]
    for word in rng.sample(choices, len(choices)):
        head, tail = text[: word.start], text[word.end :]
        if family == JOINED:
            if tail[:1] == " " and tail[1:2].isalpha():
                return head + word.text + tail[1:], text, word
        elif family == WRAPPED:
            before, after = rng.choice([("`", "`"), ("#", ""), ("@", "")])
            if (changed := _wrapped(word.text, rng)) and head[-1:] in ("", " "):
                return head + before + changed + after + tail, head + before + word.text + after + tail, word
        elif (changed := (FAMILIES | HELD_OUT | PAPER)[family](word.text, rng)) and changed != word.text:
            return head + changed + tail, text, word
    return None
