"""`disguise`: the spellings that real evaders write."""

from collections.abc import Sequence
from functools import partial
from math import inf
from random import Random
from typing import Any

from more_itertools import interleave_longest
from textattack.attack_recipes import AttackRecipe
from textattack.shared import AttackedText
from wordfreq import zipf_frequency

from textattack_disp.attacks.changes import Change, Changes, Menu, Slot
from textattack_disp.attacks.members import MAX_SHARE, MAX_WORDS, MenuMember, lone_attack
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.errors import InputError
from textattack_disp.registry.attacks import Traits
from textattack_disp.text.inflection import word_forms
from textattack_disp.text.tricks import TRICKS, disguises
from textattack_disp.text.words import Word, is_content_word

_JOINED = "joined"
# Most tokenizers undo these by themselves, or leave the word whole. They are tried after the others.
_WEAK = frozenset({"case", "invisible", "code", "hashtag", "accent"})
_PASSES = ((1, 3), (4, 8), (8, 12), (1, 48))


class WordDisguise(Changes):
    """Disguises one word, or joins it to the next.

    Args:
        tricks: The families to use. None means all.
    """

    def __init__(self, tricks: Sequence[str] | str | None = None) -> None:
        known = [*TRICKS, _JOINED]
        self.tricks = known if tricks is None else [tricks] if isinstance(tricks, str) else list(tricks)
        if not self.tricks or not set(self.tricks) <= set(known):
            raise InputError(f"tricks must be among {', '.join(known)}; got {tricks!r}")

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        joined, slots = text.text, {}
        for word, following in zip(words, [*words[1:], None], strict=False):
            if len(word.text) > 1 and not word.text.isdigit():
                neighbour = following if following and joined[word.end : following.start] == " " else None
                slots[word] = Slot(word.start, word.end, partial(self._options, word, neighbour, rng.random()))
        return Menu([slots[word] for word in sorted(slots, key=unlikeliness)])

    def _options(self, word: Word, neighbour: Word | None, seed: float) -> list[Change]:
        """One of each family first, since a defence may undo all but a few."""
        rng, families = Random(seed), []
        for trick in sorted(self.tricks, key=lambda trick: (trick in _WEAK, rng.random())):
            if trick != _JOINED:
                spellings = disguises(word.text, trick)
                rng.shuffle(spellings)
                families.append([Change(word.start, word.end, spelling, trick) for spelling in spellings])
            elif neighbour:
                families.append([Change(word.start, neighbour.end, word.text + neighbour.text, trick, changed=2)])
        return list(interleave_longest(*families))


def unlikeliness(word: Word) -> tuple[bool, bool, float]:
    """Sorts first the words that a class most often hangs on: content words, then adjectives, then rare ones."""
    lower = word.text.lower()
    return not is_content_word(lower), "JJ" not in word_forms(lower), zipf_frequency(lower, "en")


def disguise_member(tricks: Sequence[str] | str | None = None) -> MenuMember:
    return MenuMember("disguise", WordDisguise(tricks), _PASSES, label_queries=200)


class Disguise(AttackRecipe):
    """Respells the words that matter so that a reader still sees them."""

    needs = "labels"
    traits = Traits(usual_queries=(30, 1_500, inf))

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        tricks: Sequence[str] | str | None = None,
        max_words: int | None = MAX_WORDS,
        max_share: float = MAX_SHARE,
        seed: int | None = None,
    ) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            tricks: The families of disguise to use. None means all.
            max_words: The most words to change, or None for any number.
            max_share: The share of the words that may change, where that is more.
            seed: With the text, it decides every random choice. None follows TextAttack's `--random-seed`.
        """
        member = disguise_member(tricks)
        return lone_attack(model_wrapper, member.changes, member, max_words=max_words, max_share=max_share, seed=seed)
