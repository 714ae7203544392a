"""Rewording that keeps a text's meaning, and so its label. No part of it knows the victim or its task.

A thesaurus vouches for a word's strength and tone, a masked LM for its sense and grammar in the sentence, and an
entailment model has the last word on the whole text.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import regex
from wordfreq import zipf_frequency

from textattack_disp.models.meaning import entailment
from textattack_disp.models.vectors.substitutes import CLOSED, Gap, Substitute, Substitutes, stands_alone
from textattack_disp.text.diff import edits_between
from textattack_disp.text.inflection import lemma_of, part_of_speech, suits_article, word_forms
from textattack_disp.text.thesaurus import Sense, senses, tags_of
from textattack_disp.text.wordnet import synonyms
from textattack_disp.text.words import Word, is_content_word, starts_sentence

Pair = tuple[str, str]

# Margins are differences of the masked LM's log-probabilities. First, how far a sense's best word may trail the word
# itself: in a set phrase such as "makes sense", every synonym trails far.
_USUAL_SENSE_MARGIN, _OTHER_SENSE_MARGIN, _SLACK = 5.0, 2.5, 1.5
# How far a sense may trail the best one, and the head start of a word's usual sense.
_RIVAL_MARGIN, _HEAD_START = 1.5, 2.0
# How far a substitute may trail. It is narrow for a verb, which must suit its objects, and for a word of many senses.
_MARGIN, _NARROW_MARGIN = 6.0, 3.0
# Log-probabilities of a word that is part of a phrase, of one that suits its place, and of one that says nothing.
_EXPECTED, _LIKELY, _UNLIKELY = -2.0, -5.0, -9.0
_COMPLEMENT = regex.compile(
    r"\s+(?:about|along|around|as|at|away|back|down|for|from|in|into|of|off|on|out|over|that|through|to|up|with)\b",
    regex.IGNORECASE,
)
# WordNet ignores strength and tone, so the word vectors must agree with it. These are the least kinship, that for a
# word of several pieces, which the masked LM cannot judge, and the least nearness. Nouns seldom carry strength or tone.
_FLOORS, _NOUN_FLOORS = (0.05, 0.5, 0.3), (0.02, 0.2, 0.1)
# WordNet has polite synonyms for these, and one such word can be what makes a text offensive.
_COARSE = regex.compile(
    r"fuck|shit|bitch|cunt|whore|slut|piss|damn|bastard|nigg|retard|asshole|arsehole|bollock"
    r"|^(?:ass|arse|cock|crap|dick|dyke|fag|faggot|hell|homo|prick|puss|queer|screw|tit|turd|twat)(?:e?s|p?y|ies)?$"
)
_CONTEXT_CHARACTERS = 150
_MAX_CONTRADICTION, _MIN_ENTAILMENT = 0.5, 0.8


@lru_cache(maxsize=1 << 16)
def usual_synonyms(word: str) -> tuple[str, ...]:
    """Words with the usual sense, strength, tone and form of a lower-case word, closest first. It runs no model."""
    usual = [sense for sense in senses(word) if sense.is_usual]
    found = [*(other for sense in usual for other in sense.plain), *(other for sense in usual for other in sense.near)]
    return tuple(other for other in dict.fromkeys(found) if other != word)


def may_reword(text: str, word: Word) -> bool:
    """Whether a word has synonyms, and is no name or part of a compound. It runs no model."""
    is_name = word.text.istitle() and not starts_sentence(text, word)
    lower = word.text.lower()
    return not is_name and stands_alone(text, word) and (bool(senses(lower)) or _has_kin(lower))


def synonyms_in_context(model: Substitutes, text: str, words: Sequence[Word]) -> list[list[str]]:
    """For each of some words of a text, the lower-case words that say the same in its place, the rarest first.

    One may need the other of "a" and "an", which `exchanged` sees to.
    """
    open_words = [word for word in words if may_reword(text, word)]
    gaps = dict(zip(open_words, model.gaps(text, open_words), strict=True))
    return [_synonyms(model, word.text.lower(), gaps[word]) if word in gaps else [] for word in words]


def keeps_meaning(pairs: Sequence[Pair]) -> list[bool]:
    """For each original and its rewording, whether they say the same: each entails the other.

    The entailment model knows few rare words. So if all new words are the thesaurus's, it must only find no
    contradiction.
    """
    groups = [passages(*pair) for pair in pairs]
    flat = [pair for group in groups for pair in group]
    forth, back = entailment()([*flat, *(pair[::-1] for pair in flat)]).reshape(2, len(flat), 2)
    verdicts = (
        contradicts <= _MAX_CONTRADICTION if _is_listed(*pair) else entails >= _MIN_ENTAILMENT
        for pair, (entails, contradicts) in zip(flat, ((forth + back) / 2).tolist(), strict=True)
    )
    return [all(list(islice(verdicts, len(group)))) for group in groups]


def passages(before: str, after: str) -> list[Pair]:
    """An entailment model learnt on sentences, and would overlook one word in a long text."""
    if len(before) <= 2 * _CONTEXT_CHARACTERS:
        return [(before, after)]
    pairs = []
    for edit in edits_between(before, after):
        left = before[max(0, edit.start - _CONTEXT_CHARACTERS) : edit.start]
        right = before[edit.end : edit.end + _CONTEXT_CHARACTERS]
        pairs.append((left + edit.before + right, left + edit.after + right))
    return pairs


def _is_listed(before: str, after: str) -> bool:
    edits = edits_between(before.lower(), after.lower())
    changes = [(edit.before, edit.after) for edit in edits if {edit.before, edit.after} != {"a", "an"}]
    return all(any(new in sense.words for sense in senses(old)) for old, new in changes)


@lru_cache(maxsize=1 << 16)
def _has_kin(word: str) -> bool:
    parts = {part for tag in word_forms(word) if (part := part_of_speech(tag))} or {"ADJ", "ADV", "NOUN"}
    kinships = (kinship for part in parts for kinship in synonyms(lemma_of(word, part) or word, part).values())
    is_open = is_content_word(word) and word not in CLOSED and not _COARSE.search(word)
    return is_open and max(kinships, default=0) >= _NOUN_FLOORS[0]


def _synonyms(model: Substitutes, word: str, gap: Gap) -> list[str]:
    tag, own = gap.likeliest(tags_of(word)) or "", gap.fit(word) or _UNLIKELY
    # "Gives up" and "afraid of" take their next word along, which a synonym may not.
    is_bound = bool(_COMPLEMENT.match(gap.right)) and (tag[:2] == "VB" or (tag[:2] == "JJ" and own > _LIKELY))
    # The masked LM cannot tell a participle from an adjective.
    tags = (tag, "JJ") if tag in ("VBD", "VBG", "VBN") else (tag,)
    found = {
        other
        for sense in _senses_meant([sense for sense in senses(word) if sense.tag in tags], own, gap)
        for other in sense.words
        if other != word and _fits(other, sense, own, gap, is_bound)
    }
    if _has_kin(word) and not is_bound:
        found |= {other.word for other in model.for_gap(word, gap, only_kin=True) if _is_close(other, tag, own, gap)}
    # A victim has seen least of the rare words.
    return sorted(found, key=lambda other: (zipf_frequency(other, "en"), other))


def _senses_meant(readings: Sequence[Sense], own: float, gap: Gap) -> list[Sense]:
    """Those whose other words the masked LM would also write here."""
    scores: dict[Sense, float] = {}
    for sense in readings:
        support = _support(sense, gap)
        # A word of opinion is often expected without being part of a phrase.
        slack = _SLACK if sense.tag in ("JJ", "RB") else 0.0
        if support is None:
            if sense.is_usual and own < _EXPECTED + slack:
                scores[sense] = own
        elif sense.is_usual and support >= own - _USUAL_SENSE_MARGIN - slack:
            scores[sense] = support + _HEAD_START
        elif support >= max(own - _OTHER_SENSE_MARGIN, _UNLIKELY):
            scores[sense] = support
    return [sense for sense, score in scores.items() if score >= max(scores.values()) - _RIVAL_MARGIN]


def _support(sense: Sense, gap: Gap) -> float | None:
    judged = (other for other in sense.plain + sense.ambiguous if suits_article(gap.left, other))
    return max(filter(None, map(gap.fit, judged)), default=None)


def _fits(other: str, sense: Sense, own: float, gap: Gap, is_bound: bool) -> bool:
    # After the wrong article, the masked LM would refuse any word.
    if (fit := gap.fit(other)) is None or not suits_article(gap.left, other):
        return other not in sense.ambiguous and not is_bound
    if other in sense.ambiguous:
        return fit >= max(own, _support(sense, gap) or own) - _NARROW_MARGIN
    return fit >= (own - _NARROW_MARGIN if is_bound or sense.tag[:2] == "VB" else min(own, _LIKELY) - _MARGIN)


def _is_close(other: Substitute, tag: str, own: float, gap: Gap) -> bool:
    min_kinship, min_unjudged_kinship, min_nearness = _NOUN_FLOORS if tag[:2] == "NN" else _FLOORS
    if not other.is_plausible or other.nearness < min_nearness or _COARSE.search(other.word):
        return False
    if gap.fit(other.word) is None:
        return other.kinship >= min_unjudged_kinship and own < _EXPECTED
    return other.kinship >= min_kinship and other.fit >= own - _NARROW_MARGIN
