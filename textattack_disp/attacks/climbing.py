"""The search for victims that give scores: rank the words, change the best few, then keep trying to do better."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from more_itertools import chunked, first_true

from textattack_disp.attacks.changes import Change, Limit, Menu, Plan, Slot, with_change, without
from textattack_disp.attacks.queries import BATCH, Queries

# For each pass: how many of the best slots it visits beyond those that the limit allows, and its options for each.
Passes = Sequence[tuple[int, int]]
# In a pass's place: options that were tried may be tried again, now that the rest of the text has changed.
AFRESH = (0, 0)

# More words than this are ranked in runs first, so that ranking a long text does not take the whole budget.
_MAX_RANKED = 48
# The best plans of a step that are put to the checks of meaning.
_CHECKS_PER_STEP = 6


class Climb:
    """The search on one example. Each pass is wider than the last, so that easy examples cost few queries."""

    def __init__(self, queries: Queries, menu: Menu, limit: Limit, start: Plan = ()) -> None:
        self._queries, self._menu, self._limit = queries, menu, limit
        self._plan = start
        self._worth: dict[Slot, float] = {}
        self._best: dict[Slot, tuple[float, Change]] = {}
        self._tried: set[Change] = set()
        self._uses: Counter[str] = Counter()
        self._duds: Counter[str] = Counter()

    def run(self, passes: Passes) -> Plan | None:
        """A confirmed flip within the limit, if one is found."""
        if not self._menu.slots:
            return None
        if flip := self._rank([slot for slot in self._menu.slots if slot.is_word], passes[0][1]):
            return flip
        for spare, width in passes:
            if (spare, width) == AFRESH:
                self._tried.clear()
                continue
            gaps = [slot for slot in self._menu.slots if not slot.is_word]
            words = sorted(self._worth, key=self._worth.__getitem__, reverse=True)
            visits = self._limit.changed + spare
            for slot in [*gaps, *words]:
                if slot.is_word and not visits:
                    break
                visits -= slot.is_word and bool(slot.options)
                if flip := self._step(slot, width):
                    return flip
        return None

    def _rank(self, slots: list[Slot], width: int) -> Plan | None:
        """A word is worth what the loss gains without it. No defence restores a word that is gone."""
        if not slots:
            return None
        # Under a small budget, ranking must leave queries for the changes.
        affordable = max(2.0, self._queries.left / 4)
        count = int(min(_MAX_RANKED, affordable))
        size = ceil(len(slots) / count)
        if size > 1:
            runs = list(chunked(sorted(slots, key=lambda slot: slot.start), size))
            for run, gain in zip(runs, self._gains_without(runs), strict=True):
                self._worth.update(dict.fromkeys(run, gain / len(run)))
            slots = sorted(slots, key=self._worth.__getitem__, reverse=True)[: max(count, int(min(size, affordable)))]
        for some in chunked(slots, BATCH):
            self._worth.update(zip(some, self._gains_without([[slot] for slot in some]), strict=True))
            # A word that the class hangs on need not wait for the rest to be ranked.
            best = max(some, key=self._worth.__getitem__)
            if self._queries.flips(_deleting([best])) and (flip := self._step(best, width)):
                return flip
        return None

    def _gains_without(self, groups: Sequence[Sequence[Slot]]) -> list[float]:
        base, *losses = self._queries.losses([(), *map(_deleting, groups)])
        return [loss - base for loss in losses]

    def _step(self, slot: Slot, width: int) -> Plan | None:
        """Tries new options in one slot, and moves to the best if it is a gain."""
        fresh = sorted((change for change in slot.options if change not in self._tried), key=self._is_undone)[:width]
        options = [self._best[slot][1], *fresh] if slot in self._best else fresh
        self._tried.update(fresh)
        return first_true(self._try(slot, some) for some in chunked(options, 2 * BATCH))

    def _try(self, slot: Slot, options: Sequence[Change]) -> Plan | None:
        queries = self._queries
        plans = {plan: change for change in options if (plan := self._making_room(change))}
        bases = [without(plan, change) for plan, change in plans.items()]
        current, *losses = queries.losses([self._plan, *plans, *bases])
        gains = {plan: loss - base for plan, loss, base in zip(plans, losses, losses[len(plans) :], strict=False)}
        for plan, change in plans.items():
            self._uses[change.trick] += 1
            self._duds[change.trick] += gains[plan] == 0
        ranked = sorted(zip(losses, plans, strict=False), key=lambda pair: -pair[0])
        for loss, plan in ranked[:_CHECKS_PER_STEP]:
            if loss <= current and not queries.flips(plan):
                self._remember(slot, gains[plan], plans[plan])
                break
            if not self._menu.accepts(plan):
                continue
            if queries.flips(plan) and (flip := settled(queries, self._menu, plan)):
                return flip
            self._remember(slot, gains[plan], plans[plan])
            if loss > current:
                self._plan = plan
                queries.keep_if_closest(plan)
                break
        return None

    def _remember(self, slot: Slot, gain: float, change: Change) -> None:
        if slot not in self._best or gain > self._best[slot][0]:
            self._best[slot] = gain, change
        if slot.is_word:
            self._worth[slot] = max(self._worth[slot], gain)

    def _making_room(self, change: Change) -> Plan | None:
        """The present plan with this change, less the changes that help least if it would be over the limit."""
        plan = with_change(self._plan, change)
        while not self._limit.allows(plan):
            rivals = [other for other in plan if other != change and bool(other.added) == bool(change.added)]
            if not rivals:
                return None
            losses = self._queries.losses([without(self._plan, rival) for rival in rivals])
            plan = without(plan, rivals[losses.index(max(losses))])
        return plan

    def _is_undone(self, change: Change) -> bool:
        """A trick that has never moved the scores is one that the tokenizer or a defence undoes. It goes last."""
        return self._duds[change.trick] == self._uses[change.trick] > 0


def settled(queries: Queries, menu: Menu, flip: Plan) -> Plan | None:
    """A flip less its needless changes, once confirmed. A random victim may repeat only the whole of it."""
    for plan in dict.fromkeys([queries.pruned(flip), flip]):
        if menu.accepts(plan) and queries.confirms(plan):
            return plan
    return None


def first_flip(queries: Queries, menu: Menu, plans: Sequence[Plan]) -> Plan | None:
    """Asks about the plans a few at a time, until one flips and is confirmed."""
    for some in chunked(plans, 2 * BATCH):
        queries.losses(some)
        for plan in filter(queries.flips, some):
            if flip := settled(queries, menu, plan):
                return flip
    return None


def _deleting(slots: Sequence[Slot]) -> Plan:
    return tuple(Change(slot.start, slot.end, "", "deletion") for slot in slots)
