"""Running a built attack on a few examples."""

import random
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import textattack
import torch
from textattack.shared import AttackedText

from textattack_disp.attacks.adapter import VictimWrapper, attacking, classification_goal
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.long_texts import QuickText, keep_within_budget
from textattack_disp.attacks.protection import keep_to_half, keep_words
from textattack_disp.attacks.replay import Recorded
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.errors import RunStoppedError, describe
from textattack_disp.results.trials import SPARED, UNANSWERED
from textattack_disp.run.lookahead import Lookahead
from textattack_disp.run.recipes import Recipe
from textattack_disp.run.tasks import RECORDED, Case, Outcome
from textattack_disp.text.diff import count_changes
from textattack_disp.victims.base import Victim, as_input, fields_of


class BuiltAttack(NamedTuple):
    """An attack, and the wrapper that it was built on, which its goal may hold inside another."""

    attack: textattack.Attack
    model: VictimWrapper
    target_class: int | None = None


def aim(
    recipe: Recipe,
    victim: Victim,
    query_budget: int | None,
    half: str | None,
    *,
    target_class: int | None = None,
    keep: Sequence[str] = (),
) -> BuiltAttack:
    """With `target_class`, only reaching it is a success. `keep` holds words and phrases to leave alone."""
    # A user's own code is asked only what the search asks, in the search's order.
    may_look_ahead = victim.is_local and not victim.is_random and not query_budget
    model = Lookahead(victim) if may_look_ahead else VictimWrapper(victim)
    attack = recipe.build(model)
    attack.goal_function.query_budget = query_budget or attack.goal_function.query_budget
    if target_class is not None:
        _pursue(attack, target_class)
    if half:
        keep_to_half(attack, half)
    keep_words(attack, keep)
    if type(attack.search_method).__module__.startswith("textattack."):
        keep_within_budget(attack)
    return BuiltAttack(attack, model, target_class)


def _pursue(attack: textattack.Attack, target_class: int) -> None:
    old, search = attack.goal_function, attack.search_method
    goal = classification_goal(old.model, target_class, query_budget=old.query_budget, model_batch_size=old.batch_size)
    attack.goal_function, search.goal_function, search.get_goal_results = goal, goal, goal.get_results


def seed_globally(seed: int, *keys: object) -> None:
    """Stock recipes, and perhaps users' own code, draw from the global generators."""
    random.seed(number := example_rng(seed, *keys).getrandbits(32))
    np.random.seed(number)
    # For each kind of device that is absent, `torch.manual_seed` formats a traceback, which takes longer than a query.
    (torch.manual_seed if torch.accelerator.is_available() else torch.default_generator.manual_seed)(number)


def run_attacks(built: BuiltAttack, cases: Sequence[Case], seed: int) -> list[Outcome]:
    attack, model, target_class = built
    targets = [case for case in cases if not case.is_spared and case.label != target_class]
    if isinstance(attack.transformation, Recorded):
        attack.transformation.check_covers([case.texts for case in targets])
    plan = getattr(attack.search_method, "planned_batches", None)
    if targets and plan and isinstance(model, Lookahead) and not attack.constraints:
        # Whatever raises here raises again for the example at fault, and is recorded there.
        with suppress(Exception):
            plans = [(case.label, plan(AttackedText(_by_column(case.texts)))) for case in targets]
            model.prepare([as_input(case.texts) for case in targets], plans)
    return [
        _run_attack(built, case.texts, case.label, seed) if case in targets else Outcome(case.texts, 0, ending=SPARED)
        for case in cases
    ]


def _by_column(texts: Sequence[str]) -> OrderedDict[str, str]:
    return OrderedDict(zip(("text",) if len(texts) == 1 else ("premise", "hypothesis"), texts, strict=True))


def _run_attack(built: BuiltAttack, texts: tuple[str, ...], label: int, seed: int) -> Outcome:
    attack, model, target_class = built
    if attack.goal_function.query_budget < 2:
        # The original takes that query, and some of TextAttack's searches then raise.
        return Outcome(texts, 0, ending="budget")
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
    # With the last query kept for confirming, or only the original asked about, one query is as good as none.
    spare = getattr(attack.search_method, "keeps_last_query", False) or result.num_queries == 1
    ending = "budget" if result.num_queries + spare >= attack.goal_function.query_budget else "failed"
    own = result.perturbed_result.attacked_text.attack_attrs
    if succeeded(result.perturbed_result):
        ending = "succeeded"
    elif target_class is not None and result.perturbed_result.output != label:
        # A text that fell to a third class would pass for a win.
        perturbed, own = texts, own | {"words_changed": 0, "words_added": 0}
    changed, added = map(sum, zip(*map(count_changes, texts, perturbed), strict=True))
    record = {"words_changed": changed, "words_added": added} | {name: own[name] for name in RECORDED if name in own}
    return Outcome(perturbed, result.num_queries, ending=ending, record=record)
