"""The search for victims that give only a class: find any flip, then undo what is needless.

The first two steps are those of Maheshwary et al. (2021). A flip that is still over the limit then wanders among
other flips, one change at a time, until it reaches one from which more can be undone.
"""

from collections import Counter
from math import inf
from random import Random

from textattack_disp.attacks.changes import Change, Limit, Menu, Plan, Slot, with_change, without
from textattack_disp.attacks.climbing import settled
from textattack_disp.attacks.queries import BATCH, Queries

_MOVES_PER_STEP = 4
# Steps without a smaller flip, after which the search starts again from another.
_PATIENCE = 30
# Rounds in a row that ask nothing new: a short text has few plans.
_IDLE_ROUNDS = 20


class LabelSearch:
    """The search on one example. It never reads a score."""

    def __init__(self, queries: Queries, menu: Menu, limit: Limit, rng: Random) -> None:
        self._queries, self._menu, self._limit, self._rng = queries, menu, limit, rng
        self._slots = list(menu.slots)
        self._needed: Counter[int] = Counter()
        self._proven: list[Change] = []
        self._refused: set[Plan] = set()
        self._barred: set[Change] = set()

    def run(self) -> Plan | None:
        """A confirmed flip within the limit. The search goes on until it has one or the queries run out."""
        idle, size = 0, 1
        while self._slots and idle < _IDLE_ROUNDS:
            before = self._queries.made
            start = self._first_flip([self._drawn(size) for _ in range(BATCH)])
            if start and (flip := self._shrunk(start)):
                return flip
            if not start:
                size = 2 * size if size < len(self._slots) else self._rng.randint(1, len(self._slots))
            idle = idle + 1 if self._queries.made == before else 0
        return None

    def _drawn(self, size: int) -> Plan:
        plan: Plan = ()
        for slot in self._some_slots(size):
            plan = self._changed(plan, slot)
        return plan

    def _some_slots(self, count: int) -> list[Slot]:
        """A weighted sample. Gaps, words early on the menu and words that earlier flips needed are likelier."""

        def key(rank: int) -> float:
            slot = self._slots[rank]
            weight = (2 - 1.7 * rank / len(self._slots) if slot.is_word else 4) + min(self._needed[slot.start], 3)
            return self._rng.expovariate(weight)

        return [self._slots[rank] for rank in sorted(range(len(self._slots)), key=key)[:count]]

    def _changed(self, plan: Plan, slot: Slot) -> Plan:
        proven = [change for change in self._proven if change.start == slot.start and change.end >= slot.end]
        options = proven if proven and self._rng.random() < 0.3 else slot.options
        if not options:
            return plan
        # Squaring favours the options that come first.
        change = options[int(len(options) * self._rng.random() ** 2)]
        return plan if change in self._barred else with_change(plan, change)

    def _first_flip(self, plans: list[Plan]) -> Plan | None:
        plans = [plan for plan in plans if plan and plan not in self._refused]
        self._queries.losses(plans)
        return min(filter(self._queries.flips, plans), key=self._excess, default=None)

    def _shrunk(self, plan: Plan) -> Plan | None:
        plan, stale = self._undone(plan), 0
        while stale < _PATIENCE:
            if self._limit.allows(plan):
                return self._settled(plan)
            moved = self._first_flip([self._neighbour(plan) for _ in range(_MOVES_PER_STEP)])
            stale += 1
            if moved and self._excess(moved) < self._excess(plan):
                self._proven += [change for change in moved if change not in plan]
                moved, stale = self._undone(moved), 0
            if moved and self._excess(moved) <= self._excess(plan):
                plan = moved
        return None

    def _settled(self, plan: Plan) -> Plan | None:
        if self._menu.accepts(plan) and (flip := settled(self._queries, self._menu, plan)):
            return flip
        self._refused.add(plan)
        self._barred.update(change for change in plan if not self._menu.accepts((change,)))
        return None

    def _undone(self, plan: Plan) -> Plan:
        """Undoes changes in halves, then quarters and so on, which suits a long text."""
        size = len(plan)
        while size > 1 and not self._limit.allows(plan):
            size = max(1, size // 2 if len(plan) > 2 * BATCH else 1)
            order = sorted(
                plan, key=lambda change: (bool(change.added), self._needed[change.start], self._rng.random())
            )
            for start in range(0, len(order), size):
                shorter = without(plan, *order[start : start + size])
                if self._excess(shorter) < self._excess(plan):
                    plan = self._first_flip([shorter]) or plan
        self._needed.update(change.start for change in plan)
        return plan

    def _neighbour(self, plan: Plan) -> Plan:
        """The plan with one slot changed afresh, and often one change fewer."""
        rng = self._rng
        held = [slot for slot in self._slots if any(c.start == slot.start and c.end >= slot.end for c in plan)]
        moved = self._changed(plan, rng.choice(held) if held and rng.random() < 0.6 else self._some_slots(1)[0])
        target = self._excess(plan) - (rng.random() < 0.5)
        while self._excess(moved) > target:
            spare = [c for c in moved if c in plan and self._excess(without(moved, c)) < self._excess(moved)]
            if not spare:
                break
            moved = without(moved, rng.choice(spare))
        return moved

    def _excess(self, plan: Plan) -> float:
        """How many words the plan is over the limit by. Any surplus of padding counts as one."""
        changed, added = sum(c.changed for c in plan), sum(c.added for c in plan)
        return max(0, changed - self._limit.changed) + (added > self._limit.added) if plan else inf
