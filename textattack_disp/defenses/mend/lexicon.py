"""What is known of a word apart from its text: how common it is, and whether a repair may produce it."""

import re
import string
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from itertools import islice

from textattack_disp.defenses.mend.english import BOUNDARY, english
from textattack_disp.defenses.mend.frequencies import LetterModel, foreign_table, zipf_table
from textattack_disp.defenses.mend.index import Index

_ACCENTED = {"en": "", "es": "áéíóúüñ", "fr": "àâçéèêëîïôùûüœ", "de": "äöü", "pt": "áàâãçéêíóôõú"}
_ONE_LETTER = {"en": "a i", "es": "a e o u y", "fr": "a à y", "de": "", "pt": "a à e é o"}
_TWO_LETTERS = "am an as at be by do go he hi if in is it me my no of oh ok on or so to up us we ad ah ex ha tv"
# What stands before "'t".
NEGATED = frozenset(
    "ain aren can couldn didn doesn don hadn hasn haven isn mustn needn shouldn wasn weren won wouldn".split()  # noqa: SIM905
)


class Lexicon:
    """The words of one language.

    Args:
        language: One of `LANGUAGES`.
        taught: A user's own words, with their zipf values.
    """

    def __init__(self, language: str, taught: Mapping[str, float]) -> None:
        self.language = language
        self.english = english() if language == "en" else None
        self.alphabet = string.ascii_lowercase + _ACCENTED[language]
        self.letters = frozenset(self.alphabet + self.alphabet.upper() + "ß" * (language == "de"))
        self.zipf = zipf = _frequencies(language)
        self.abusive = english().abusive if self.english else english().abusive_abroad[language]
        self.pairs = self.english.pairs if self.english else None
        short = {*_ONE_LETTER[language].split()}
        if lists := self.english:
            short |= {*_TWO_LETTERS.split()}
            self.words = {word for word in lists.common if len(word) > 2} | short | lists.abusive
            # New words, names and brands that are too common to be misspellings.
            current = {word for word in islice(zipf, 22_000) if len(word) > 4 and word.isalpha() and word.isascii()}
            self.plain = self.words | lists.informal | lists.interjections | current
            targets = {word for word in self.words | lists.rare if len(word) > 2 and word in zipf} | lists.abusive
            targets |= {word for word in lists.names if len(word) > 3 and zipf.get(word, 0) >= 2.5} | NEGATED
            targets |= {
                word for word in islice(zipf, 22_000, 96_000) if len(word) > 4 and word[:4] not in lists.abusive
            }
            targets |= current | {word for word in lists.informal if len(word) > 2 and zipf.get(word, 0) > 3}
        else:
            short |= {word for word in islice(zipf, 400) if len(word) == 2}
            self.words = {
                word for word in islice(zipf, 20_000) if len(word) > 3 or (len(word) > 2 and zipf[word] > 4.5)
            }
            self.plain = self.words = self.words | short
            targets = {word for word in islice(zipf, 150_000) if len(word) > 3 or (len(word) > 2 and zipf[word] > 3.5)}
        spelt = re.compile(f"[{self.alphabet}]+").fullmatch
        self.targets = {*filter(spelt, targets | short | self.abusive)}
        self.taught = frozenset(taught)
        if taught:
            self.zipf = zipf | {word: max(value, zipf.get(word, 0)) for word, value in taught.items()}
            self.plain = self.plain | self.taught
            self.words = self.words | self.taught
            self.targets |= {word for word in taught if len(word) > 2 and spelt(word)}
        self.fit = lru_cache(maxsize=30_000)(self._fit)

    @cached_property
    def priors(self) -> dict[str, float]:
        """The targets, ranked for a shortlist. Abuse is disguised far more often than its frequency would have it."""
        priors = {word: self.zipf.get(word, 1.0) for word in sorted(self.targets)}
        return priors | {word: max(priors[word], 3.0) + 1 for word in self.abusive}

    @cached_property
    def index(self) -> Index:
        return Index(self.priors)

    @cached_property
    def free_standing(self) -> dict[str, float]:
        """The words that a string may be cut into, each with the negative log10 of its frequency."""
        lowest = {1: 5, 2: 5.2, 3: 3.3, 4: 2.8}
        return {
            word: 9 - prior
            for word, prior in self.priors.items()
            if prior
            >= (
                lowest.get(len(word), 1.5)
                if word in self.words
                else {5: 3.3}.get(len(word), 2.3 if len(word) > 5 else 4.6)
            )
        }

    def foreign_zipf(self, word: str) -> float:
        """Its highest zipf value in another language, if it is an everyday word there, and otherwise 0."""
        return foreign_table(self.language).get(word, 0.0)

    def spelling_cost(self, word: str) -> float:
        """The negative log10 probability that a new word is spelt so; 0 for a known word."""
        return 0.0 if word in self.targets else _letter_model(self.language).cost(word)

    def stem_zipf(self, word: str) -> float:
        """The zipf value of a word that this one could be made from, as "unfollowable" is; 0 if there is none."""
        stems = []
        if lists := self.english:
            for cut in range(1, min(8, len(word) - 3)):
                stems += [word[cut:]] * (word[:cut] in lists.prefixes) + [word[:-cut]] * (word[-cut:] in lists.suffixes)
        else:
            cuts = [(word[:cut], word[cut:]) for cut in range(4, min(len(word) - 3, 30))]
            stems = [tail for head, tail in cuts if head in self.targets or head.removesuffix("s") in self.targets]
        return max((self.zipf.get(stem, 1.0) for stem in stems if len(stem) > 3 and stem in self.targets), default=0.0)

    def _fit(self, left: str, right: str) -> float:
        """log10 of how much likelier two words are side by side than apart; 0 where nothing is known."""
        left_zipf = 9 if left == BOUNDARY else self.zipf.get(left, 0)
        right_zipf = 9 if right == BOUNDARY else self.zipf.get(right, 0)
        return self.pairs.fit(left, right, left_zipf, right_zipf) if self.pairs and left_zipf and right_zipf else 0.0


@cache
def _frequencies(language: str) -> dict[str, float]:
    table = zipf_table(language)
    if language == "en":
        table.update({stem: max(table.get(stem, 0), table[f"{stem}'t"]) for stem in NEGATED})
    return table


@cache
def _letter_model(language: str) -> LetterModel:
    # New words resemble rare words more than they do common ones.
    return LetterModel(filter(str.isalpha, islice(_frequencies(language), 10_000, 130_000)))


@cache
def general_lexicon(language: str) -> Lexicon:
    """The language's lexicon with nothing taught, which all defences share."""
    return Lexicon(language, {})
