"""`padding`: harmless remarks before or after a text, after Gröndahl et al. (2018)."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.shared import AttackedText

from textattack_disp.attacks.attacked_text import fields_at
from textattack_disp.attacks.changes import MAX_ADDED_WORDS, Change, Changes, Menu, Plan, Slot
from textattack_disp.attacks.members import MenuMember, lone_attack
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.errors import InputError
from textattack_disp.text.asides import ASIDES
from textattack_disp.text.words import Word, find_words

_PASSES = ((0, 8), (0, 16), (0, 64))


class Asides(Changes):
    """Puts one remark before a text or after it. Of a pair, it pads the last text whose words may change.

    Args:
        phrases: The remarks. None means the built-in ones.
    """

    def __init__(self, phrases: Sequence[str] | str | None = None) -> None:
        self.phrases = list(ASIDES if phrases is None else [phrases] if isinstance(phrases, str) else phrases)
        if not self.phrases or not all(isinstance(phrase, str) and phrase.strip() for phrase in self.phrases):
            raise InputError(f"phrases must be one or more texts, none of them empty; got {phrases!r}")

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        # Words that must stay are no reason not to pad.
        if not (words := words or find_words(text.text)):
            return Menu([])
        origin, field = [(origin, field) for origin, field in fields_at(text) if origin <= words[-1].start][-1]
        end = origin + len(field.rstrip())
        # Without a stop, the remark would read as part of the last sentence.
        after = " {}" if field.rstrip()[-1] in ".!?" else ". {}"
        places = ((end, after), (origin, "{} "))
        slots = [Slot(at, at, partial(self._options, at, pattern, rng.random())) for at, pattern in places]
        return Menu(slots, [_says_nothing_twice])

    def _options(self, at: int, pattern: str, seed: float) -> list[Change]:
        phrases = Random(seed).sample(self.phrases, len(self.phrases))
        return [Change(at, at, pattern.format(p), "padding", changed=0, added=len(p.split())) for p in phrases]


def _says_nothing_twice(plan: Plan) -> bool:
    remarks = [change.after.strip(". ") for change in plan if change.added]
    return len(set(remarks)) == len(remarks)


def padding_member(phrases: Sequence[str] | str | None = None) -> MenuMember:
    return MenuMember("padding", Asides(phrases), _PASSES, label_queries=100)


class Padding(AttackRecipe):
    """Adds a remark before the text, after it, or both, and changes none of its words."""

    needs = "labels"

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        phrases: Sequence[str] | str | None = None,
        max_added: int = MAX_ADDED_WORDS,
        seed: int | None = None,
    ) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            phrases: Remarks that leave the label of any text as it was. None means the built-in ones.
            max_added: The most words to add.
            seed: With the text, it decides every random choice. None follows TextAttack's `--random-seed`.
        """
        if not isinstance(max_added, int) or max_added < 1:
            raise InputError(f"max_added must be a whole number above 0, not {max_added!r}")
        member = padding_member(phrases)
        return lone_attack(model_wrapper, member.changes, member, max_added=max_added, seed=seed)
