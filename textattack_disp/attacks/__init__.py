"""TextAttack transformations, constraints, searches, recipes and augmenters."""

# ruff: noqa: E402
from textattack_disp.hook import let_textattack_import

# First, so that TextAttack loads without NLTK's data even when the start-up hook is off.
let_textattack_import()

from textattack_disp.attacks.augmenters import DisguiseAugmenter, EvaderAugmenter
from textattack_disp.attacks.charmer import Charmer
from textattack_disp.attacks.disguise import Disguise
from textattack_disp.attacks.evader import Evader
from textattack_disp.attacks.latent_recipes import LatentFGSM, LatentPGD
from textattack_disp.attacks.oracle import OracleSearch
from textattack_disp.attacks.padding import Padding
from textattack_disp.attacks.recipes import DispDeletion, DispEmbed, DispInsertion, DispRandom, DispSwap
from textattack_disp.attacks.replay import Replay
from textattack_disp.attacks.standard import Standard
from textattack_disp.attacks.synonym import Synonym
from textattack_disp.attacks.transformations import WordPerturbation
from textattack_disp.attacks.word_recipes import BertAttackStyle, TextFoolerStyle

__all__ = [
    "BertAttackStyle",
    "Charmer",
    "Disguise",
    "DisguiseAugmenter",
    "DispDeletion",
    "DispEmbed",
    "DispInsertion",
    "DispRandom",
    "DispSwap",
    "Evader",
    "EvaderAugmenter",
    "LatentFGSM",
    "LatentPGD",
    "OracleSearch",
    "Padding",
    "Replay",
    "Standard",
    "Synonym",
    "TextFoolerStyle",
    "WordPerturbation",
]
