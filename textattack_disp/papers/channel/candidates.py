"""The words that a suspect may have been, each with its evidence from spelling, meaning and context."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from rapidfuzz.distance import Prefix

from textattack_disp.models.encoder import Encoder
from textattack_disp.models.vectors.table import Floats, WordVectors, largest
from textattack_disp.papers.channel.guards import looks_like_name
from textattack_disp.papers.channel.lexicon import SLIPS, Lexicon
from textattack_disp.papers.channel.pairs import PairCounts, tokens_around
from textattack_disp.papers.channel.reading import Reading, has_inner_capital
from textattack_disp.text.dictionary import dictionary_words
from textattack_disp.text.stopwords import STOP_WORDS
from textattack_disp.text.words import is_content_word

KEEP, UNLISTED, SPLIT, SUBSTITUTE = "keep", "unlisted", "split", "substitute"
# How the suspect came from the candidate. UNLISTED stands for every original that is not proposed.
ROUTES = (KEEP, UNLISTED, SPLIT, SUBSTITUTE, *SLIPS)
CANDIDATE_FEATURES = len(ROUTES) + 17
GAP_FEATURES = 13

_SPELLINGS = 14
_SUBSTITUTES_PER_LIST = 8
# How many nats of context a unit of cosine is worth when the two are mixed to propose words.
_SIMILARITY_WEIGHT = 14.0


@dataclass(frozen=True)
class Candidate:
    """`word` in place of the words numbered `first` to `last`."""

    word: str
    route: str
    first: int
    last: int


class Proposer:
    def __init__(self, lexicon: Lexicon, pairs: PairCounts, vectors: WordVectors, encoder: Encoder) -> None:
        self.lexicon, self.vectors, self._pairs, self._encoder = lexicon, vectors, pairs, encoder
        # The language model scores a word's first piece; words that share one divide it by their frequency.
        words = sorted(lexicon.originals)
        self._first_piece = dict(zip(words, encoder.first_pieces(words), strict=True))
        self._piece_mass: defaultdict[int, float] = defaultdict(float)
        for word, piece in self._first_piece.items():
            self._piece_mass[piece] += self._frequency(word)
        self._pieces, self._shares = self._pieces_and_shares(vectors.words)
        self._not_content = np.array([0 if is_content_word(word) else -1e4 for word in vectors.words], dtype=np.float32)

    def spellings(self, reading: Reading, index: int) -> list[Candidate]:
        """The candidates that need no context."""
        key, lexicon = reading.keys[index], self.lexicon
        is_name, is_known = looks_like_name(reading, index), lexicon.is_established(key)
        routes = dict(islice(lexicon.repairs(key).items(), _SPELLINGS))
        if not key.isalpha() or not key.isascii():
            # A number, or a word with accents, is no typo of a word without them unless only the accents differ.
            allowed = SLIPS if key.isascii() and not any(map(str.isdigit, key)) else ("disguised",)
            routes = {word: route for word, route in routes.items() if route in allowed}
        elif is_name:
            routes = {word: route for word, route in routes.items() if route != "joined"}
        elif not is_known:
            routes = dict(islice(lexicon.rare_repairs(key).items(), 3)) | routes
            routes = dict.fromkeys(lexicon.far_repairs(key)[:4], "two slips") | routes
        if lexicon.zipf(key) >= 2.5 and _is_styled(reading.plain(index)):
            routes = {}
        candidates = [Candidate(word, route, index, index) for word, route in routes.items()]
        for first in (index - 1, index):
            if (joined := reading.joined(first)) in lexicon.originals and not is_name:
                candidates.append(Candidate(str(joined), SPLIT, first, first + 1))
        return candidates

    def may_be_substitute(self, reading: Reading, index: int) -> bool:
        """Attackers substitute real words. An unknown word or a name is never exchanged for a different word."""
        key = reading.keys[index]
        if not (is_content_word(key) and key.isascii()) or looks_like_name(reading, index):
            return False
        return key in dictionary_words() or (self.lexicon.zipf(key) >= 2 and reading.plain(index).islower())

    def similarities(self, keys: Sequence[str]) -> Floats:
        """Each key's cosine with every word of the vectors; zeros for a key that has no vector."""
        rows = np.array([self.vectors.rows.get(key, -1) for key in keys])
        own = torch.from_numpy(self.vectors.matrix[rows] * (rows >= 0)[:, None])
        # NumPy has threads of its own, which go on spinning while torch's need the cores.
        return np.asarray(own @ torch.from_numpy(self.vectors.matrix).T)

    def weigh(
        self, reading: Reading, index: int, spellings: Sequence[Candidate], piece_log_probs: Floats, cosines: Floats
    ) -> tuple[list[Candidate], Floats, list[float]]:
        """All the candidates (KEEP and UNLISTED first), their features, and the features of the gap itself."""
        key = reading.keys[index]
        fits = piece_log_probs[self._pieces] + self._shares + self._not_content
        if key in self.vectors.rows:
            fits[self.vectors.rows[key]] = -1e4
        mixed = fits + _SIMILARITY_WEIGHT * cosines
        nearest = largest(cosines, 51)[1:] if key in self.vectors.rows else []
        candidates = [Candidate(key, KEEP, index, index), Candidate(key, UNLISTED, index, index), *spellings]
        if self.may_be_substitute(reading, index):
            rows = [*largest(fits, 2 * _SUBSTITUTES_PER_LIST), *largest(mixed, _SUBSTITUTES_PER_LIST)]
            taken = {candidate.word for candidate in candidates}
            words = dict.fromkeys(self.vectors.words[row] for row in (*rows, *nearest[:_SUBSTITUTES_PER_LIST]))
            candidates += [Candidate(word, SUBSTITUTE, index, index) for word in words if word not in taken]

        pieces, shares = self._pieces_and_shares([candidate.word for candidate in candidates])
        log_probs = np.maximum(piece_log_probs[pieces] + shares, -30)
        ranks = {row: rank for rank, row in enumerate(nearest)}
        features = []
        for candidate, log_prob in zip(candidates, log_probs.tolist(), strict=True):
            word = candidate.word
            row = None if word == key else self.vectors.rows.get(word)
            features.append(
                (
                    log_prob / 10,
                    (log_prob - log_probs[0]) / 10,
                    self.lexicon.zipf(word) / 4,
                    self.lexicon.log_count(word) / 2,
                    0.0 if row is None else 2 * cosines[row],
                    1 / (1 + ranks[row] / 10) if row in ranks else 0.0,
                    math.log(len(word)) / 2,
                    float(word in STOP_WORDS),
                    float(word in dictionary_words()),
                    Prefix.normalized_similarity(word, key),
                    float(candidate.first < index),
                    *(float(candidate.route == route) for route in ROUTES),
                )
            )
        text, spans = reading.text, reading.spans
        places = {(candidate.first, candidate.last) for candidate in candidates}
        around = {(first, last): tokens_around(text, spans[first][0], spans[last][1]) for first, last in places}
        pair_features = self._pair_features(candidates, around)
        gap = [
            *pair_features[0].tolist(),
            *(self.lexicon.log_count(token) / 2 for token in around[index, index]),
            float(log_probs[0]) / 10,
            float(fits.max()) / 5,
            float(np.exp(fits).sum()),
            float(mixed.max()) / 5,
            float(log_probs[2 : 2 + len(spellings)].max(initial=-30)) / 10,
        ]
        return candidates, np.hstack([np.array(features, dtype=np.float32), pair_features]), gap

    def _pair_features(
        self, candidates: Sequence[Candidate], around: Mapping[tuple[int, int], tuple[str, str]]
    ) -> Floats:
        """How often each candidate was seen with the tokens on its left and right, outright and for its frequency."""
        pairs = []
        for candidate in candidates:
            left, right = around[candidate.first, candidate.last]
            pairs += [(left, candidate.word.partition(" ")[0]), (candidate.word.rpartition(" ")[2], right)]
        seen = np.log10(1.0 + self._pairs(pairs)).reshape(-1, 2)
        own = np.array([[self.lexicon.log_count(candidate.word)] for candidate in candidates])
        return np.hstack([seen / 2, seen > 0, (seen - own) / 2]).astype(np.float32)

    def _frequency(self, word: str) -> float:
        """Roughly per billion words, from general English and from the training text."""
        return float(3 + 10 ** self.lexicon.zipf(word) + 100 * self.lexicon.counts.get(word, 0))

    def _pieces_and_shares(self, words: Sequence[str]) -> tuple[np.ndarray, Floats]:
        pieces = [self._first_piece.get(word) or self._encoder.first_pieces([word])[0] for word in words]
        shares = []
        for word, piece in zip(words, pieces, strict=True):
            head, *rest = word.split() or [word]
            own = self._frequency(head)
            shares.append(math.log(own / max(own, self._piece_mass.get(piece, 0))))
            shares[-1] += sum(math.log(self._frequency(part) / 1e9) for part in rest)
        return np.array(pieces), np.array(shares, dtype=np.float32)


def _is_styled(word: str) -> bool:
    """Spelt with more than small letters, as are "iPhone", "mp3" and "cliché"."""
    return has_inner_capital(word) or not word.replace("\u2019", "'").isascii() or any(map(str.isdigit, word))
