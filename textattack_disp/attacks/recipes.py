"""The five attacks of Zhou, Jiang, Chang and Wang (EMNLP 2019) as TextAttack recipes."""

from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.goal_functions import UntargetedClassification

from textattack_disp.attacks.adapter import as_wrapper
from textattack_disp.attacks.oracle import OracleSearch
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.transformations import WordPerturbation
from textattack_disp.text.perturbations import Vocabulary


class OracleRecipe(AttackRecipe):
    kind: str
    needs = "labels"

    @classmethod
    def build(
        cls,
        model_wrapper: Any,
        *,
        candidates: int = 50,
        perturbations: int = 1,
        early_stop: bool = True,
        vectors: Vocabulary | None = None,
        seed: int | None = None,
    ) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            candidates: How many perturbed copies of a text are drawn.
            perturbations: How many words are changed in each copy.
            early_stop: Whether to stop at the first batch of copies that holds a flip.
            vectors: Other words for the random and embed attacks: a list `substitutes` and a method `neighbours`.
            seed: Decides the draws. Without it they follow TextAttack's `--random-seed`.
        """
        goal = UntargetedClassification(as_wrapper(model_wrapper), model_batch_size=candidates)
        search = OracleSearch(candidates, perturbations, early_stop=early_stop, seed=seed)
        # The paper's one constraint, content words only, is part of the transformation.
        return PrintableAttack(goal, [], WordPerturbation(cls.kind, vectors=vectors), search)


class DispInsertion(OracleRecipe):
    """Adds a letter to a word."""

    kind = "insertion"


class DispDeletion(OracleRecipe):
    """Removes a letter from a word."""

    kind = "deletion"


class DispSwap(OracleRecipe):
    """Exchanges two adjacent letters."""

    kind = "swap"


class DispRandom(OracleRecipe):
    """Puts a word drawn at random in a word's place."""

    kind = "random"


class DispEmbed(OracleRecipe):
    """Puts one of a word's ten nearest words in its place."""

    kind = "embed"
