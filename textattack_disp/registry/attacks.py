"""The attacks. An entry is a recipe class or a function from a model wrapper to an attack."""

import re
from types import SimpleNamespace
from typing import NamedTuple

from textattack_disp.registry.table import Registry

ATTACKS = Registry(
    "attack",
    "textattack_disp.attacks",
    {
        "standard": "textattack_disp.attacks.standard:Standard",
        "evader": "textattack_disp.attacks.evader:Evader",
        "disguise": "textattack_disp.attacks.disguise:Disguise",
        "charmer": "textattack_disp.attacks.charmer:Charmer",
        "synonym": "textattack_disp.attacks.synonym:Synonym",
        "padding": "textattack_disp.attacks.padding:Padding",
        "replay": "textattack_disp.attacks.replay:Replay",
        "disp-insertion": "textattack_disp.attacks.recipes:DispInsertion",
        "disp-deletion": "textattack_disp.attacks.recipes:DispDeletion",
        "disp-swap": "textattack_disp.attacks.recipes:DispSwap",
        "disp-random": "textattack_disp.attacks.recipes:DispRandom",
        "disp-embed": "textattack_disp.attacks.recipes:DispEmbed",
        "latent-fgsm": "textattack_disp.attacks.latent_recipes:LatentFGSM",
        "latent-pgd": "textattack_disp.attacks.latent_recipes:LatentPGD",
        "textfooler-style": "textattack_disp.attacks.word_recipes:TextFoolerStyle",
        "bert-attack-style": "textattack_disp.attacks.word_recipes:BertAttackStyle",
    },
)
STANDARD_BUDGET = 2_000
EVADER_TRIES = 100
FIVE_ATTACKS = tuple(name for name in ATTACKS.own if name.startswith("disp-"))


class Traits(NamedTuple):
    """What a recipe says of itself in its attribute `traits`, for a run to plan by."""

    reads_scores: bool = True
    needs_similarity: bool = True
    """False if it keeps every word, so that a sentence encoder has nothing to say of its texts."""
    pads_with_rows: bool = False
    """Whether a filter's run should keep some harmless rows out of the sample, for its option `harmless`."""
    searches_bare_model: bool = False
    """Whether, against a defence, it also attacks the model without it."""
    usual_queries: tuple[float, float, float] | None = None
    """Those of one search where a text falls early, where it holds, and at the very most."""


def split_version(fingerprint: str | None) -> tuple[str, int]:
    """An attack's stored fingerprint less its version, and that version. An attack that names none is at 1."""
    found = re.fullmatch(r"(.*?) ?\bversion (\d+)", fingerprint or "", re.DOTALL)
    return (found[1], int(found[2])) if found else (fingerprint or "", 1)


def recipe(name: str) -> SimpleNamespace:
    """A plugin's entry, which may be a bare function, in the form that TextAttack's own command calls."""
    found = ATTACKS.load(name)
    return SimpleNamespace(build=getattr(found, "build", found))
