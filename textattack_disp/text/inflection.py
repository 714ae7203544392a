"""Which words can stand in the same place in a sentence."""

from functools import lru_cache

import regex

from textattack_disp.text.edits import Edit
from textattack_disp.text.words import Word

_PARTS = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_ARTICLE = regex.compile(r"\b(an?)\s+$", regex.IGNORECASE)
# Not the last letter of "Q&A" or "grade-A".
_OWN_ARTICLE = regex.compile(r"(?<![\w&/-])(an?) $", regex.IGNORECASE)
_VOWEL_SOUND = regex.compile(r"(?!uni(?![mn])|us[eu]|ut[io]|ubi|unan|eu|one|once)[aeiou]|hon[eo]|hour|heir")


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


def part_of_speech(tag: str) -> str | None:
    """NOUN, VERB, ADJ or ADV for a Penn tag."""
    return _PARTS.get(tag[:2])


@lru_cache(maxsize=1 << 16)
def lemma_of(word: str, part: str) -> str | None:
    """The dictionary form of a lower-case word, if it can be this part of speech."""
    from lemminflect import getAllLemmas

    return next(iter(getAllLemmas(word, part).get(part, ())), None)


@lru_cache(maxsize=1 << 16)
def inflected(lemma: str, tag: str) -> str | None:
    """A lemma in the form that a Penn tag names, if it has that form."""
    from lemminflect import getAllInflections

    forms = getAllInflections(lemma, part_of_speech(tag))
    # A regular verb lists its past tense alone.
    found = forms.get(tag) or (forms.get("VBD") if tag == "VBN" else None)
    return found[0] if found else lemma if tag in ("JJ", "RB", "NN") and not word_forms(lemma) else None


def suits_article(before: str, word: str) -> bool:
    """Whether a lower-case word agrees with any "a" or "an" that ends the text before it."""
    article = _ARTICLE.search(before[-8:])
    return not article or (article[1].lower() == "an") == bool(_VOWEL_SOUND.match(word))


def exchanged(text: str, word: Word, other: str) -> Edit:
    """`other` in a word's place. If an "a" or "an" before it no longer agrees, the edit corrects that too."""
    start, after = word.start, other
    article = _OWN_ARTICLE.search(text, max(0, start - 8), start)
    if article and not suits_article(article[0], other.lower()):
        ending = "" if len(article[1]) == 2 else "N" if word.text.isupper() and article[1].isupper() else "n"
        start, after = article.start(), f"{article[1][0]}{ending} {other}"
    return Edit(start, word.end, text[start : word.end], after)
