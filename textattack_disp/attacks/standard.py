"""`standard`: one ensemble with nothing to tune, in the manner of AutoAttack (Croce and Hein, 2020)."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from textattack import Attack
from textattack.attack_recipes import AttackRecipe
from textattack.goal_functions import UntargetedClassification

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.changes import AllOf, Change, Limit, Menu, Plan
from textattack_disp.attacks.charmer import CharacterEdit, CharmerMember
from textattack_disp.attacks.climbing import settled
from textattack_disp.attacks.constraints import MaxShareChanged
from textattack_disp.attacks.disguise import disguise_member
from textattack_disp.attacks.latent_recipes import LatentPGD, label_keeping_constraints
from textattack_disp.attacks.members import MAX_SHARE, MAX_WORDS, Member, MemberSearch, MenuMember, as_wrapper
from textattack_disp.attacks.padding import padding_member
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.probe import Probe
from textattack_disp.attacks.synonym import synonym_member
from textattack_disp.defenses.defended import undefended
from textattack_disp.papers.latent.token_level import TokenAutoencoder
from textattack_disp.registry.attacks import STANDARD_BUDGET
from textattack_disp.text.diff import edits_between
from textattack_disp.victims.base import Victim
from textattack_disp.victims.transformer import TransformerVictim

# What was found lately against each bare model, so that a run with several defences searches it once.
_found: WeakKeyDictionary[Victim, LRUCache[object, Plan]] = WeakKeyDictionary()
_REMEMBERED = 256


class Transfer:
    """Against a defence: what the ensemble makes of the text against the bare model. It costs one query."""

    name = "transfer"

    def find(self, probe: Probe, limit: Limit, rng: Random) -> Plan | None:
        bare, defenses = undefended(probe.model.wrapped)
        if not defenses:
            return None
        if _key(probe) not in _found.get(bare, ()):
            model = VictimWrapper(bare)
            attack = _ensemble(model, probe.search.seed, probe.pre_transformation_constraints)
            attack.goal_function.query_budget = probe.budget
            attack.goal_function.allow_skip = False
            try:
                attack.attack(probe.text, probe.label)
            finally:
                # So that a service's failure is known for what it is.
                probe.model.last_error = model.last_error or probe.model.last_error
        if plan := _found.get(bare, {}).get(_key(probe)):  # type: ignore[call-overload]
            probe.losses([plan])
            probe.keep_if_closest(plan)
        # It is kept whole: undoing a part could lose the flip of the bare model.
        return plan if plan and probe.flips(plan) and probe.confirms(plan) else None


class Latent:
    """`latent-pgd` within the ensemble's limit, where the victim has gradients."""

    name = "latent-pgd"

    def find(self, probe: Probe, limit: Limit, rng: Random) -> Plan | None:
        bare = undefended(probe.model.wrapped)[0]
        if not isinstance(bare, TransformerVictim) or not bare.classifier.tokenizer.is_fast or probe.queries_left < 4:
            return None
        constraints = label_keeping_constraints(None, MaxShareChanged(MAX_SHARE, at_least=MAX_WORDS))
        attack = LatentPGD.build(
            probe.model,
            autoencoder=TokenAutoencoder(only_faithful=True),
            constraints=[*probe.pre_transformation_constraints, *constraints],
        )
        attack.goal_function.query_budget = int(min(probe.queries_left - 2, STANDARD_BUDGET))
        result = attack.attack(probe.text, probe.label)
        probe.count(result.num_queries)
        if not succeeded(result.perturbed_result):
            return None
        edits = edits_between(probe.text.text, result.perturbed_result.attacked_text.text)
        plan = tuple(Change(edit.start, edit.end, edit.after, "synonym") for edit in edits)
        probe.losses([plan])
        return settled(probe, Menu([]), plan) if plan and probe.flips(plan) else None


class StandardSearch(MemberSearch):
    def search(self, probe: Probe) -> tuple[Plan, str | None]:
        plan, winner = super().search(probe)
        if not undefended(probe.model.wrapped)[1]:
            _found.setdefault(probe.model.wrapped, LRUCache(_REMEMBERED))[_key(probe)] = plan
        return plan, winner


def _key(probe: Probe) -> object:
    return probe.text.tokenizer_input, probe.label, tuple(probe.words), probe.search.seed, probe.budget


def _ensemble(model: VictimWrapper, seed: int | None, constraints: Sequence[Any] = ()) -> Attack:
    disguise, padding, synonym = disguise_member(), padding_member(), synonym_member()
    together = AllOf([disguise.changes, padding.changes])
    members: list[Member] = [
        Transfer(),
        # Its first pass is as cheap as padding, and stays closer to the text. The full search repeats it from memory.
        replace(disguise, passes=disguise.passes[:1], label_queries=32),
        padding,
        disguise,
        MenuMember("combined", together, ((1, 8), (4, 16)), label_queries=200),
        synonym,
        CharmerMember(CharacterEdit(readable=True), positions=5, max_edits=10),
        Latent(),
        # Scores can mislead in ways that no test shows, so the last member never reads them.
        MenuMember("label-only", together, (), label_queries=400),
    ]
    goal = UntargetedClassification(model, query_budget=STANDARD_BUDGET)
    return PrintableAttack(goal, list(constraints), together, StandardSearch(members, seed=seed))


class Standard(AttackRecipe):
    """Tries its members in turn, the cheapest first, and stops at the first flip that the victim repeats."""

    needs = "labels"
    version = 1
    """Rises with any change to the members or the limits, since figures of two versions cannot be compared."""

    @staticmethod
    def build(model_wrapper: Any, *, seed: int | None = None) -> Attack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            seed: With the text, it decides every random choice. None follows TextAttack's `--random-seed`.
        """
        return _ensemble(as_wrapper(model_wrapper), seed)
