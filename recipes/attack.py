"""For `textattack attack --attack-from-file recipes/attack.py`: an attack put together from its four parts."""

from typing import Any

from textattack import Attack
from textattack.constraints.pre_transformation import MinWordLength
from textattack.goal_functions import UntargetedClassification

from textattack_disp.attacks import OracleSearch, WordPerturbation


def attack(model_wrapper: Any) -> Attack:
    goal = UntargetedClassification(model_wrapper)
    constraints = [MinWordLength(4)]
    transformation = WordPerturbation("swap")
    search = OracleSearch(candidates=50, perturbations=2)
    return Attack(goal, constraints, transformation, search)
