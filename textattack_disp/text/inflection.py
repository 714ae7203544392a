"""Which words can stand in the same place in a sentence."""

from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def word_forms(word: str) -> frozenset[str]:
    """The Penn tags that a lower-case word can have: NNS and VBZ for "films". Empty for a name or unknown word."""
    from lemminflect import getAllInflections, getAllLemmas

    return frozenset(
        tag
        for part, lemmas in getAllLemmas(word).items()
        for lemma in lemmas
        for tag, forms in getAllInflections(lemma, part).items()
        if word in forms
    )


def may_replace(word: str, substitute: str) -> bool:
    """Whether the two share a form. Any known word may replace an unknown one."""
    own, other = word_forms(word.lower()), word_forms(substitute.lower())
    return bool(own & other if own else other)
