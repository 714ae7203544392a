"""The attacks. An entry is a recipe class or a function from a model wrapper to an attack."""

from types import SimpleNamespace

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


def recipe(name: str) -> SimpleNamespace:
    """A plugin's entry, which may be a bare function, in the form that TextAttack's own command calls."""
    found = ATTACKS.load(name)
    return SimpleNamespace(build=getattr(found, "build", found))
