"""Words that could take another's place: from WordNet, word vectors and a masked LM, inflected to fit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM
from wordfreq import zipf_frequency

from textattack_disp.models.encoder import Encoder, language_head
from textattack_disp.models.hub import DISTILBERT, Source, load_pretrained
from textattack_disp.models.meaning import sentence_encoder
from textattack_disp.models.runtime import for_inference
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.models.vectors.table import Floats, WordVectors, largest
from textattack_disp.text.inflection import inflected, lemma_of, part_of_speech, suits_article, word_forms
from textattack_disp.text.wordnet import opposites, synonyms
from textattack_disp.text.words import Word, is_content_word

_NEIGHBOURS, _PREDICTIONS = 100, 60
_PARTS = ("NOUN", "VERB", "ADJ", "ADV")
_CONTEXT_CHARACTERS = 200
# The masked LM cannot score a word of several pieces in one place. Such a word gets a fit that just passes.
_UNKNOWN_FIT = -11.0
# A rare word is unlikely anywhere, which says nothing of its grammar. Each step down the Zipf scale earns this much.
_USUAL_ZIPF, _CREDIT_FOR_RARITY = 4.5, 1.5
# A substitute may be this much less likely than the word itself, or than a usual content word if that is less.
_USUAL_FIT, _FIT_MARGIN = -7.0, 4.0
_MAX_CHANGE_OF_TONE = 0.2
_PLEASANT = "good great excellent wonderful beautiful pleasant enjoyable brilliant kind charming delightful success"
_UNPLEASANT = "bad poor terrible awful ugly unpleasant boring stupid cruel annoying dreadful failure"
# Words of grammar and number that the stop list lacks. They have no synonyms.
_CLOSED_WORDS = (
    "would could might must may shall ought one two three four five six seven eight nine ten never nothing none "
    "nobody nowhere neither without hardly scarcely barely less least even though although despite"
)
CLOSED = frozenset(_CLOSED_WORDS.split())


class Gap(NamedTuple):
    """A word's place in a text."""

    left: str
    right: str
    predicted: dict[str, float]
    """The likeliest words, with their probabilities."""
    fit: Callable[[str], float | None]
    """A word's log-probability, with credit for rarity. None for a word of several pieces."""

    def votes(self) -> defaultdict[str, float]:
        """How much the predicted words speak for each Penn tag."""
        votes: defaultdict[str, float] = defaultdict(float)
        for other, chance in self.predicted.items():
            for tag in (forms := word_forms(other)) if is_content_word(other) else ():
                votes[tag] += chance**0.5 / len(forms)
        return votes

    def likeliest(self, tags: Iterable[str]) -> str | None:
        return max(sorted(tags), key=self.votes().__getitem__, default=None)


class Substitute(NamedTuple):
    word: str
    kinship: float
    """The chance, by WordNet, that both words are meant in one sense."""
    nearness: float
    """The cosine of the word vectors."""
    fit: float
    """The masked LM's log-probability of the word in this place, with credit for rarity."""
    is_grammatical: bool
    change_of_tone: float
    """How much more pleasant its vector is."""

    @property
    def merit(self) -> float:
        """How good a synonym it is here. The three sources err differently, so their sum errs less."""
        return float(self.nearness + 0.6 * self.kinship**0.5 + 0.02 * (min(self.fit, -5) + 10))

    @property
    def is_plausible(self) -> bool:
        """Whether it suits the sentence, and has much the word's tone."""
        return self.is_grammatical and abs(self.change_of_tone) <= _MAX_CHANGE_OF_TONE


class Substitutes:
    """Proposes words of the same part of speech and form, none of which WordNet knows as an opposite.

    Args:
        source: A masked LM.
        vectors: Word vectors. None means the default ones.
    """

    def __init__(self, source: Source = DISTILBERT, vectors: WordVectors | None = None) -> None:
        self._arguments = source, vectors
        model, self._tokenizer = load_pretrained(AutoModelForMaskedLM, source)
        # The head stays unpacked, because a latent attack passes gradients through it.
        setattr(model, model.base_model_prefix, for_inference(model.base_model))
        self.encoder = Encoder(model.to(model.base_model.device).requires_grad_(False), self._tokenizer)
        self.vectors = vectors or default_vectors()
        # With its last layer taken out, the head can score a few words without scoring them all.
        self.output = model.get_output_embeddings()
        model.set_submodule(next(name for name, part in model.named_modules() if part is self.output), nn.Identity())
        self.head = language_head(model)
        self._pieces = lru_cache(1 << 15)(self.encoder.pieces)
        self._tone = tone_axis(self.vectors)

    def __reduce__(self) -> tuple[Any, ...]:
        return (default_substitutes, ()) if self._arguments == (DISTILBERT, None) else (Substitutes, self._arguments)

    def __call__(self, text: str, words: Sequence[Word]) -> list[list[Substitute]]:
        """The lower-case substitutes for each of some words of a text, best first."""
        return [self.for_gap(w.text.lower(), gap) for w, gap in zip(words, self.gaps(text, words), strict=True)]

    @torch.no_grad()
    def gaps(self, text: str, words: Sequence[Word]) -> list[Gap]:
        """What the masked LM expects in the place of each of some words of a text."""
        lefts = [text[max(0, word.start - _CONTEXT_CHARACTERS) : word.start] for word in words]
        rights = [text[word.end : word.end + _CONTEXT_CHARACTERS] for word in words]
        found: dict[int, Gap] = {}
        for rows, states in self.encoder.read(list(map(self.encoder.gap_window, lefts, rights))):
            for row, fits in zip(rows, self.output(self.head(states)).log_softmax(dim=1).cpu(), strict=True):
                top = fits.topk(min(_PREDICTIONS, len(fits))).indices.tolist()
                predicted = {self._tokenizer.decode([at]).strip().lower(): float(fits[at].exp()) for at in top}
                found[row] = Gap(lefts[row], rights[row], predicted, partial(self._fit, fits))
        return [found[row] for row in range(len(words))]

    def uninflected(self, word: str, min_nearness: float) -> list[Substitute]:
        """Near words in any form, by TextFooler's rule: the same part of speech, or a noun for a verb.

        Args:
            word: A lower-case word. If it is a name or unknown, any part of speech will do.
            min_nearness: The least cosine.
        """
        own, matrix, parts = self._vector(word), self.vectors.matrix, _broad_parts(word)
        opposed = {other for part in _PARTS for other in opposites(lemma_of(word, part) or word, part)}
        cosines = matrix @ own
        near = {self.vectors.words[row]: row for row in largest(cosines, _NEIGHBOURS) if cosines[row] >= min_nearness}
        return [
            Substitute(other, 0.0, float(cosines[row]), _UNKNOWN_FIT, False, float((matrix[row] - own) @ self._tone))
            for other, row in near.items()
            if other != word and is_content_word(other) and not {word, other} & CLOSED
            if (not parts or parts & _broad_parts(other)) and opposed.isdisjoint(lemma_of(other, p) for p in _PARTS)
        ]

    def for_gap(self, word: str, gap: Gap, *, only_kin: bool = False) -> list[Substitute]:
        """The substitutes for a lower-case word, best first. `only_kin` keeps to those that WordNet links to it."""
        if word in CLOSED or not (tag := gap.likeliest(_tags(word))) or not (part := part_of_speech(tag)):
            return []
        lemma, own = lemma_of(word, part) or word, self._vector(word)
        kin, opposed = synonyms(lemma, part), opposites(lemma, part)
        nearest = largest(self.vectors.matrix @ own, _NEIGHBOURS) if own.any() and not only_kin else []
        near = [*(self.vectors.words[row] for row in nearest), *(() if only_kin else gap.predicted)]
        lemmas = dict.fromkeys([*kin, *filter(None, (lemma_of(other, part) for other in near))])
        forms = {inflected(other, tag): other for other in lemmas if other != lemma and other not in opposed}
        floor = min(gap.fit(word) or _UNKNOWN_FIT, _USUAL_FIT) - _FIT_MARGIN
        found = []
        for form, other in forms.items():
            if form and form != word and form not in CLOSED and is_content_word(form) and zipf_frequency(form, "en"):
                row, fit = self.vectors.rows.get(form, self.vectors.rows.get(other)), gap.fit(form) or _UNKNOWN_FIT
                nearness, tone = 0.0, 0.0
                if row is not None:
                    nearness, tone = (self.vectors.matrix[row] @ own), (self.vectors.matrix[row] - own) @ self._tone
                # "Working" is near "work" and "heartbeat" near "heart" by their spelling alone.
                is_derived = other not in kin and (other.startswith(lemma) or lemma.startswith(other))
                is_grammatical = fit >= floor and suits_article(gap.left, form) and not is_derived
                found.append(Substitute(form, kin.get(other, 0.0), float(nearness), fit, is_grammatical, float(tone)))
        return sorted(found, key=lambda substitute: -substitute.merit)

    def _fit(self, fits: Tensor, word: str) -> float | None:
        if len(pieces := self._pieces(f" {word}")) != 1:
            return None
        return float(fits[pieces[0]]) + _CREDIT_FOR_RARITY * max(0.0, _USUAL_ZIPF - zipf_frequency(word, "en"))

    def _vector(self, word: str) -> Floats:
        vectors = self.vectors
        if word not in vectors.rows and vectors is not default_vectors():
            return np.zeros(vectors.matrix.shape[1], dtype=np.float32)
        own = vectors.matrix[vectors.rows[word]] if word in vectors.rows else sentence_encoder()([word])[0].numpy()
        return np.asarray(own)


def stands_alone(text: str, word: Word) -> bool:
    """A part of "well-made" has no synonym of its own."""
    before, after = text[max(0, word.start - 2) : word.start], text[word.end : word.end + 2]
    return not (before[:1].isalpha() and before[1:] == "-") and not (after[:1] == "-" and after[1:].isalpha())


def _broad_parts(word: str) -> set[str]:
    return {tag[:2].replace("VB", "NN") for tag in word_forms(word)}


def tone_axis(vectors: WordVectors) -> Floats:
    """Opposites lie close together, and differ most along this line."""
    good, bad = (
        vectors.matrix[[vectors.rows[word] for word in words.split() if word in vectors.rows]].sum(axis=0)
        for words in (_PLEASANT, _UNPLEASANT)
    )
    axis: Floats = (good - bad) / max(float(np.linalg.norm(good - bad)), 1e-9)
    return axis


def _tags(word: str) -> set[str]:
    own = set(word_forms(word)) or {tag for tag in ("JJ", "RB", "NN") if synonyms(word, part_of_speech(tag) or "")}
    if "VBD" in own:
        own.add("VBN")
    if {"NN", "NNS"} <= own:
        # The tables list many nouns in both numbers.
        own.remove("NNS" if lemma_of(word, "NOUN") == word else "NN")
    return own


@cache
def default_substitutes() -> Substitutes:
    return Substitutes()
