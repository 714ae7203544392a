"""The attack of Sooksatra, Khanal and Rivas (2024), and its multi-step form, as TextAttack recipes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.constraints import Constraint

from textattack_disp.attacks.adapter import VictimWrapper, as_wrapper, classification_goal
from textattack_disp.attacks.constraints import (
    Entailed,
    MaxShareChanged,
    NoAntonyms,
    SameMeaning,
    SameNegation,
    SentenceSimilarity,
    WholeWords,
)
from textattack_disp.attacks.latent_search import LatentPerturbation, LatentSearch
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.errors import InputError
from textattack_disp.models.meaning import Embed
from textattack_disp.papers.latent.base import Autoencoder
from textattack_disp.papers.latent.gradient import VictimGradient
from textattack_disp.papers.latent.sentence_level import SentenceAutoencoder
from textattack_disp.papers.latent.token_level import default_autoencoder
from textattack_disp.victims.function import OTHER_CLASS
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim


class LatentRecipe(AttackRecipe):
    default_steps: int
    only_faithful: bool
    needs = "gradients"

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
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            autoencoder: A trained sentence autoencoder's folder; else `TEXTATTACK_DISP_AUTOENCODER`, or token level.
            epsilon: A fixed bound on the step. Without it, the bound rises until the goal is met.
            steps: How many steps are taken.
            target_class: The class to reach, if not just any wrong one.
            surrogate: A Hugging Face classifier (a name, folder or wrapper) that lends its gradient; else
                `TEXTATTACK_DISP_SURROGATE`.
            constraints: In place of those that keep the true label.
            similarity: A function from texts to unit vectors, in MiniLM's place.
            random_signs: Noise in the gradient's place, as a control.
            seed: Decides that noise.
        """
        model = as_wrapper(model_wrapper)
        gradient = _gradient_of(model, surrogate or os.environ.get("TEXTATTACK_DISP_SURROGATE"))
        coder = autoencoder or os.environ.get("TEXTATTACK_DISP_AUTOENCODER") or default_autoencoder(cls.only_faithful)
        if not isinstance(coder, Autoencoder):
            coder = SentenceAutoencoder(Path(coder))
        goal = classification_goal(model, target_class)
        if constraints is None:
            # The paper's autoencoder writes another text, which none of these would let pass.
            checks = label_keeping_constraints if cls.only_faithful else _plausible_constraints
            constraints = checks(similarity) if coder.keeps_words else []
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

    default_steps, only_faithful = 1, False


class LatentPGD(LatentRecipe):
    """Several steps, each projected back within ε. The decoder writes only `synonym`'s words."""

    default_steps, only_faithful = 16, True
    version = 2


def label_keeping_constraints(similarity: Embed | None, limit: MaxShareChanged | None = None) -> list[Constraint]:
    """For a decoder that writes only synonyms."""
    return [
        WholeWords(),
        SameNegation(),
        limit or MaxShareChanged(0.2, 3),
        SentenceSimilarity(0.5, similarity),
        SameMeaning(),
    ]


def _plausible_constraints(similarity: Embed | None) -> list[Constraint]:
    """For a decoder that writes any word that suits the sentence."""
    return [
        WholeWords(),
        SameNegation(),
        MaxShareChanged(0.2),
        NoAntonyms(),
        SentenceSimilarity(0.8, similarity),
        Entailed(),
    ]


def _gradient_of(model: VictimWrapper, surrogate: Any) -> VictimGradient:
    lender = as_victim(surrogate, ScoreOptions()) if surrogate else None
    if isinstance(lender, TransformerVictim):
        if not model.class_names:
            (model.bare_model() or model)(["a text"])
        names = [name for name in model.class_names if name != OTHER_CLASS]
        if lender.reader.head is None and not lender.reader.is_one_against_rest:
            # A multi-label surrogate lends the head that has the name of the victim's class 1.
            lender = lender.reread(ScoreOptions(label_column=names[-1]))
        lender.reader.check()
        if len(names) != len(lender.class_names):
            raise InputError(f"the surrogate has {len(lender.class_names)} classes and the victim {len(names)}")
    if gradient := model.gradient(lender):
        return gradient
    raise InputError(
        f"a latent attack needs gradients, which a {type(surrogate or model.model).__name__} does not give; name a "
        "Hugging Face classifier with a fast tokenizer as its surrogate (surrogate=, or TEXTATTACK_DISP_SURROGATE)"
    )
