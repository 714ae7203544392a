"""`padding`: harmless remarks before or after a text, after Gröndahl et al. (2018)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, inf
from random import Random
from typing import Any

from more_itertools import interleave_longest, map_reduce
from textattack.attack_recipes import AttackRecipe
from textattack.shared import AttackedText

from textattack_disp.attacks.attacked_text import fields_at
from textattack_disp.attacks.changes import MAX_ADDED_WORDS, Change, Changes, Limit, Menu, Plan, Slot
from textattack_disp.attacks.climbing import Climb, Passes, first_flip
from textattack_disp.attacks.members import MenuMember, lone_attack
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.queries import Queries
from textattack_disp.errors import InputError
from textattack_disp.text.asides import ASIDES, ASIDES_BY_KIND
from textattack_disp.text.words import Word, find_words

Phrases = Sequence[str] | str | None

# For each round: the remarks of a kind that are tried alone, and the pass that pairs the best.
_DEPTHS, _PASSES = (2, 6, None), ((0, 6), (0, 12), (0, 42))
_MOST_KINDS = 128


class Asides(Changes):
    """Puts one remark before a text or after it. Of a pair, it pads the last text whose words may change.

    Args:
        phrases: The remarks. None means the built-in ones.
    """

    def __init__(self, phrases: Phrases = None) -> None:
        self.phrases = list(ASIDES if phrases is None else [phrases] if isinstance(phrases, str) else phrases)
        if not self.phrases or not all(isinstance(phrase, str) and phrase.strip() for phrase in self.phrases):
            raise InputError(f"phrases must be one or more texts, none of them empty; got {phrases!r}")
        # Nothing is known of the user's own, so each is a kind by itself.
        kinds = ASIDES_BY_KIND if phrases is None else [[phrase] for phrase in self.phrases]
        self.kinds = {phrase.strip(". "): number for number, kind in enumerate(kinds) for phrase in kind}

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


def _remark(change: Change) -> str:
    """The same on either side of the text."""
    return change.after.strip(". ")


def _says_nothing_twice(plan: Plan) -> bool:
    remarks = [_remark(change) for change in plan if change.added]
    return len(set(remarks)) == len(remarks)


class PaddedMember(MenuMember):
    """Climbs on from the best remarks that have been found for the text, and tries the next best first."""

    def climb(self, queries: Queries, menu: Menu, limit: Limit) -> Plan | None:
        return _climb_on(queries, menu, limit, self.passes)


@dataclass(frozen=True)
class PaddingMember(MenuMember):
    """Successive halving: each round tries more remarks of fewer kinds alone, and then the best of all in pairs."""

    changes: Asides

    def climb(self, queries: Queries, menu: Menu, limit: Limit) -> Plan | None:
        if not menu.slots:
            return None
        # In front of the text, since the end of a long one is cut off.
        fitting = [change for change in menu.slots[-1].options if limit.allows((change,))]
        kinds = list(map_reduce(fitting, lambda change: self.changes.kinds[_remark(change)]).values())[:_MOST_KINDS]
        for depth, one_pass in zip(_DEPTHS, self.passes, strict=True):
            alone: list[Plan] = [(change,) for change in interleave_longest(*(kind[:depth] for kind in kinds))]
            # Under a small budget, this must leave queries for the pairs.
            with queries.spending(queries.left / 2):
                if flip := first_flip(queries, menu, alone):
                    return flip
            if flip := _climb_on(queries, menu, limit, [one_pass]):
                return flip
            known = queries.known_losses()
            kinds.sort(key=lambda kind: -max(known.get((change,), -inf) for change in kind))
            del kinds[ceil(len(kinds) / 2) :]
        return None


def _climb_on(queries: Queries, menu: Menu, limit: Limit, passes: Passes) -> Plan | None:
    known = {plan: loss for plan, loss in queries.known_losses().items() if all(change.added for change in plan)}
    alone = {_remark(plan[0]): loss for plan, loss in known.items() if len(plan) == 1}

    def best_first(gap: Slot) -> Slot:
        return replace(gap, make_options=lambda: sorted(gap.options, key=lambda c: -alone.get(_remark(c), -inf)))

    allowed = (plan for plan in known if limit.allows(plan) and _says_nothing_twice(plan))
    start = max(allowed, key=known.__getitem__, default=())
    queries.keep_if_closest(start)
    slots = [slot if slot.is_word else best_first(slot) for slot in menu.slots]
    return Climb(queries, replace(menu, slots=slots), limit, start).run(passes)


def padding_member(phrases: Phrases = None) -> PaddingMember:
    return PaddingMember("padding", Asides(phrases), _PASSES, label_queries=200)


class Padding(AttackRecipe):
    """Adds a remark before the text, after it, or both, and changes none of its words."""

    needs = "labels"
    version = 2

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        phrases: Phrases = None,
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
