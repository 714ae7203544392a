"""`standard`: one ensemble with nothing to tune, in the manner of AutoAttack (Croce and Hein, 2020)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from textattack import Attack
from textattack.attack_recipes import AttackRecipe
from textattack.goal_functions import GoalFunction

from textattack_disp.attacks.adapter import as_wrapper, classification_goal
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.changes import AllOf, Change, Limit, Menu, Plan
from textattack_disp.attacks.charmer import CharacterEdit, CharmerMember
from textattack_disp.attacks.climbing import settled
from textattack_disp.attacks.constraints import MaxShareChanged
from textattack_disp.attacks.disguise import disguise_member
from textattack_disp.attacks.heavy_disguise import HeavyDisguise
from textattack_disp.attacks.latent_recipes import LatentPGD, label_keeping_constraints
from textattack_disp.attacks.members import MAX_SHARE, MAX_WORDS, Member, MemberSearch, MenuMember
from textattack_disp.attacks.padding import PaddedMember, Phrases, padding_member
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.queries import Queries
from textattack_disp.attacks.synonym import synonym_member
from textattack_disp.papers.latent.token_level import TokenAutoencoder
from textattack_disp.registry.attacks import STANDARD_BUDGET, Traits
from textattack_disp.text.diff import edits_between


class Transfer:
    """Against a defence: what the ensemble makes of the text against the bare model. It costs one query."""

    name = "transfer"

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        if (bare := queries.model.bare_model()) is None:
            return None
        if _key(queries) not in bare.findings:
            goal = classification_goal(bare, queries.target, query_budget=queries.budget, allow_skip=False)
            try:
                attack = _ensemble(goal, queries.search.seed, queries.search.phrases, queries.constraints)
                attack.attack(queries.text, queries.label)
            finally:
                # So that a service's failure is known for what it is.
                queries.model.last_error = bare.last_error or queries.model.last_error
        if plan := bare.findings.get(_key(queries)):
            queries.losses([plan])
            queries.keep_if_closest(plan)
        # It is kept whole: undoing a part could lose the flip of the bare model.
        return plan if plan and queries.flips(plan) and queries.confirms(plan) else None


class Latent:
    """`latent-pgd` within the ensemble's limit, where the victim has gradients."""

    name = "latent-pgd"

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        if queries.left < 4 or queries.model.gradient() is None:
            return None
        constraints = label_keeping_constraints(None, MaxShareChanged(MAX_SHARE, at_least=MAX_WORDS))
        attack = LatentPGD.build(
            queries.model,
            autoencoder=TokenAutoencoder(only_faithful=True),
            target_class=queries.target,
            constraints=[*queries.constraints, *constraints],
        )
        attack.goal_function.query_budget = int(min(queries.left - 2, STANDARD_BUDGET))
        result = attack.attack(queries.text, queries.label)
        queries.count(result.num_queries)
        if not succeeded(result.perturbed_result):
            return None
        edits = edits_between(queries.text.text, result.perturbed_result.attacked_text.text)
        plan = tuple(Change(edit.start, edit.end, edit.after, "synonym") for edit in edits)
        queries.losses([plan])
        return settled(queries, Menu([]), plan) if plan and queries.flips(plan) else None


@dataclass(frozen=True)
class Capped:
    """A member that would otherwise take half of what is left. `queries` are for each three words allowed."""

    member: Member
    queries: int

    @property
    def name(self) -> str:
        return self.member.name

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        with queries.spending(self.queries * limit.changed / MAX_WORDS):
            return self.member.find(queries, limit, rng)
        return None


class LabelOnly(MenuMember):
    """It comes last, so nothing reads the scores of its queries."""

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        with queries.without_scores():
            return super().find(queries, limit, rng)


class StandardSearch(MemberSearch):
    def __init__(self, members: Sequence[Member], phrases: Phrases, seed: int | None) -> None:
        super().__init__(members, seed=seed)
        self.phrases = phrases

    def search(self, queries: Queries) -> tuple[Plan, str | None]:
        plan, winner = super().search(queries)
        # So that a run with several defences searches the bare model once.
        queries.model.findings[_key(queries)] = plan
        return plan, winner


def _key(queries: Queries) -> object:
    text, search = queries.text.tokenizer_input, queries.search
    return text, queries.label, queries.target, tuple(queries.words), search.seed, repr(search.phrases), queries.budget


def _ensemble(goal: GoalFunction, seed: int | None, phrases: Phrases, constraints: list[Any]) -> Attack:
    disguise, padding, synonym = disguise_member(), padding_member(phrases), synonym_member()
    heavy = AllOf([HeavyDisguise(), padding.changes])
    together = AllOf([disguise.changes, HeavyDisguise(), padding.changes])
    members: list[Member] = [
        Transfer(),
        # Its first pass is cheaper than padding, and stays closer to the text. The full search repeats it from memory.
        replace(disguise, passes=disguise.passes[:1], label_queries=32),
        padding,
        PaddedMember("combined", AllOf([disguise.changes, padding.changes]), ((1, 8),), label_queries=100),
        PaddedMember("heavy", heavy, ((1, 12), (4, 12), (0, 40)), label_queries=300),
        disguise,
        synonym,
        PaddedMember("padded-synonym", AllOf([synonym.changes, padding.changes]), ((2, 8),), label_queries=50),
        Capped(CharmerMember(CharacterEdit(readable=True), positions=5, max_edits=10), 300),
        Latent(),
        # Scores can mislead in ways that no test shows, so the last member never reads them.
        LabelOnly("label-only", together, (), label_queries=200),
    ]
    return PrintableAttack(goal, constraints, together, StandardSearch(members, phrases, seed))


class Standard(AttackRecipe):
    """Tries its members in turn, the cheapest first, and stops at the first flip that the victim repeats."""

    needs = "labels"
    traits = Traits(searches_bare_model=True, usual_queries=(50, 1_500, STANDARD_BUDGET))
    version = 2
    """Rises with any change to the members or the limits, since figures of two versions cannot be compared."""

    @staticmethod
    def build(model_wrapper: Any, *, phrases: Phrases = None, seed: int | None = None) -> Attack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            phrases: Remarks to pad with, for a task whose labels the built-in ones could change.
            seed: With the text, it decides every random choice. None follows TextAttack's `--random-seed`.
        """
        goal = classification_goal(as_wrapper(model_wrapper), None, query_budget=STANDARD_BUDGET)
        return _ensemble(goal, seed, phrases, [])
