"""The ways in which people disguise a word so that a filter misses it and a reader does not.

They include the families of Zéroe (Eger and Benz, 2020) and of Boucher et al. (2022).
"""

import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import regex

from textattack_disp.text.dictionary import dictionary_words

# Every spelling of a word that one trick gives.
Trick = Callable[[str], Iterable[str]]

_VOWELS = "aeiou"
# Past this a run of letters is no word, and its spellings would take quadratic time.
_LONGEST_WORD = 40
# A shorter word cannot lose or exchange a letter and still be recognised.
_SHORTEST_FOR_TYPOS = 4

_DIGITS = {"a": "4", "b": "8", "e": "3", "g": "9", "i": "1", "l": "1", "o": "0", "s": "5", "t": "7"}
_SYMBOLS = {"a": "@", "c": "(¢", "e": "€", "i": "!|", "l": "|", "s": "$", "t": "+"}
_HOMOGLYPHS = {
    "a": "\u0430\u0251", "c": "\u0441\u03f2", "d": "\u0501", "e": "\u0435", "g": "\u0261", "h": "\u04bb",
    "i": "\u0456\u0131", "j": "\u0458", "n": "\u0578", "o": "\u043e\u03bf", "p": "\u0440\u03c1", "q": "\u051b",
    "s": "\u0455", "u": "\u057d\u03c5", "v": "\u03bd", "w": "\u051d", "x": "\u0445", "y": "\u0443",
}  # fmt: skip
_ACCENTED = {
    "a": "áäå", "c": "ç", "d": "đ", "e": "éëę", "g": "ğ", "h": "ħ", "i": "íï", "l": "ł", "n": "ñ", "o": "óöø",
    "r": "ř", "s": "š", "t": "ŧ", "u": "úü", "y": "ý", "z": "ž",
}  # fmt: skip
_SHAPES = {"m": ["rn"], "w": ["vv"], "d": ["cl"], "l": ["I"]}
_PICTURES = {"a": "🔺", "c": "🌙", "i": "📍", "o": "⚽🍩🔴", "s": "💲", "t": "\u2795", "x": "❌"}
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUNDS = (
    "ph>f f(?!f)>ph ck>k c(?=[aoulr])>k c(?=[ei])>s qu>kw x>ks s$>z (?<=[aeiou])s(?=[aeiou])>z oo>u ee>ea ea>ee "
    "igh>y y$>ie y$>ee er$>a ing$>in tion>shun ous$>us ^wh>w ^kn>n ^wr>r ew>oo ai>ay le$>ul ove>uv ou(?=ld)>u"
)
_MISSPELLINGS = (
    r"ie>ei ei>ie ([b-z])\1>\1 (?<=[aeiou])([lmnprst])(?=[aeiou])>\1\1 ent(?=s?$)>ant ant(?=s?$)>ent ence>ance "
    r"ance>ence ible>able able>ible ful$>full ely$>ly ally$>ly ite>ate er(?=s?$)>or or(?=s?$)>er ous$>ious"
)


def disguises(word: str, trick: str) -> list[str]:
    """The readable spellings of a word under one trick. None of them is another word.

    Args:
        word: One word.
        trick: A key of `TRICKS` or `EVADER_TRICKS`.
    """
    if len(word) > _LONGEST_WORD:
        return []
    spellings = dict.fromkeys((TRICKS.get(trick) or EVADER_TRICKS[trick])(word))
    return [spelling for spelling in spellings if spelling != word and not reads_as_other_words(spelling, word)]


def reads_as_other_words(spelling: str, word: str) -> bool:
    """Whether a reader would take a spelling at face value: "god" for "good", or "not able" for "notable".

    Args:
        spelling: What was written.
        word: What was meant.
    """
    parts = spelling.lower().split()
    is_word = (part in dictionary_words() and (len(part) > 1 or part in "ai") for part in parts)
    return parts != [word.lower()] and all(is_word)


def _gaps(word: str) -> range:
    return range(1, len(word))


def _inner(word: str) -> range:
    return range(1, len(word) - 1) if len(word) >= _SHORTEST_FOR_TYPOS else range(0)


def _put(word: str, index: int, new: str) -> str:
    return word[:index] + (new.upper() if word[index].isupper() else new) + word[index + 1 :]


def _stand_ins(table: Mapping[str, Iterable[str]], word: str) -> Iterator[str]:
    """One letter is replaced, or each copy of it, so long as half of the word stays."""
    for index, letter in enumerate(word):
        for new in table.get(letter.lower(), ()):
            yield word[:index] + new + word[index + 1 :]
            if 2 * word.count(letter) <= len(word):
                yield word.replace(letter, new)


def _one_inside(marks: Iterable[str], word: str) -> Iterator[str]:
    return (word[:gap] + mark + word[gap:] for gap in _gaps(word) for mark in marks)


def _between_all(marks: Iterable[str], word: str) -> Iterator[str]:
    return (mark.join(word) for mark in marks if len(word) > 2 and word.isalpha())


def _restyled(names: Iterable[str], word: str) -> Iterator[str]:
    """The whole word, or one letter of it, in the alphabet whose Unicode names have this pattern."""
    for name in names:
        letters = [_styled(name, letter) for letter in word]
        yield "".join(letters)
        yield from (word[:index] + new + word[index + 1 :] for index, new in enumerate(letters))


def _styled(name: str, letter: str) -> str:
    try:
        return unicodedata.lookup(name.format(case="CAPITAL" if letter.isupper() else "SMALL", letter=letter.upper()))
    except KeyError:
        return letter


def _rewritten(rules: str, word: str) -> Iterator[str]:
    for rule in rules.split() if len(word) >= _SHORTEST_FOR_TYPOS else ():
        pattern, new = rule.split(">")
        yield regex.sub(pattern, new, word, count=1)


def _masked(marks: str, word: str) -> Iterator[str]:
    return (_put(word, index, mark) for index in _inner(word) if word[index].lower() in _VOWELS for mark in marks)


def _stuttered(word: str) -> Iterator[str]:
    """A consonant and the vowel after it come twice."""
    for index in _inner(word):
        if word[index].lower() in _VOWELS and word[index - 1].lower() not in _VOWELS:
            yield word[: index + 1] + word[index - 1 :]


def _stretched(word: str) -> Iterator[str]:
    for index, letter in enumerate(word):
        if letter.lower() in _VOWELS or (index == len(word) - 1 and letter.isalpha()):
            yield from (word[:index] + letter * extra + word[index:] for extra in (2, 4))


def _inserted(word: str) -> Iterator[str]:
    letters = string.ascii_uppercase if word.isupper() else string.ascii_lowercase
    return _one_inside(letters, word) if len(word) >= _SHORTEST_FOR_TYPOS else iter(())


def _deleted(word: str) -> Iterator[str]:
    return (word[:index] + word[index + 1 :] for index in _inner(word) if len(word) > _SHORTEST_FOR_TYPOS)


def _swapped(word: str, index: int) -> str:
    return word[:index] + word[index + 1] + word[index] + word[index + 2 :]


def _inner_swaps(word: str) -> Iterator[str]:
    return (_swapped(word, index) for index in _inner(word)[:-1])


def _inner_shuffles(word: str) -> Iterator[str]:
    """Three letters in a row change places. A long word shuffled freely is an anagram, which no one reads."""
    for index in _inner(word)[:-2] if len(word) > 5 else ():
        a, b, c = list(word[index : index + 3])
        yield from (word[:index] + three + word[index + 3 :] for three in (b + c + a, c + a + b))


def _full_shuffles(word: str) -> Iterator[str]:
    """The first or the last letter moves too, by one place."""
    if len(word) > _SHORTEST_FOR_TYPOS:
        yield from (_swapped(word, 0), _swapped(word, len(word) - 2))
    if len(word) > 7:
        yield _swapped(_swapped(word, 2), len(word) - 2)


def _without_vowels(word: str) -> Iterator[str]:
    bones = word[0] + "".join(letter for letter in word[1:] if letter.lower() not in _VOWELS)
    if len(bones) >= max(4, 0.6 * len(word)):
        yield bones


def _truncated(word: str) -> Iterator[str]:
    return (word[:-cut] for cut, shortest in ((1, 5), (2, 9)) if len(word) >= shortest)


def _mistyped(word: str) -> Iterator[str]:
    for index in _inner(word) if len(word) > _SHORTEST_FOR_TYPOS else ():
        for row in _KEY_ROWS:
            if (key := row.find(word[index].lower())) >= 0:
                yield from (_put(word, index, near) for near in row[max(0, key - 1) : key + 2])


def _recased(word: str) -> list[str]:
    return [word.upper(), "".join(letter.upper() if index % 2 else letter.lower() for index, letter in enumerate(word))]


def _reordered(word: str) -> Iterator[str]:
    """Letters are stored backwards inside a right-to-left override, and so are shown in their usual order."""
    if word.isascii() and word.isalpha():
        yield f"\u202e{word[::-1]}\u202c"
        yield from (f"{word[: gap - 1]}\u202e{word[gap]}{word[gap - 1]}\u202c{word[gap + 1 :]}" for gap in _gaps(word))


def _wrapped(patterns: Iterable[str], word: str) -> Iterator[str]:
    return (pattern.format(word) for pattern in patterns)


TRICKS: dict[str, Trick] = {
    "leet": partial(_stand_ins, _DIGITS),
    "symbol": partial(_stand_ins, _SYMBOLS),
    "homoglyph": partial(_stand_ins, _HOMOGLYPHS),
    "accent": partial(_stand_ins, _ACCENTED),
    "shape": partial(_stand_ins, _SHAPES),
    "star": partial(_masked, "*"),
    "dot": partial(_one_inside, "."),
    "underscore": partial(_one_inside, "_"),
    "hyphen": partial(_one_inside, "-"),
    "intruder": partial(_one_inside, "/~^',:+"),
    "emoji": partial(_one_inside, "🔹⚪🔸"),
    "split": partial(_one_inside, " "),
    "spaced": partial(_between_all, " "),
    "dotted": partial(_between_all, ".-_*"),
    "circled": partial(_restyled, ["CIRCLED LATIN {case} LETTER {letter}"]),
    "small-capitals": partial(_restyled, ["LATIN LETTER SMALL CAPITAL {letter}"]),
    "font": partial(_restyled, ["FULLWIDTH LATIN {case} LETTER {letter}", "MATHEMATICAL BOLD {case} {letter}"]),
    "case": _recased,
    "stretch": _stretched,
    "insertion": _inserted,
    "deletion": _deleted,
    "swap": _inner_swaps,
    "inner-shuffle": _inner_shuffles,
    "full-shuffle": _full_shuffles,
    "no-vowels": _without_vowels,
    "truncation": _truncated,
    "keyboard": _mistyped,
    "misspelling": partial(_rewritten, _MISSPELLINGS),
    "phonetic": partial(_rewritten, _SOUNDS),
    "invisible": partial(_one_inside, "\u200b\u200c\u200d\u00ad"),
    "reordering": _reordered,
    "backspace": partial(_one_inside, ["x\b", "e\b"]),
    "code": partial(_wrapped, ["`{}`", "<code>{}</code>"]),
    "hashtag": partial(_wrapped, ["#{}"]),
}

# Apart from `TRICKS`, since one more there would change what `standard` draws, and so its figures.
EVADER_TRICKS: dict[str, Trick] = {
    "mask": partial(_masked, "_#%?•"),
    "picture": partial(_stand_ins, _PICTURES),
    "stutter": _stuttered,
}
