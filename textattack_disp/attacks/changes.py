"""What the searches choose from: places in a text, and the changes that each place allows.

A search works on plain strings and offsets. TextAttack's `AttackedText` costs time in step with a text's length, so one
is built only for a result.
"""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple

from more_itertools import interleave_longest
from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_disp.attacks.attacked_text import edited, open_words
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Edit
from textattack_disp.text.words import Word, find_words

MAX_ADDED_WORDS = 12


class Change(NamedTuple):
    """`start:end` of the original becomes `after`, which changes and adds so many words."""

    start: int
    end: int
    after: str
    trick: str
    changed: int = 1
    added: int = 0

    def clashes(self, other: "Change") -> bool:
        return (self.start < other.end and other.start < self.end) or self[:2] == other[:2]


# Changes that do not clash, in the text's order.
Plan = tuple[Change, ...]


def with_change(plan: Iterable[Change], change: Change) -> Plan:
    """`plan` with `change` in the place of whatever it clashes with."""
    return tuple(sorted([change, *(other for other in plan if not other.clashes(change))]))


def without(plan: Plan, *unwanted: Change) -> Plan:
    return tuple(change for change in plan if change not in unwanted)


def as_edits(text: str, plan: Plan) -> list[Edit]:
    return [Edit(change.start, change.end, text[change.start : change.end], change.after) for change in plan]


class Limit(NamedTuple):
    """The most words that a plan may change, and add."""

    changed: int
    added: int = MAX_ADDED_WORDS

    @classmethod
    def of(cls, text: str, max_words: int | None, max_share: float, max_added: int = MAX_ADDED_WORDS) -> "Limit":
        """The larger of `max_words` and a share of the words. With no `max_words`, any number."""
        if max_words is None:
            return cls(len(text), max_added)
        return cls(max(max_words, int(max_share * len(find_words(text)) + 1e-9)), max_added)

    def allows(self, plan: Plan) -> bool:
        return sum(c.changed for c in plan) <= self.changed and sum(c.added for c in plan) <= self.added


def check_limit(max_words: int | None, max_share: float) -> None:
    if not (max_words is None or (isinstance(max_words, int) and max_words >= 1)):
        raise InputError(f"max_words must be a whole number above 0, or None for no limit, not {max_words!r}")
    if not (isinstance(max_share, int | float) and 0 <= max_share <= 1):
        raise InputError(f"max_share must lie between 0 and 1, not {max_share!r}")


@dataclass(eq=False)
class Slot:
    """A word, or an empty span where words may be added. Its options, likeliest first, are made when first needed."""

    start: int
    end: int
    make_options: Callable[[], list[Change]]

    @cached_property
    def options(self) -> list[Change]:
        return self.make_options()

    @property
    def is_word(self) -> bool:
        return self.end > self.start


@dataclass
class Menu:
    """The slots of one text, likeliest first. `checks` may cost more than a query, so few plans are put to them."""

    slots: list[Slot]
    checks: list[Callable[[Plan], bool]] = field(default_factory=list)

    def accepts(self, plan: Plan) -> bool:
        return all(check(plan) for check in self.checks)


class Changes(Transformation):
    """A transformation that can list its changes without making a text of each."""

    @abstractmethod
    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        """The changes on offer to `words`, which are those that may change, at their offsets in `text.text`."""

    def _get_transformations(
        self, current_text: AttackedText, indices_to_modify: Collection[int]
    ) -> list[AttackedText]:
        words = open_words(current_text, set(indices_to_modify))
        menu = self.menu(current_text, words, example_rng(None, current_text.text))
        plans = [(change,) for slot in menu.slots for change in slot.options]
        return [edited(current_text, as_edits(current_text.text, plan)) for plan in plans if menu.accepts(plan)]


class AllOf(Changes):
    """The changes of several transformations. Where they share a word, their options take turns."""

    def __init__(self, parts: Sequence[Changes]) -> None:
        self.parts = list(parts)

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        menus = [part.menu(text, words, rng) for part in self.parts]
        by_span: dict[tuple[int, int], list[Slot]] = {}
        for slot in (slot for menu in menus for slot in menu.slots):
            by_span.setdefault((slot.start, slot.end), []).append(slot)

        def merged(slots: list[Slot]) -> Slot:
            return Slot(slots[0].start, slots[0].end, lambda: list(interleave_longest(*(s.options for s in slots))))

        return Menu(list(map(merged, by_span.values())), [check for menu in menus for check in menu.checks])
