"""What the scorer is told of a candidate, from the written characters alone. Any change here needs a new fit."""

import math
import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix

from textattack_disp.defenses.mend.candidates import Candidate
from textattack_disp.defenses.mend.english import english
from textattack_disp.defenses.mend.glyphs import HIDDEN, Trick, Tricks
from textattack_disp.defenses.mend.index import NO_VOWELS, UNACCENTED, strokes
from textattack_disp.defenses.mend.lexicon import Lexicon
from textattack_disp.defenses.mend.spellings import WORD, Source

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_PLACES = {key: (row, column + row / 2) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
NEIGHBOURING_KEYS = frozenset(
    one + other
    for one, (row, column) in _PLACES.items()
    for other, (other_row, other_column) in _PLACES.items()
    if abs(row - other_row) <= 1 and abs(column - other_column) <= 1 and one != other
)
# What is written, then what is meant.
_LOOKS_LIKE = frozenset("bh hb nu un ce ec li il vu uv qg gq ji ft tf".split())  # noqa: SIM905
_SOUNDS_LIKE = {*"k:c c:k k:ck :c z:s s:c c:s ph:f f:ph y:i i:y ie:y ee:y oo:u u:oo a:er j:g x:cks x:ck".split()}  # noqa: SIM905
_REPEAT, _TRIPLE, _LONGER = re.compile(r"(.)(?=\1)"), re.compile(r"([^\W\d])\1\1"), re.compile(r"(.)(?=\1\1\1)")
_DIGITS = re.compile(r"\d+")
_CAPITAL_INSIDE = re.compile(r"[a-z][A-Z]")
# UTF-8 that was read as Latin-1 or Windows-1252.
_MOJIBAKE = re.compile("[ÂÃÅÐÑâïð][\x80-\xbfŒœŠšŸŽžƒ\u02c6\u02dc\u2013-\u2122]")
_BESIDE = ("#", "@", "$", "`", "*~|", "/\\", "-", "_", ".", "'\u2019", "([{<", ")]}>", "=&;:+^")


def packed(*values: float) -> bytes:
    """Rows are joined as bytes, which is several times quicker than making an array from lists."""
    return array("f", values).tobytes()


class Features:
    """Describes candidates with one lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._meant = lru_cache(maxsize=20_000)(self._describe_words)

    def __call__(self, written: str, candidates: Sequence[Candidate]) -> np.ndarray:
        """A row for each candidate."""
        shared: dict[object, bytes] = {}
        whole, rows = self._describe_whole(written), []
        for lead, core, trail, letters, words, tricks, source in candidates:
            if (frame := (lead, core, trail)) not in shared:
                shared[frame] = whole + _describe_edges(lead[-9:], trail[:9]) + self._describe_core(core)
            if (fold := (letters, tricks)) not in shared:
                shared[fold] = _describe_tricks(tricks[:99], len(letters)) + self._describe_letters(letters)
            meant = self._meant(words) if len(words) < 40 else self._describe_words(words)
            rows += [
                shared[frame],
                shared[fold],
                meant,
                _SOURCES[source],
                _describe_change(letters, words, tricks, source),
            ]
        return np.frombuffer(b"".join(rows), dtype=np.float32).reshape(len(candidates), -1)

    def _describe_whole(self, written: str) -> bytes:
        in_ascii = len(written.encode("ascii", "ignore")) / len(written)
        return packed(self._lexicon.english is not None, bool(_MOJIBAKE.search(written)), "\ufe0f" in written, in_ascii)

    def _describe_core(self, core: str) -> bytes:
        """The reasons to think that it was meant as it stands."""
        lexicon, lists, key, size = self._lexicon, english(), core.casefold(), len(core)
        parts = [key] if key.isalnum() else WORD.findall(key) or [key]
        zipfs, lengths = [lexicon.zipf.get(part, 0) for part in parts], [*map(len, parts)]
        numbers = [] if key.isalpha() else _DIGITS.findall(key)
        bare = _DIGITS.sub("", key) if numbers else key
        capitals = sum(map(str.isupper, core))
        zipf, letters_only = lexicon.zipf.get, key.isalpha()
        return packed(
            # Its length, and the lists that have it or its stem.
            *(min(size, 16) / 4, size == 2, size == 3, size == 4, zipf(key, 0), key in lexicon.zipf),
            *(lexicon.foreign_zipf(key), key in lexicon.plain, key in lists.common, key in lists.rare),
            *(key in lists.names, key in lists.jargon, letters_only and lexicon.stem_zipf(key)),
            zipf(key[:-1], 0) * (key[-1] == "s"),
            # Its capitals.
            *(capitals / size, core[0].isupper(), core.isupper(), core.istitle()),
            *(min(3, len(_CAPITAL_INSIDE.findall(core))), "I" in core[1:]),
            # Its digits and repeats.
            *(min(3, len(numbers)), min(4, max(map(len, numbers), default=0)), 1 - len(bare) / size),
            *(key[0].isdigit(), key[-1].isdigit(), zipf(bare, 0), bool(_TRIPLE.search(key))),
            # The parts between its marks.
            *(math.log(len(parts)), min(zipfs), max(zipfs), zipfs[0], zipfs[-1]),
            *(min(*lengths, 6), min(max(lengths), 9), sum(map(lexicon.plain.__contains__, parts)) / len(parts)),
            *(parts[0] in lists.prefixes, parts[-1] in lists.suffixes, min(lengths[0], 5), min(lengths[-1], 5)),
            len(parts) > 1 and lexicon.fit(*parts[:2]),
            # Its script.
            *(core.isascii(), max(core) < "\u0250", min(core) > "\u036f", len({*key}) / size),
        )

    def _describe_letters(self, letters: str) -> bytes:
        lexicon, start = self._lexicon, letters[:24]
        cost = 0 if HIDDEN in letters else lexicon.spelling_cost(start)
        return packed(lexicon.zipf.get(letters, 0), letters in lexicon.targets, cost / 5, cost / (len(start) + 1))

    def _describe_words(self, text: str) -> bytes:
        lexicon, lists, key = self._lexicon, english(), text.casefold()
        words = [key] if key in lexicon.zipf else WORD.findall(key) or [key]
        zipfs, count = [lexicon.zipf.get(word, 0) for word in words], len(words)
        fits = [lexicon.fit(*pair) for pair in pairwise(words)] or [0]
        return packed(
            *(min(zipfs), sum(zipfs) / count, max(zipfs), min(zipfs) == 0, math.log(count), count == 2),
            *(min(len(key), 16) / 4, min(*map(len, words), 6), sum(fits) / len(fits), max(-3, min(3, sum(fits) / 3))),
            *(sum(word in lexicon.words for word in words) / count, key in lexicon.plain, key in lexicon.targets),
            *(key in lists.names, key in lists.informal, not lexicon.abusive.isdisjoint(words)),
            *(count > 1 and words[0] in lists.prefixes, count > 1 and words[-1] in lists.suffixes, key.isalpha()),
            0 if min(zipfs) else lexicon.spelling_cost(key[:24]) / (len(key[:24]) + 1),
        )  # fmt: skip


_SOURCES = [packed(*(source == each for each in Source)) for source in Source]


@lru_cache(maxsize=5000)
def _describe_edges(lead: str, trail: str) -> bytes:
    sides = [(lead[-1:], lead), (trail[:1], trail)]
    return packed(
        *(bool(mark) and mark in marks for mark, _ in sides for marks in _BESIDE),
        *(any(map(str.isalpha, side)) for _, side in sides),
        *(any(map(str.isdigit, side)) for _, side in sides),
    )


@lru_cache(maxsize=5000)
def _describe_tricks(tricks: Tricks, length: int) -> bytes:
    gaps = sum(trick >= Trick.DOT for trick in tricks)
    return packed(
        *(math.log2(1 + min(7, tricks.count(trick))) for trick in Trick),
        *(len({*tricks}), min(2, (len(tricks) - gaps) / (length + 0.1)), min(2, gaps / max(1, length - 1))),
        *(bool(tricks) and min(tricks) < Trick.EMPHASIS, gaps > 0),
    )


def _describe_change(letters: str, words: str, tricks: Tricks, source: Source) -> bytes:
    """How the letters differ from the words."""
    if source <= Source.RECASED or source in (Source.MASKED, Source.UNJOINED):
        return _UNCHANGED if source != Source.MASKED or len(letters) == len(words) else _MISCOUNTED
    if Trick.DIGIT in tricks or Trick.SYMBOL in tricks:
        letters, words = strokes(letters), strokes(words)
    elif not (letters + words).isascii():
        letters, words = letters.translate(UNACCENTED), words.translate(UNACCENTED)
    head = Prefix.similarity(letters, words)
    tail = Postfix.similarity(letters[head:], words[head:])
    wrote, meant = letters[head : len(letters) - tail], words[head : len(words) - tail]
    before, after = letters[head - 1 : head], letters[len(letters) - tail :][:1]
    is_anagram = len(wrote) == len(meant) > 1 and sorted(wrote) == sorted(meant)
    both, distance = wrote + meant, OSA.distance(wrote, meant)
    return packed(
        # The size and the place of the change.
        *(min(4, distance), max(-4, min(4, len(wrote) - len(meant))), min(len(wrote), 5), min(len(meant), 5)),
        *(not head, not tail),
        # A letter lost, added or changed, or another order.
        *(not wrote and len(meant) == 1, not meant and len(wrote) == 1, len(wrote) == len(meant) == 1),
        *(is_anagram, is_anagram and len(wrote) == 2, letters == words[::-1]),
        # What may have led to it: the eye, the hand or the ear.
        *(both in _LOOKS_LIKE, both in NEIGHBOURING_KEYS, bool({wrote + before, wrote + after} & NEIGHBOURING_KEYS)),
        *(f"{wrote}:{meant}" in _SOUNDS_LIKE, wrote.translate(NO_VOWELS) == meant.translate(NO_VOWELS)),
        *(letters[1:] == words[1:].translate(NO_VOWELS), both == before, both in ("s", "g", "e")),
        # Repeats and fillers.
        source == Source.OUTLINE and _REPEAT.sub("", letters) == _REPEAT.sub("", words),
        source == Source.OUTLINE and _TRIPLE.sub(r"\1", _LONGER.sub("", letters)) == words,
        letters[::2] == words,
    )


_UNCHANGED = bytes(len(_describe_change("a", "b", (), Source.SLIP)))
_MISCOUNTED = packed(1) + _UNCHANGED[4:]
