"""The words that FGWS and RS&V may put in a word's place."""

from functools import lru_cache

from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.text.inflection import lemma_of
from textattack_disp.text.wordnet import opposites, synonyms

_PARTS = ("NOUN", "VERB", "ADJ", "ADV")
_FROM_WORDNET = 10


@lru_cache(1 << 16)
def related_words(word: str, neighbours: int, min_cosine: float) -> tuple[str, ...]:
    """A lower-case word's likeliest synonyms in WordNet, and its nearest words by the default vectors."""
    lemmas, vectors = {part: lemma_of(word, part) or word for part in _PARTS}, default_vectors()
    chances = [(chance, other) for part, lemma in lemmas.items() for other, chance in synonyms(lemma, part).items()]
    listed = [other for _, other in sorted(chances, reverse=True)[:_FROM_WORDNET]]
    near = [
        other
        for other in vectors.neighbours(word)[:neighbours]
        if vectors.matrix[vectors.rows[word]] @ vectors.matrix[vectors.rows[other]] >= min_cosine
    ]
    # These vectors put opposites close together.
    opposed = {other for part, lemma in lemmas.items() for other in opposites(lemma, part)}
    return tuple(o for o in dict.fromkeys(listed + near) if o != word and o not in opposed)
