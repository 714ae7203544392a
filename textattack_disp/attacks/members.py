"""One way to attack a text, and the TextAttack search that tries one or several in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from textattack.goal_function_results import GoalFunctionResult
from textattack.goal_functions import UntargetedClassification

from textattack_disp.attacks.adapter import as_wrapper
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.changes import MAX_ADDED_WORDS, Changes, Limit, Menu, Plan, check_limit
from textattack_disp.attacks.climbing import Climb, Passes
from textattack_disp.attacks.label_only import LabelSearch
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.queries import Queries
from textattack_disp.attacks.search import PairedSearch
from textattack_disp.attacks.transformations import example_rng

MAX_WORDS, MAX_SHARE = 3, 0.1


class Member(Protocol):
    @property
    def name(self) -> str: ...

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        """A confirmed flip within the limit, or None."""


@dataclass(frozen=True)
class MenuMember:
    """Climbs the scores over a transformation's changes, and goes by the class alone if they are of no use.

    Args:
        name: What a trial calls it.
        changes: The changes on offer.
        passes: The climb's passes. With none, the scores are never read.
        label_queries: The queries for the label-only search, for each three words that the limit allows.
    """

    name: str
    changes: Changes
    passes: Passes
    label_queries: int

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        menu = self.changes.menu(queries.text, queries.words, rng)
        if self.passes and not queries.scores_mislead():
            if flip := self.climb(queries, menu, limit):
                return flip
            if not queries.scores_mislead():
                return None
        with queries.spending(self.label_queries * max(1, min(limit.changed, len(menu.slots)) / MAX_WORDS)):
            return LabelSearch(queries, menu, limit, rng).run()
        return None

    def climb(self, queries: Queries, menu: Menu, limit: Limit) -> Plan | None:
        return Climb(queries, menu, limit).run(self.passes)


class MemberSearch(PairedSearch):
    """Gives a text to each member in turn, until one finds a flip that the victim repeats.

    Args:
        members: In order. Each but the last may spend half of the queries that are left.
        max_words: The most words to change, or None for any number.
        max_share: The share of the words that may change, where that is more.
        max_added: The most words of padding.
        seed: With the text, it decides every random choice. None follows TextAttack's `--random-seed`.
    """

    transformation_type, keeps_last_query = Changes, True

    def __init__(
        self,
        members: Sequence[Member],
        *,
        max_words: int | None = MAX_WORDS,
        max_share: float = MAX_SHARE,
        max_added: int = MAX_ADDED_WORDS,
        seed: int | None = None,
    ) -> None:
        check_limit(max_words, max_share)
        self.members, self.seed = list(members), seed
        self.max_words, self.max_share, self.max_added = max_words, max_share, max_added

    def extra_repr_keys(self) -> list[str]:
        return ["max_words", "max_share"]

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        if succeeded(initial_result):
            return initial_result
        queries = Queries(self, initial_result)
        return queries.result(*self.search(queries))

    def search(self, queries: Queries) -> tuple[Plan, str | None]:
        """A flip and the member that found it, or else the closest plan and None."""
        limit = Limit.of(queries.text.text, self.max_words, self.max_share, self.max_added)
        for member in self.members:
            with queries.spending(queries.left if member is self.members[-1] else max(1, queries.left / 2)):
                rng = example_rng(self.seed, member.name, queries.text.tokenizer_input)
                if flip := member.find(queries, limit, rng):
                    return flip, member.name
        return queries.closest, None


def lone_attack(model_wrapper: Any, changes: Changes, member: Member, **limits: Any) -> PrintableAttack:
    """The recipe of a single member. `limits` are those of `MemberSearch`."""
    goal = UntargetedClassification(as_wrapper(model_wrapper))
    return PrintableAttack(goal, [], changes, MemberSearch([member], **limits))
