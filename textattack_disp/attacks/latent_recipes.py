"""The attack of Sooksatra, Khanal and Rivas (2024), and its multi-step form, as TextAttack recipes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.constraints import Constraint
from textattack.goal_functions import TargetedClassification, UntargetedClassification

from textattack_disp.attacks.constraints import (
    Entailed,
    MaxShareChanged,
    NoAntonyms,
    SameNegation,
    SentenceSimilarity,
    WholeWords,
)
from textattack_disp.attacks.latent_search import LatentPerturbation, LatentSearch
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.defenses.base import Chain, Defense, NoDefense
from textattack_disp.errors import InputError
from textattack_disp.latent.base import Autoencoder
from textattack_disp.latent.gradient import VictimGradient
from textattack_disp.latent.sentence_level import SentenceAutoencoder
from textattack_disp.latent.token_level import default_autoencoder
from textattack_disp.models.meaning import Embed
from textattack_disp.wrappers.defended import DefendedModelWrapper
from textattack_disp.wrappers.transformer import TransformerWrapper, without_padding


class LatentRecipe(AttackRecipe):
    default_steps: int

    @classmethod
    def build(
        cls,
        model_wrapper: Any,
        *,
        autoencoder: Autoencoder | str | Path | None = None,
        epsilon: float | None = None,
        steps: int | None = None,
        target_class: int | None = None,
        surrogate: Any = None,
        constraints: Sequence[Constraint] | None = None,
        similarity: Embed | None = None,
        random_signs: bool = False,
        seed: int | None = None,
    ) -> PrintableAttack:
        """`autoencoder` is a trained folder, and `surrogate` a Hugging Face classifier: a name, folder or wrapper.

        TextAttack's own command passes no arguments, so those two can also come from the environment.
        """
        model = without_padding(model_wrapper)
        gradient = _gradient_of(model, surrogate or os.environ.get("TEXTATTACK_DISP_SURROGATE"), target_class)
        coder = autoencoder or os.environ.get("TEXTATTACK_DISP_AUTOENCODER") or default_autoencoder()
        if not isinstance(coder, Autoencoder):
            coder = SentenceAutoencoder(Path(coder))

        if target_class is None:
            goal = UntargetedClassification(model)
        else:
            goal = TargetedClassification(model, target_class=target_class)
        if constraints is None:
            # The paper's autoencoder writes another text, which none of these would let pass.
            constraints = label_keeping_constraints(similarity) if coder.keeps_words else []
        search = LatentSearch(
            gradient,
            steps=cls.default_steps if steps is None else steps,
            epsilon=epsilon,
            constraints=constraints,
            random_signs=random_signs,
            seed=seed,
        )
        return PrintableAttack(goal, list(constraints), LatentPerturbation(coder), search)


class LatentFGSM(LatentRecipe):
    """One step along the sign of the gradient."""

    default_steps = 1


class LatentPGD(LatentRecipe):
    """Several steps, each projected back within ε."""

    default_steps = 16


def label_keeping_constraints(similarity: Embed | None) -> list[Constraint]:
    return [
        WholeWords(),
        SameNegation(),
        MaxShareChanged(0.2),
        NoAntonyms(),
        SentenceSimilarity(0.8, similarity),
        Entailed(),
    ]


def _gradient_of(model: Any, surrogate: Any, target_class: int | None) -> VictimGradient:
    defense: Defense = NoDefense()
    victim = model
    while isinstance(victim, DefendedModelWrapper):
        victim, defense = victim.victim, Chain(defense, victim.defense)
    source = without_padding(surrogate or victim)
    if surrogate and isinstance(surrogate, str | Path):
        source = TransformerWrapper.from_pretrained(surrogate)
    if not isinstance(source, TransformerWrapper):
        raise InputError(
            f"a latent attack needs gradients, which a {type(source).__name__} does not give; name a Hugging Face "
            "classifier as its surrogate (surrogate=, --surrogate or TEXTATTACK_DISP_SURROGATE)"
        )
    classes = len(source.class_names)
    if surrogate and (own := DefendedModelWrapper(victim, NoDefense())(["a text"]).shape[1]) != classes:
        raise InputError(f"the surrogate has {classes} classes and the victim {own}")
    if target_class is not None and not 0 <= target_class < classes:
        raise InputError(f"the target class is {target_class}, and the victim's run from 0 to {classes - 1}")
    return VictimGradient(source.model, source.tokenizer, defense.restore)
