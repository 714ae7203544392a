"""What is known about a word without its context: how common it is, and which words it could be a typo of."""

import math
import string
from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby, product

from rapidfuzz import process
from rapidfuzz.distance import OSA

from textattack_disp.defenses.mend.frequencies import zipf_table
from textattack_disp.text.dictionary import dictionary_words
from textattack_disp.text.shapes import strip_accents
from textattack_disp.text.stopwords import STOP_WORDS

# The ways in which a word came to be misspelt.
SLIPS = ("inserted", "deleted", "swapped", "substituted", "stretched", "disguised", "joined", "two slips")
WORD_FEATURES = 19

_MAX_WORD_LENGTH = 30
_CACHED_WORDS = 50_000


class Lexicon:
    """General English frequencies, and `counts`: in how many training texts each word occurs."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self._zipf = zipf_table("en")
        dictionary = dictionary_words()
        # The words that a repair may produce. Frequency lists also hold common misspellings.
        common = {word for word, zipf in self._zipf.items() if zipf >= 3.0 or (zipf >= 1.5 and word in dictionary)}
        common |= {word for word, count in counts.items() if count >= 5}
        self.originals = frozenset(word for word in common if word.isascii() and word.replace("'", "").isalpha())
        self._by_length = {n: list(words) for n, words in groupby(sorted(sorted(self.originals), key=len), key=len)}
        self.features = lru_cache(_CACHED_WORDS)(self._features)
        self.repairs = lru_cache(_CACHED_WORDS)(self._repairs)

    def zipf(self, word: str) -> float:
        """For several words, that of the rarest; 0 if unknown."""
        if " " in word:
            return min(map(self.zipf, word.split()), default=0.0)
        return self._zipf.get(word, 0.0)

    def log_count(self, word: str) -> float:
        if " " in word:
            return min(map(self.log_count, word.split()), default=0.0)
        return math.log10(1 + self.counts.get(word, 0))

    def commonness(self, word: str) -> float:
        return self.zipf(word) + self.log_count(word)

    def is_established(self, word: str) -> bool:
        return word in self.originals or word in dictionary_words()

    def rare_repairs(self, word: str) -> dict[str, str]:
        """Like `repairs`, but to words too rare to be originals, as long as they are commoner than `word`."""
        floor = self.commonness(word)
        found = {
            guess: slip
            for slip, guesses in reversed(self._guesses(word).items())
            for guess in guesses
            if (guess in self._zipf or guess in self.counts)
            and guess not in self.originals
            and guess.isascii()
            and self.commonness(guess) > floor
        }
        return self._commonest_first(found)

    def far_repairs(self, word: str) -> list[str]:
        """Words two slips away. Too slow to ask of every word, so only suspects get it."""
        if not 5 <= len(word) <= _MAX_WORD_LENGTH:
            return []
        found = [
            original
            for length in range(max(4, len(word) - 2), len(word) + 3)
            for original, distance, _ in process.extract(
                word, self._by_length.get(length, []), scorer=OSA.distance, score_cutoff=2, limit=None
            )
            if distance == 2
        ]
        return sorted(found, key=self.commonness, reverse=True)

    def _repairs(self, word: str) -> dict[str, str]:
        """Each word that one slip turns into `word`, with that slip, commonest first."""
        found: dict[str, str] = {}
        for slip, guesses in self._guesses(word).items():
            for guess in self.originals.intersection(guesses) - {word}:
                found.setdefault(guess, slip)
        if len(word) <= _MAX_WORD_LENGTH and not self.is_established(word):
            for cut in range(1, len(word)):
                if self._stands_alone(word[:cut]) and self._stands_alone(word[cut:]):
                    found[f"{word[:cut]} {word[cut:]}"] = "joined"
        return self._commonest_first(found)

    def _commonest_first(self, found: Mapping[str, str]) -> dict[str, str]:
        return {word: found[word] for word in sorted(sorted(found), key=self.commonness, reverse=True)}

    def _guesses(self, word: str) -> dict[str, list[str]]:
        guesses: dict[str, list[str]] = {}
        if len(word) <= _MAX_WORD_LENGTH:
            cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
            letters = string.ascii_lowercase
            guesses["disguised"] = [strip_accents(word)]
            guesses["swapped"] = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-2]]
            guesses["inserted"] = [head + tail[1:] for head, tail in cuts[:-1]]
            guesses["deleted"] = [head + letter + tail for head, tail in cuts for letter in letters]
            guesses["substituted"] = [head + letter + tail[1:] for head, tail in cuts[:-1] for letter in letters]
        runs = [(letter, len(list(run))) for letter, run in groupby(word)]
        if len(runs) <= _MAX_WORD_LENGTH and 0 < sum(length > 1 for _, length in runs) <= 5:
            spellings = product(*((letter, letter * 2)[:length] for letter, length in runs))
            guesses["stretched"] = list(map("".join, spellings))
        return guesses

    def _stands_alone(self, part: str) -> bool:
        if len(part) == 1:
            return part in "ai"
        return part in self.originals and self.zipf(part) >= (5.3 if len(part) == 2 else 3.0)

    def _features(self, word: str) -> tuple[float, ...]:
        repairs = self.repairs(word)
        best = {slip: self.zipf(original) for original, slip in reversed(repairs.items())}
        return (
            self.zipf(word) / 4,
            self.log_count(word) / 2,
            float(self.zipf(word) == 0),
            float(word not in self.counts),
            float(word in dictionary_words()),
            float(word in STOP_WORDS),
            min(len(word), 20) / 8,
            float(any(map(str.isdigit, word))),
            float(not word.isascii()),
            float("'" in word),
            *(best.get(slip, 0.0) / 4 for slip in SLIPS[:-1]),
            max((self.log_count(original) for original, slip in repairs.items() if slip != "joined"), default=0.0) / 2,
            float(not repairs),
        )
