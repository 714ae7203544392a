"""What training may put in a word's place. None of it depends on the context, so each word is looked up once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from random import Random

import torch
from wordfreq import zipf_frequency

from textattack_disp.defenses.mend.loading import mend
from textattack_disp.models.rewording import usual_synonyms
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.models.vectors.substitutes import CLOSED, tone_axis
from textattack_disp.text.heavy_tricks import HEAVY_TRICKS, heavy_disguises
from textattack_disp.text.inflection import inflected, lemma_of, part_of_speech, word_forms
from textattack_disp.text.tricks import TRICKS, disguises
from textattack_disp.text.wordnet import opposites, synonyms
from textattack_disp.text.words import is_content_word

_PARTS = ("NOUN", "VERB", "ADJ", "ADV")
_PER_SOURCE, _DRAWN = 20, 20
_MIN_NEARNESS = 0.45
_MAX_CHANGE_OF_TONE, _MAX_NEUTRAL_TONE = 0.25, 0.1
# The thesaurus is precise but narrow, and other people's attacks stray beyond it.
_USUAL_SHARE = 0.25
_TRICKS_TRIED, _HEAVY_TRICKS_TRIED = 3, 2
# These most often leave `mend` in doubt, or lead it to another word.
_LETTER_TRICKS = ("deletion", "keyboard", "no-vowels", "truncation", "split", "full-shuffle", "insertion", "star")
# `mend` leaves these alone, since real texts have them.
_WRAPPERS = ("code", "hashtag")
_REMEMBERED_WORDS = 1 << 16


class Alternatives:
    """Each public method takes a lower-case word, and draws a few alternatives to it."""

    def __init__(self) -> None:
        self._vectors, self._mend = default_vectors(), mend()
        tones = self._vectors.matrix @ tone_axis(self._vectors)
        self._tones: dict[str, float] = dict(zip(self._vectors.words, tones.tolist(), strict=True))
        self._neutral = [word for word, tone in self._tones.items() if abs(tone) < _MAX_NEUTRAL_TONE and _is_open(word)]
        self._nearest: dict[str, list[str]] = {}
        remembered = lru_cache(_REMEMBERED_WORDS)
        self._synonyms, self._survivors = remembered(self._from_all_sources), remembered(self._surviving_mend)

    def synonyms(self, word: str, rng: Random) -> list[str]:
        if rng.random() < _USUAL_SHARE and (listed := usual_synonyms(word)):
            return _some(listed, _DRAWN, rng)
        return _some(self._synonyms(word), _DRAWN, rng) if _is_open(word) else []

    def spellings(self, word: str, rng: Random) -> list[str]:
        """Disguises that `mend` fails to undo, as it leaves them, and a few as a model without it would see them."""
        if len(word) < 2 or not word.isalpha():
            return []
        tricks = [*rng.sample(sorted(TRICKS), _TRICKS_TRIED), *_WRAPPERS]
        heavy_tricks = rng.sample(sorted(HEAVY_TRICKS), _HEAVY_TRICKS_TRIED)
        heavy = [spelling for trick in heavy_tricks for spelling in heavy_disguises(word, trick, 2, rng)]
        return [*self._survivors(word), *_disguised(word, tricks, rng), *heavy]

    def strangers(self, word: str, rng: Random) -> list[str]:
        """Unrelated words with no tone of their own. They teach the model not to hang on one word."""
        return _some(self._neutral, 4, rng) if _is_open(word) else []

    def expect(self, words: Iterable[str]) -> None:
        """Finds the near vectors of many words in one product, which is many times faster than one by one."""
        vectors = self._vectors
        new = [word for word in set(words) if word in vectors.rows and word not in self._nearest]
        matrix = torch.tensor(vectors.matrix) if new else torch.empty(0)
        for start in range(0, len(new), 256):
            chunk = new[start : start + 256]
            cosines, rows = (matrix[[vectors.rows[word] for word in chunk]] @ matrix.T).topk(_PER_SOURCE + 1)
            for word, own, near in zip(chunk, rows, cosines >= _MIN_NEARNESS, strict=True):
                self._nearest[word] = [vectors.words[row] for row in own[near].tolist()]

    def keeping_sense(self, word: str, others: Iterable[str]) -> list[str]:
        """Those that are no opposites. Near vectors and distant senses often are, and would teach a wrong label."""
        opposed = {other for part in _PARTS for other in opposites(lemma_of(word, part) or word, part)}
        tone = self._tones.get(word)
        kept = (
            other
            for other in dict.fromkeys(others)
            if tone is None or abs(self._tones.get(other, tone) - tone) <= _MAX_CHANGE_OF_TONE
            if other != word and _is_open(other) and other not in opposed
            if not opposed or opposed.isdisjoint(lemma_of(other, part) for part in _PARTS)
        )
        return list(islice(kept, _PER_SOURCE))

    def _from_all_sources(self, word: str) -> list[str]:
        """WordNet, near vectors, and WordNet's synonyms of the closest: other people's attacks stray about that far."""
        if word not in self._nearest:
            self.expect([word])
        listed = self.keeping_sense(word, _in_wordnet(word))
        near = self.keeping_sense(word, self._nearest.get(word, []))
        further = (other for close in (*listed[:2], *near[:3]) for other in _in_wordnet(close)[:6])
        return list(dict.fromkeys([*listed, *near, *self.keeping_sense(word, further)]))

    def _surviving_mend(self, word: str) -> list[str]:
        rng = Random(ascii(word))
        written = _disguised(word, rng.sample(_LETTER_TRICKS, _TRICKS_TRIED + 1), rng)
        return list(dict.fromkeys(read.text for read in self._mend.restore(written) if read.text.lower() != word))


@lru_cache(_REMEMBERED_WORDS)
def _in_wordnet(word: str) -> list[str]:
    """In the word's own grammatical forms, the likeliest first."""
    found: dict[str, float] = {}
    for tag in sorted(word_forms(word)) or ("JJ", "RB", "NN"):
        if part := part_of_speech(tag):
            chances = synonyms(lemma_of(word, part) or word, part)
            for other in sorted(chances, key=chances.__getitem__, reverse=True)[:_PER_SOURCE]:
                form = other if tag in ("JJ", "RB", "NN", "VB", "VBP") else inflected(other, tag) or other
                found[form] = max(found.get(form, 0.0), chances[other])
    return sorted(found, key=found.__getitem__, reverse=True)


@lru_cache(_REMEMBERED_WORDS)
def _is_open(word: str) -> bool:
    return is_content_word(word) and word not in CLOSED and zipf_frequency(word, "en") > 0


def _disguised(word: str, tricks: Sequence[str], rng: Random) -> list[str]:
    return [spelling for trick in tricks for spelling in _some(disguises(word, trick), 1, rng)]


def _some(words: Sequence[str], count: int, rng: Random) -> list[str]:
    return rng.sample(words, min(count, len(words)))
