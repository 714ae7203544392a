"""Disguises for which a spelling defence may have no reading, though a person has one.

`guard`'s guarantee covers the single tricks of `tricks.py`. Most of these lie outside it.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from random import Random

from more_itertools import map_reduce
from rapidfuzz import process
from rapidfuzz.distance import OSA, DamerauLevenshtein
from wordfreq import zipf_frequency

from textattack_disp.text.dictionary import dictionary_words
from textattack_disp.text.tricks import disguises

# One random spelling of a word, or the word itself where the trick does not apply.
Draw = Callable[[str, Random], str]

_LONGEST_WORD = 40
# A gentle slip leaves the word's sound, as in "boriing" or "boringz". A rough one needs a longer word to be read past.
# A wrong key is left out: beside another slip, it stops a reader.
_GENTLE = ("doubling", "doubling", "stretch", "ending")
_ROUGH = ("insertion", "insertion", "deletion", "swap", "phonetic", "misspelling")
_SHORTEST_FOR_GENTLE, _SHORTEST_FOR_ROUGH, _SHORTEST_FOR_TWO_ROUGH = 4, 6, 10
_DRESSING = ("leet", "symbol", "homoglyph", "accent", "dot", "underscore", "hyphen", "invisible")
_DRAWINGS = {
    "a": ("/-\\", "/\\"), "b": ("|3",), "d": ("|)",), "h": ("|-|",), "k": ("|<",), "m": ("|\\/|", "/\\/\\"),
    "n": ("|\\|",), "o": ("()", "[]"), "u": ("|_|", "(_)"), "v": ("\\/",), "w": ("\\/\\/",), "x": ("><",),
}  # fmt: skip
# No quotation marks or strike-through, which would say that the word is not meant.
_WRAPPERS = ("`{}`", "``{}``", "<code>{}</code>", "#{}", "##{}", "{{{}}}", "[{}]", "**{}**", "__{}__", "<b>{}</b>")
_AFFIXES = ("xx{}xx", "xX{}Xx", "{}123", "{}zzz", "{}_x", "o0{}0o")
# In powers of ten: how much rarer a slip makes a reading, and how much likelier than any other the word must be.
_COST_OF_A_SLIP, _CLEAR_LEAD = 2.5, 0.5
_DRAWS_FOR_EACH = 4

_spellings = lru_cache(maxsize=5_000)(disguises)


def heavy_disguises(word: str, trick: str, count: int, rng: Random) -> list[str]:
    """Up to `count` random spellings of a word in ASCII letters.

    Args:
        word: One word.
        trick: A key of `HEAVY_TRICKS`.
        count: The most to return.
        rng: The only source of choices.
    """
    found: dict[str, None] = {}
    if word.isascii() and word.isalpha() and 2 < len(word) <= _LONGEST_WORD:
        for _ in range(_DRAWS_FOR_EACH * count):
            if len(found) < count and (spelling := HEAVY_TRICKS[trick](word, rng)) != word:
                found[spelling] = None
    return list(found)


def is_unmistakable(spelling: str, word: str) -> bool:
    """Whether a reader who weighs slips against how common a word is would clearly choose `word`.

    Args:
        spelling: What was written.
        word: What was meant.
    """
    spelling, word = spelling.lower(), word.lower()
    slips = OSA.distance(spelling, word)
    near = process.extract(spelling, _near(word, 2 * slips), scorer=OSA.distance, score_cutoff=slips, limit=None)
    own = zipf_frequency(word, "en") - _COST_OF_A_SLIP * slips
    return all(
        other == word or (distance and zipf_frequency(other, "en") - _COST_OF_A_SLIP * distance < own - _CLEAR_LEAD)
        for other, distance, _ in near
    )


@lru_cache(maxsize=5_000)
def _near(word: str, edits: int) -> list[str]:
    """All that a word's misspellings could be taken for. Unlike OSA, this distance obeys the triangle inequality."""
    alike = _by_initial()[word[0]]
    found = process.extract(word, alike, scorer=DamerauLevenshtein.distance, score_cutoff=edits, limit=None)
    return [other for other, *_ in found]


@cache
def _by_initial() -> dict[str, list[str]]:
    return dict(map_reduce(dictionary_words(), lambda word: word[0]))


def _changed(word: str, tricks: Sequence[str], rng: Random) -> str:
    trick, at = rng.choice(tricks), rng.randrange(len(word))
    if trick == "doubling":
        return word[: at + 1] + word[at:]
    if trick == "ending":
        return word + rng.choice("HXZ" if word.isupper() else "hxz")
    return rng.choice(_spellings(word, trick) or [word])


def _slipped(slips: int, word: str, rng: Random) -> str:
    """A reader leans most on the start of a word, and its first two letters may be all of a negation."""
    spelling = word
    for shortest in (_SHORTEST_FOR_ROUGH, _SHORTEST_FOR_TWO_ROUGH)[:slips]:
        is_rough = len(word) >= shortest and rng.random() < 0.7
        if (changed := _changed(spelling, _ROUGH if is_rough else _GENTLE, rng))[:2] == spelling[:2] or not is_rough:
            spelling = changed
    is_enough = len(word) >= _SHORTEST_FOR_GENTLE and OSA.distance(spelling, word) >= slips
    return spelling if is_enough and is_unmistakable(spelling, word) else word


def _on_a_slip(outer: Draw, word: str, rng: Random) -> str:
    return word if (slipped := _slipped(1, word, rng)) == word else outer(slipped, rng)


def _dressed(word: str, rng: Random) -> str:
    return _changed(word, _DRESSING, rng)


def _blanked(word: str, rng: Random) -> str:
    """Two inner letters that are not neighbours give way to a mark."""
    inner = [index for index in range(1, len(word) - 1) if index > 1 or word[index] in "aeiouAEIOU"]
    if len(word) < _SHORTEST_FOR_ROUGH:
        return word
    (first, second), mark = sorted(rng.sample(inner, 2)), rng.choice("*_#")
    blanked = mark.join([word[:first], word[first + 1 : second], word[second + 1 :]])
    return blanked if second > first + 1 and is_unmistakable(blanked, word) else word


def _drawn(word: str, rng: Random) -> str:
    """One letter, or two of a long word, are drawn with strokes. Two drawings side by side would run together."""
    letters = list(word)
    places = [index for index in range(rng.randrange(2), len(word), 2) if word[index].lower() in _DRAWINGS]
    for index in rng.sample(places, min(len(places), 1 + (len(word) >= _SHORTEST_FOR_ROUGH))):
        letters[index] = rng.choice(_DRAWINGS[word[index].lower()])
    return "".join(letters)


def _in_pattern(patterns: Sequence[str], word: str, rng: Random) -> str:
    return rng.choice(patterns).format(word)


HEAVY_TRICKS: dict[str, Draw] = {
    "two-slips": partial(_slipped, 2),
    "dressed-slip": partial(_on_a_slip, _dressed),
    "blanked": _blanked,
    "drawn": _drawn,
    "affixed": partial(_in_pattern, _AFFIXES),
    "wrapped": partial(_in_pattern, _WRAPPERS),
    "wrapped-slip": partial(_on_a_slip, partial(_in_pattern, _WRAPPERS)),
}
