"""TextAttack transformations, constraints, searches and recipes."""

# Imported first, so that TextAttack loads without NLTK's data even when the start-up hook is off.
import textattack_disp.wrappers  # noqa: F401
from textattack_disp.attacks.latent_recipes import LatentFGSM, LatentPGD
from textattack_disp.attacks.oracle import OracleSearch
from textattack_disp.attacks.recipes import DispDeletion, DispEmbed, DispInsertion, DispRandom, DispSwap
from textattack_disp.attacks.transformations import WordPerturbation
from textattack_disp.attacks.word_recipes import BertAttackStyle, TextFoolerStyle

__all__ = [
    "BertAttackStyle",
    "DispDeletion",
    "DispEmbed",
    "DispInsertion",
    "DispRandom",
    "DispSwap",
    "LatentFGSM",
    "LatentPGD",
    "OracleSearch",
    "TextFoolerStyle",
    "WordPerturbation",
]
