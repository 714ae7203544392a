"""Running a built attack on a few examples."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import textattack
from textattack.shared import AttackedText

from textattack_disp.attacks.adapter import VictimWrapper, attacking
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.halves import keep_to_half
from textattack_disp.attacks.long_texts import QuickText, keep_within_budget
from textattack_disp.attacks.members import MemberSearch
from textattack_disp.attacks.replay import Recorded
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.errors import RunStoppedError, describe
from textattack_disp.results.trials import SPARED, UNANSWERED
from textattack_disp.run.lookahead import Lookahead
from textattack_disp.run.recipes import Recipe
from textattack_disp.run.tasks import RECORDED, Case, Outcome
from textattack_disp.text.diff import count_changes
from textattack_disp.victims.base import Victim, as_input, fields_of


class Aimed(NamedTuple):
    """An attack, and the wrapper that it was built on, which its goal may hold inside another."""

    attack: textattack.Attack
    model: VictimWrapper


def aim(recipe: Recipe, victim: Victim, query_budget: int | None, half: str | None) -> Aimed:
    # A user's own code is asked only what the search asks, in the search's order.
    may_look_ahead = victim.is_local and not victim.is_random and not query_budget
    model = Lookahead(victim) if may_look_ahead else VictimWrapper(victim)
    attack = recipe.build(model)
    attack.goal_function.query_budget = query_budget or attack.goal_function.query_budget
    if half:
        keep_to_half(attack, half)
    if type(attack.search_method).__module__.startswith("textattack."):
        keep_within_budget(attack)
    return Aimed(attack, model)


def seed_globally(seed: int, *keys: object) -> None:
    """Stock recipes, and perhaps users' own code, draw from the global generators."""
    textattack.shared.utils.set_seed(example_rng(seed, *keys).getrandbits(32))


def run_attacks(aimed: Aimed, cases: Sequence[Case], seed: int) -> list[Outcome]:
    attack, model = aimed
    targets = [case for case in cases if not case.is_spared]
    if isinstance(attack.transformation, Recorded):
        attack.transformation.check_covers([case.texts for case in targets])
    plan = getattr(attack.search_method, "planned_batches", None)
    if targets and plan and isinstance(model, Lookahead) and not attack.constraints:
        # Whatever raises here raises again for the example at fault, and is recorded there.
        with suppress(Exception):
            plans = [(case.label, plan(AttackedText(_by_column(case.texts)))) for case in targets]
            model.prepare([as_input(case.texts) for case in targets], plans)
    return [
        Outcome(case.texts, 0, ending=SPARED) if case.is_spared else _run_attack(aimed, case.texts, case.label, seed)
        for case in cases
    ]


def _by_column(texts: Sequence[str]) -> OrderedDict[str, str]:
    return OrderedDict(zip(("text",) if len(texts) == 1 else ("premise", "hypothesis"), texts, strict=True))


def _run_attack(aimed: Aimed, texts: tuple[str, ...], label: int, seed: int) -> Outcome:
    attack, model = aimed
    # Every example is attacked, so that all defences are compared on the same ones.
    attack.goal_function.allow_skip = False
    seed_globally(seed, texts)
    try:
        with attacking(attack.goal_function, label, model):
            result = attack.attack(QuickText(_by_column(texts)), label)
        perturbed = fields_of(result.perturbed_result.attacked_text.tokenizer_input)
        if len(perturbed) != len(texts):
            raise ValueError("the attack changed the number of fields")
    except RunStoppedError:
        raise
    except Exception as error:
        # The trial records it, and the run goes on.
        return Outcome(texts, 0, describe(error), ending=UNANSWERED if error is model.last_error else None)
    finally:
        # TextAttack would keep a million texts, and let one example's scores reach the next.
        attack.clear_cache()
    # Our own searches keep their last query for confirming a flip.
    spare = isinstance(attack.search_method, MemberSearch)
    ending = "budget" if result.num_queries + spare >= attack.goal_function.query_budget else "failed"
    changed, added = map(sum, zip(*map(count_changes, texts, perturbed), strict=True))
    own = result.perturbed_result.attacked_text.attack_attrs
    record = {"words_changed": changed, "words_added": added} | {name: own[name] for name in RECORDED if name in own}
    ending = "succeeded" if succeeded(result.perturbed_result) else ending
    return Outcome(perturbed, result.num_queries, ending=ending, record=record)
