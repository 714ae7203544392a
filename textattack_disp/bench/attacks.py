"""Building an attack from its name, and running it on one example."""

import logging
import runpy
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import textattack
from textattack.attack_args import ATTACK_RECIPE_NAMES

import textattack_disp.attacks
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.bench.settings import Settings
from textattack_disp.errors import InputError, first_line
from textattack_disp.hook import RECIPES
from textattack_disp.wrappers.transformer import fields_of

# TextAttack logs a line for each goal function that it builds.
textattack.shared.logger.setLevel(logging.WARNING)

Builder = Callable[[Any], textattack.Attack]


@dataclass(frozen=True)
class Outcome:
    perturbed: tuple[str, ...]
    queries: int
    error: str | None = None


def attack_builder(name: str, settings: Settings) -> Builder:
    """`name` is one of our recipes, one of TextAttack's, or `file.py:function`."""
    if name in RECIPES:
        recipe = getattr(textattack_disp.attacks, RECIPES[name])
        options = {"candidates": settings.candidates, "perturbations": settings.perturbations, "seed": settings.seed}
        return partial(recipe.build, **options)
    if name in ATTACK_RECIPE_NAMES:
        return partial(_build, name, getattr(textattack.attack_recipes, ATTACK_RECIPE_NAMES[name].split(".")[-1]).build)
    if (path := attack_file(name)) is None:
        raise InputError(f"unknown attack {name!r}; choose from {', '.join(RECIPES)}, a stock recipe, or file.py:name")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    function = name.rpartition(":")[2]
    if not callable(builder := runpy.run_path(str(path)).get(function)):
        raise InputError(f"{path} has no function {function!r}")
    return partial(_build, name, builder)


def attack_file(name: str) -> Path | None:
    path = Path(name.rpartition(":")[0])
    return path if path.suffix == ".py" else None


def _build(name: str, builder: Builder, model: Any) -> textattack.Attack:
    try:
        attack = builder(model)
    except Exception as error:
        # Most stock recipes download something as they are built, and fail in many ways when they cannot.
        raise InputError(f"cannot build the attack {name}: {first_line(error)}") from error
    if not isinstance(attack, textattack.Attack):
        raise InputError(f"{name} returned a {type(attack).__name__}, not a TextAttack Attack")
    return attack


def run_attack(attack: textattack.Attack, texts: tuple[str, ...], label: int, seed: int) -> Outcome:
    # Every example is attacked, so that all defences are compared on the same ones.
    attack.goal_function.allow_skip = False
    # Stock recipes draw from the global generators.
    textattack.shared.utils.set_seed(example_rng(seed, texts).getrandbits(32))
    names = ("text",) if len(texts) == 1 else ("premise", "hypothesis")
    try:
        result = attack.attack(OrderedDict(zip(names, texts, strict=True)), label)
        perturbed = fields_of(result.perturbed_result.attacked_text.tokenizer_input)
        if len(perturbed) != len(texts):
            raise ValueError("the attack changed the number of fields")
    except InputError:
        raise
    except Exception as error:
        # Stock recipes raise on some unusual texts. The trial records it, and the run goes on.
        attack.clear_cache()
        return Outcome(texts, 0, f"{type(error).__name__}: {first_line(error)}")
    return Outcome(perturbed, result.num_queries)
