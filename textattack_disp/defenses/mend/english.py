"""What `mend` knows of English beyond word frequencies: a dictionary, abusive words, and which words go together."""

import gzip
import math
import zlib
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from textattack_disp.defenses.mend.frequencies import LANGUAGES
from textattack_disp.files import read_json_object

FOLDER = Path(__file__).parents[2] / "shipped" / "mend"
WORDS_FILE, PAIRS_FILE, LISTS_FILE = "words.txt.gz", "pairs.safetensors", "lists.json"
# Stands in a pair for the start or the end of a clause.
BOUNDARY = "."


def pair_key(left: str, right: str) -> int:
    """Pairs are stored by this hash, which takes a tenth of the memory that their text would."""
    return zlib.crc32(f"{left} {right}".encode(errors="replace"))


class WordPairs:
    """Counts of neighbouring words."""

    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        self._keys, self._counts = tensors["keys"].data, tensors["counts"].data
        self._pairs, self._boundaries = tensors["totals"].tolist()

    def fit(self, left: str, right: str, left_zipf: float, right_zipf: float) -> float:
        """log10 of how much more often the two stand together than their frequencies would have it."""
        if left == BOUNDARY or right == BOUNDARY:
            expected = self._boundaries * 10 ** ((right_zipf if left == BOUNDARY else left_zipf) - 9)
        else:
            expected = self._pairs * 10 ** (left_zipf + right_zipf - 18)
        key = pair_key(left, right)
        row = bisect_left(self._keys, key)
        seen = self._counts[row] if row < len(self._keys) and self._keys[row] == key else 0
        return math.log10((seen + 0.7) / (expected + 0.7))


@dataclass(frozen=True)
class English:
    """All words are in lower case."""

    common: frozenset[str]
    """What any dictionary has, in American and British spelling."""
    rare: frozenset[str]
    names: frozenset[str]
    jargon: frozenset[str]
    """Terms of computing, and companies."""
    informal: frozenset[str]
    """Slang and shorthand, which is correct as it stands."""
    abusive: frozenset[str]
    """Profanity and insults, which are disguised far more often than other words."""
    abusive_abroad: dict[str, frozenset[str]]
    """The same for each of the other languages."""
    mild: frozenset[str]
    """The abusive words that are neither obscene nor slurs."""
    regions: frozenset[str]
    """The pairs of letters that have a flag."""
    interjections: frozenset[str]
    """Cries, which are as long as their writer likes."""
    prefixes: frozenset[str]
    suffixes: frozenset[str]
    pairs: WordPairs


@cache
def english() -> English:
    """The shipped lists, loaded once."""
    sections = gzip.decompress((FOLDER / WORDS_FILE).read_bytes()).decode().split("\n\n")
    common, rare, names, jargon = (frozenset(section.split()) for section in sections)
    lists = {name: " ".join(lines).split() for name, lines in read_json_object(FOLDER / LISTS_FILE).items()}
    return English(
        common,
        rare,
        names,
        jargon,
        frozenset(lists["informal"]),
        frozenset(lists["abusive"]),
        {language: frozenset(lists[f"abusive-{language}"]) for language in LANGUAGES[1:]},
        frozenset(lists["mild"]),
        frozenset(lists["regions"]),
        frozenset(lists["interjections"]),
        frozenset(lists["prefixes"]),
        frozenset(lists["suffixes"]),
        WordPairs(load_file(FOLDER / PAIRS_FILE)),
    )
