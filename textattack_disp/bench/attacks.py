"""Building an attack from its name, and running it on one example."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import textattack
from textattack.attack_args import ATTACK_RECIPE_NAMES
from textattack.constraints.semantics.sentence_encoders import UniversalSentenceEncoder as StockEncoder
from textattack.shared import AttackedText

import textattack_disp.attacks
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.bench.lookahead import Lookahead
from textattack_disp.bench.settings import Settings
from textattack_disp.bench.tasks import Case, Outcome
from textattack_disp.errors import InputError, UnreadableScoresError, describe
from textattack_disp.files import file_digest
from textattack_disp.hook import ALL_RECIPES, LATENT_RECIPES, RECIPES
from textattack_disp.latent.sentence_network import StoredAutoencoder
from textattack_disp.models.meaning import Embed, UniversalSentenceEncoder
from textattack_disp.user_code import load_object, user_file
from textattack_disp.wrappers.transformer import as_input, fields_of

# TextAttack logs a line for each goal function that it builds.
textattack.shared.logger.setLevel(logging.ERROR)

Builder = Callable[[Any], textattack.Attack]

_VECTORS, _USE = "TextAttack's counter-fitted vectors", "the Universal Sentence Encoder"
_TAGGER = "NLTK's part-of-speech tagger"
# What stock recipes fetch from outside the Hugging Face hub.
_DOWNLOADS = {
    "a2t": (_VECTORS, _TAGGER),
    "alzantot": (_VECTORS, "Google's one-billion-word language model"),
    "bae": (_TAGGER, _USE),
    "bert-attack": (_USE,),
    "checklist": ("flair's named-entity tagger",),
    "clare": ("flair's part-of-speech tagger", _USE),
    "faster-alzantot": (_VECTORS, "the Learning-to-Write language model"),
    "hotflip": (_VECTORS, _TAGGER),
    "iga": (_VECTORS,),
    "kuleshov": (_VECTORS,),
    "leap": ("NLTK's WordNet",),
    "pso": ("TextAttack's HowNet word list", "flair's part-of-speech tagger"),
    "pwws": ("NLTK's WordNet",),
    "textbugger": (_VECTORS, _USE, "a homoglyph file that TextAttack's wheel lacks"),
    "textfooler": (_VECTORS, _TAGGER, _USE),
}
_TRIAL_TEXT = "The film was good ."


def attack_builder(name: str, settings: Settings, similarity: Embed | None) -> Builder:
    """`name` is one of our recipes, one of TextAttack's, or `file.py:function`."""
    if name in ALL_RECIPES:
        options: dict[str, Any] = {"similarity": similarity}
        if name in RECIPES:
            options = {"candidates": settings.candidates, "perturbations": settings.perturbations}
        if name in LATENT_RECIPES:
            options |= settings.latent_options
        if name in RECIPES or name in LATENT_RECIPES:
            options["seed"] = settings.seed
        return partial(getattr(textattack_disp.attacks, ALL_RECIPES[name]).build, **options)
    if name in ATTACK_RECIPE_NAMES:
        return partial(_build_stock, name, similarity)
    if (path := user_file(name)) is None:
        known = ", ".join(ALL_RECIPES)
        raise InputError(f"unknown attack {name!r}; choose from {known}, a stock recipe, or file.py:name")
    found = load_object(path, name)
    return partial(_build_from_file, name, getattr(found, "build", found))


def attack_fingerprint(name: str, settings: Settings) -> str | None:
    """Changes with whatever decides an attack's results, beyond the settings that a folder holds fixed."""
    if name in LATENT_RECIPES:
        options = settings.latent_options
        if options["autoencoder"]:
            options["autoencoder"] = StoredAutoencoder.open(Path(options["autoencoder"])).fingerprint
        return ", ".join(f"{key} {value}" for key, value in options.items())
    return file_digest(path) if (path := user_file(name)) else None


def _build_from_file(name: str, builder: Builder, model: Any) -> textattack.Attack:
    try:
        attack = builder(model)
    except Exception as error:
        raise InputError(f"cannot build the attack {name}: {describe(error)}") from error
    if not isinstance(attack, textattack.Attack):
        raise InputError(f"{name} returned a {type(attack).__name__}, not a TextAttack Attack")
    return attack


def _build_stock(name: str, similarity: Embed | None, model: Any) -> textattack.Attack:
    try:
        attack = getattr(textattack.attack_recipes, ATTACK_RECIPE_NAMES[name].split(".")[-1]).build(model)
        for constraint in attack.constraints:
            if isinstance(constraint, StockEncoder) and isinstance(similarity, UniversalSentenceEncoder):
                constraint.encode = similarity
        if name in _DOWNLOADS:
            # Some parts download only when they are first used.
            attack.get_transformations(text := AttackedText(_TRIAL_TEXT), original_text=text)
    except Exception as error:
        needs = ""
        if name in _DOWNLOADS:
            needs = (
                f". It needs {', '.join(_DOWNLOADS[name])}; textfooler-style and bert-attack-style need only the hub"
            )
        raise InputError(f"cannot build the attack {name} ({describe(error)}){needs}") from error
    return attack


def seed_globally(seed: int, *keys: object) -> None:
    """Stock recipes, and perhaps users' own code, draw from the global generators."""
    textattack.shared.utils.set_seed(example_rng(seed, *keys).getrandbits(32))


def run_attacks(attack: textattack.Attack, cases: Sequence[Case], seed: int) -> list[Outcome]:
    if cases and isinstance(model := attack.goal_function.model, Lookahead):
        # Whatever raises here raises again for the example at fault, and is recorded there.
        with suppress(Exception):
            ahead = [(c.label, attack.search_method.itinerary(AttackedText(_by_column(c.texts)))) for c in cases]
            model.prepare([as_input(case.texts) for case in cases], ahead)
    return [_run_attack(attack, case.texts, case.label, seed) for case in cases]


def _by_column(texts: Sequence[str]) -> OrderedDict[str, str]:
    return OrderedDict(zip(("text",) if len(texts) == 1 else ("premise", "hypothesis"), texts, strict=True))


def _run_attack(attack: textattack.Attack, texts: tuple[str, ...], label: int, seed: int) -> Outcome:
    # Every example is attacked, so that all defences are compared on the same ones.
    attack.goal_function.allow_skip = False
    seed_globally(seed, texts)
    try:
        result = attack.attack(_by_column(texts), label)
        perturbed = fields_of(result.perturbed_result.attacked_text.tokenizer_input)
        if len(perturbed) != len(texts):
            raise ValueError("the attack changed the number of fields")
    except UnreadableScoresError:
        raise
    except Exception as error:
        # The trial records it, and the run goes on.
        return Outcome(texts, 0, describe(error))
    finally:
        # TextAttack would keep a million texts, and let one example's scores reach the next.
        attack.clear_cache()
    ending = "budget" if result.num_queries >= attack.goal_function.query_budget else "failed"
    return Outcome(perturbed, result.num_queries, ending="succeeded" if succeeded(result.perturbed_result) else ending)
