"""Questions to the victim about one example: counted, remembered, and checked before a success is claimed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any

import torch
from more_itertools import chunked
from textattack.goal_function_results import GoalFunctionResult, GoalFunctionResultStatus
from textattack.shared import AttackedText
from torch import Tensor

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.attacks.attacked_text import edited, edited_fields, open_words
from textattack_disp.attacks.changes import Plan, as_edits, without
from textattack_disp.victims.base import Input, as_input, asking_afresh

# Enough to fill a CPU, and few enough that little is asked past a flip.
BATCH = 8
# Fresh queries that a flip must survive. Classes alone cannot show that one repeat was an exact repeat.
_REPEATS, _REPEATS_WITHOUT_SCORES, _REPEATS_IF_RANDOM = 1, 3, 8
# A flip that misses once is no success, but is asked on, to see how often it works.
_MISSES = 3
# Another batch gives the same model slightly other scores.
_ROUNDING = 0.02
# Scores that give this few values for so many texts are rounded or saturated.
_FLAT_SHARE, _FLAT_SAMPLE = 0.25, 12


class OutOfQueries(Exception):
    """Ends a search wherever it stands."""


class Queries:
    """A flip meets the attack's goal. A loss is the log-odds of the class aimed at against the best of its rivals.

    Unlike a probability, a loss does not saturate.
    """

    def __init__(self, search: Any, initial: GoalFunctionResult) -> None:
        self.search, self._goal, self.initial = search, search.goal_function, initial
        self.text: AttackedText = initial.attacked_text
        self.words = open_words(self.text, set(search.get_indices_to_order(self.text)[1]))
        self.model: VictimWrapper = self._goal.model
        self.label, self.budget = int(self._goal.ground_truth_output), self._goal.query_budget
        self.target: int | None = getattr(self._goal, "target_class", None)
        self.has_scores, self._has_wavered, self._most_hits = self.model.has_scores, False, 0
        self.closest: Plan = ()
        self._joined, self._ceiling = self.text.text, self.budget
        self._rows: dict[Input, Tensor] = {}
        self._answers: dict[Input, tuple[float, bool]] = {}
        self._inputs: dict[Plan, Input] = {}

    @property
    def made(self) -> int:
        return int(self._goal.num_queries)

    @property
    def left(self) -> float:
        return float(self._ceiling - self.made)

    @property
    def is_random(self) -> bool:
        return self._has_wavered or self.model.is_random

    @property
    def constraints(self) -> list[Any]:
        """Those of the attack, for a member that is an attack of its own."""
        attack = self.search.get_indices_to_order.__self__
        return [*attack.pre_transformation_constraints, *attack.constraints]

    def count(self, queries: int) -> None:
        self._goal.num_queries += queries

    @contextmanager
    def spending(self, queries: float) -> Iterator[None]:
        """Runs a block until it ends or has made so many queries."""
        outer, self._ceiling = self._ceiling, min(self._ceiling, self.made + queries)
        try:
            yield
        except OutOfQueries:
            pass
        finally:
            self._ceiling = outer

    @contextmanager
    def without_scores(self) -> Iterator[None]:
        """For a search's last part, which is quicker behind some defences. The losses of its misses mean nothing."""
        if not getattr(self._goal, "target_max_score", None):
            self.model.goal = lambda label: label != self.label if self.target is None else label == self.target
        try:
            yield
        finally:
            self.model.goal = None

    def losses(self, plans: Sequence[Plan]) -> list[float]:
        """The loss of each plan. One that the queries did not reach gets -inf, and the next call raises."""
        inputs = [self._input(plan) for plan in plans]
        if new := [text for text in dict.fromkeys(inputs) if text not in self._answers]:
            # The last query of all is kept for confirming a flip.
            room = min(self.left, self.budget - self.made - 1, len(new))
            if room < 1:
                raise OutOfQueries
            self._ask(new[: int(room)])
        return [self._answers.get(text, (-inf,))[0] for text in inputs]

    def flips(self, plan: Plan) -> bool:
        """Whether the plan is known to meet the goal."""
        return self._answers.get(self._input(plan), (0, False))[1]

    def known_losses(self) -> dict[Plan, float]:
        """Of every plan that has been asked about and does not flip."""
        answers = ((plan, self._answers.get(text)) for plan, text in self._inputs.items())
        return {plan: answer[0] for plan, answer in answers if answer and not answer[1]}

    def keep_if_closest(self, plan: Plan) -> None:
        """Remembers an allowed plan, for a failed search to return. One that flips in some draws beats any other."""
        unknown = (-inf, False)
        new, old = (self._answers.get(self._input(p), unknown) for p in (plan, self.closest))
        if new[0] > old[0] and not new[1] and not self._most_hits:
            self.closest = plan

    def scores_mislead(self) -> bool:
        """Whether the scores so far were missing, nearly all alike, or not the same twice."""
        if self.has_scores and not self.is_random and self._answers and self.left > 1:
            self._repeat(max(self._answers, key=self._answers.__getitem__))
        values = {loss for loss, _ in self._answers.values()}
        is_flat = len(self._answers) >= _FLAT_SAMPLE and len(values) <= _FLAT_SHARE * len(self._answers)
        return not self.has_scores or self.is_random or is_flat

    def pruned(self, flip: Plan) -> Plan:
        """Undoes changes until each one that is left is needed, as far as the queries go."""
        with self.spending(inf):
            index = 0
            while len(flip) > 1 and index < len(flip):
                shorter = without(flip, flip[index])
                self.losses([shorter])
                flip, index = (shorter, index) if self.flips(shorter) else (flip, index + 1)
        return flip

    def confirms(self, flip: Plan) -> bool:
        """Whether the attack's constraints allow a flip, and the victim repeats it when asked afresh."""
        if not self._is_allowed(flip):
            return False
        text, hits, misses = self._input(flip), 0, 0
        while hits + misses < self._repeats() and misses < _MISSES and self.made < self.budget:
            is_hit = self._repeat(text)
            hits, misses = hits + is_hit, misses + (not is_hit)
        if misses and hits > self._most_hits:
            self.closest, self._most_hits = flip, hits
        return hits > 0 and not misses

    def result(self, plan: Plan, member: str | None) -> GoalFunctionResult:
        """What TextAttack expects of a search. `member` names the winner, or is None for a failure."""
        if not plan or not (member or self._is_allowed(plan)):
            return self.initial
        text = self._attacked(plan)
        text.attack_attrs.update(words_changed=sum(c.changed for c in plan), words_added=sum(c.added for c in plan))
        if member:
            tricks = {trick for change in plan for trick in change.trick.split("+")}
            text.attack_attrs.update(member=member, trick="+".join(sorted(tricks)))
        scores = self._rows[self._input(plan)].softmax(dim=0)
        status = GoalFunctionResultStatus.SUCCEEDED if member else GoalFunctionResultStatus.SEARCHING
        score = self._goal._get_score(scores, text)
        return type(self.initial)(text, scores, int(scores.argmax()), status, score, self.made, self.label)

    def _repeats(self) -> int:
        return _REPEATS_IF_RANDOM if self.is_random else _REPEATS if self.has_scores else _REPEATS_WITHOUT_SCORES

    def _repeat(self, text: Input) -> bool:
        """Asks again, past any cache, and keeps the answer that is worse for the attacker."""
        row, before = self._rows[text], self._answers[text]
        with asking_afresh():
            self._ask([text])
        after = self._answers[text]
        self._has_wavered |= after[1] != before[1] or abs(after[0] - before[0]) > _ROUNDING * max(1, abs(before[0]))
        if before < after:
            self._rows[text], self._answers[text] = row, before
        return after[1]

    def _ask(self, inputs: Sequence[Input]) -> None:
        for batch in chunked(inputs, self._goal.batch_size):
            rows = self.model(batch)
            self.count(len(batch))
            self._rows.update(zip(batch, rows, strict=True))
            self._answers.update(zip(batch, self._judged(rows), strict=True))

    def _judged(self, rows: Tensor) -> Iterator[tuple[float, bool]]:
        column = self.label if self.target is None else self.target
        lead = rows[:, column] - rows.index_fill(1, torch.tensor([column]), -inf).amax(dim=1)
        is_ahead = rows.argmax(dim=1) == column
        losses, flips = (-lead, ~is_ahead) if self.target is None else (lead, is_ahead)
        if ceiling := getattr(self._goal, "target_max_score", None):
            flips = rows[:, column].exp() < ceiling
        return zip(losses.tolist(), flips.tolist(), strict=True)

    def _input(self, plan: Plan) -> Input:
        if plan not in self._inputs:
            self._inputs[plan] = as_input(edited_fields(self.text, as_edits(self._joined, plan)))
        return self._inputs[plan]

    def _attacked(self, plan: Plan) -> AttackedText:
        text = edited(self.text, as_edits(self._joined, plan))
        text.attack_attrs["last_transformation"] = self.search.transformation
        return text

    def _is_allowed(self, plan: Plan) -> bool:
        return bool(self.search.filter_transformations([self._attacked(plan)], self.text, self.text))
