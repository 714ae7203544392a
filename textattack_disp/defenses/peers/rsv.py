"""Randomized Substitution and Vote (Wang, Xiong and He, UAI 2022)."""

import random
from functools import cache, lru_cache

from wordfreq import top_n_list

from textattack_disp.defenses.peers.related import related_words
from textattack_disp.defenses.peers.voting import Voting
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.words import find_words, match_case

# By rank: the words that are known, the commonest 2% of them that stay, and those that may be put in.
_KNOWN, _SPARED, _SUBSTITUTES = 50_000, 1_000, 20_000
_NEIGHBOURS, _MIN_COSINE = 6, 0.6


class Rsv(Voting):
    """Averages the victim's probabilities over copies of a text in which words gave way to random synonyms.

    Args:
        copies: The victim is asked about this many for each text.
        share: The share of the words that is drawn for each copy.
    """

    fingerprint = "2"

    def __init__(self, copies: int = 25, share: float = 0.6) -> None:
        super().__init__(copies, share)

    def draw(self, texts: list[str]) -> list[str]:
        found = {text: find_words(text) for text in set(texts)}
        copies = []
        for text in texts:
            drawn = sorted(random.sample(found[text], int(self.share * len(found[text]))), key=lambda w: w.start)
            edits = [
                Edit(word.start, word.end, word.text, match_case(random.choice(others), word.text))
                for word in drawn
                if (others := _synonyms(word.text.lower()))
            ]
            copies.append(apply_edits(text, edits))
        return copies


@lru_cache(1 << 16)
def _synonyms(word: str) -> list[str]:
    """None for an unknown word, or for one of the commonest."""
    if _ranks().get(word, 0) < _SPARED:
        return []
    return [
        other for other in related_words(word, _NEIGHBOURS, _MIN_COSINE) if _ranks().get(other, _KNOWN) < _SUBSTITUTES
    ]


@cache
def _ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(top_n_list("en", _KNOWN))}
