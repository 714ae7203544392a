"""`synonym`: other words for the same thing."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from math import cos, pi
from random import Random
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.shared import AttackedText

from textattack_disp.attacks.changes import Change, Changes, Menu, Plan, Slot, as_edits
from textattack_disp.attacks.climbing import AFRESH
from textattack_disp.attacks.disguise import unlikeliness
from textattack_disp.attacks.members import MAX_SHARE, MAX_WORDS, MenuMember, lone_attack
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.models.meaning import Embed, sentence_encoder
from textattack_disp.models.rewording import keeps_meaning, may_reword, synonyms_in_context
from textattack_disp.models.vectors.substitutes import default_substitutes
from textattack_disp.text.edits import apply_edits
from textattack_disp.text.inflection import exchanged
from textattack_disp.text.words import Word, find_words, is_content_word, match_case

_TRICK = "synonym"
_PASSES = ((2, 8), (4, 56))
_LOOSE_PASSES = ((0, 10), (0, 40), AFRESH, (0, 50))
# TextFooler's conditions, as TextAttack has them.
_CANDIDATES, _MIN_WORD_COSINE, _WINDOW_WORDS, _MIN_ANGULAR_SIMILARITY = 50, 0.5, 15, 0.840845
# Opposites that WordNet does not list. TextFooler's vectors are trained to keep those apart, and ours are not.
_MAX_LOOSE_CHANGE_OF_TONE = 0.3


class WordSynonym(Changes):
    """Puts another word in a content word's place, in the same grammatical form.

    Args:
        loose: Apply TextFooler's conditions instead of the checks of meaning and grammar.
        similarity: For `loose`, a function from texts to unit vectors. None means MiniLM.
    """

    def __init__(self, *, loose: bool = False, similarity: Embed | None = None) -> None:
        self.loose, self._similarity = loose, similarity

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        joined = text.text
        content = [word for word in words if (is_content_word(word.text) if self.loose else may_reword(joined, word))]
        content.sort(key=unlikeliness)
        slots = [Slot(word.start, word.end, partial(self._options, joined, word)) for word in content]
        if self.loose:
            is_similar = cache(partial(self._is_similar, joined, find_words(joined)))
            return Menu(slots, [lambda plan: all(map(is_similar, _synonyms_in(plan)))])
        return Menu(slots, [lambda plan: _is_faithful(joined, _synonyms_in(plan))])

    def _options(self, text: str, word: Word) -> list[Change]:
        if not self.loose:
            return list(_faithful_options(text, word))
        substitutes = default_substitutes()
        [found] = substitutes(text, [word])
        related = [s for s in found if s.kinship or s.nearness >= _MIN_WORD_COSINE]
        related += substitutes.uninflected(word.text.lower(), _MIN_WORD_COSINE)
        kept = list(dict.fromkeys(s.word for s in related if abs(s.change_of_tone) <= _MAX_LOOSE_CHANGE_OF_TONE))
        return [Change(word.start, word.end, match_case(other, word.text), _TRICK) for other in kept[:_CANDIDATES]]

    def _is_similar(self, text: str, words: Sequence[Word], change: Change) -> bool:
        if len(words) < _WINDOW_WORDS:
            return True
        index = sum(word.start < change.start for word in words)
        first = min(max(0, index - _WINDOW_WORDS // 2), len(words) - _WINDOW_WORDS)
        start, end = words[first].start, words[first + _WINDOW_WORDS - 1].end
        windows = [text[start:end], text[start : change.start] + change.after + text[change.end : end]]
        before, after = (self._similarity or sentence_encoder())(windows)
        return float(before @ after) >= cos(pi * (1 - _MIN_ANGULAR_SIMILARITY))


def _synonyms_in(plan: Plan) -> Plan:
    return tuple(change for change in plan if change.trick == _TRICK)


# A run searches a text once for each defence.
@lru_cache(maxsize=4096)
def _faithful_options(text: str, word: Word) -> tuple[Change, ...]:
    [others] = synonyms_in_context(default_substitutes(), text, [word])
    edits = (exchanged(text, word, match_case(other, word.text)) for other in others)
    return tuple(Change(edit.start, edit.end, edit.after, _TRICK, len(edit.after.split())) for edit in edits)


@lru_cache(maxsize=4096)
def _is_faithful(text: str, plan: Plan) -> bool:
    return not plan or keeps_meaning([(text, apply_edits(text, as_edits(text, plan)))])[0]


def synonym_member(*, loose: bool = False, similarity: Embed | None = None) -> MenuMember:
    changes = WordSynonym(loose=loose, similarity=similarity)
    return MenuMember("synonym", changes, _LOOSE_PASSES if loose else _PASSES, label_queries=100)


class Synonym(AttackRecipe):
    """Exchanges the words that matter for synonyms of the same sense, strength and tone."""

    needs = "labels"
    version = 2

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        loose: bool = False,
        max_words: int | None = MAX_WORDS,
        max_share: float | None = None,
        similarity: Embed | None = None,
        seed: int | None = None,
    ) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            loose: Apply TextFooler's conditions instead of the checks of meaning and grammar.
            max_words: The most words to change, or None for any number.
            max_share: The share of the words that may change, where that is more: a tenth, or all if `loose`.
            similarity: For `loose`, a function from texts to unit vectors. None means MiniLM.
            seed: With the text, it decides the draws of the label-only search.
        """
        member = synonym_member(loose=loose, similarity=similarity)
        share = max_share if max_share is not None else 1.0 if loose else MAX_SHARE
        return lone_attack(model_wrapper, member.changes, member, max_words=max_words, max_share=share, seed=seed)
