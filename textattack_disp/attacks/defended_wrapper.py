"""Any defence in front of any victim, for TextAttack."""

from typing import Any

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.defenses.base import Defense
from textattack_disp.errors import InputError


class DefendedModelWrapper(VictimWrapper):
    """`defense.wrap(victim)` as a TextAttack wrapper. It returns log-probabilities, a row a text.

    Args:
        victim: A TextAttack wrapper, a scikit-learn or Hugging Face pipeline, or a function of a list of texts.
        defense: From `load_defense`, or your own subclass of `Defense`.
        scores: What the victim returns, where the numbers leave a doubt: probabilities, logits, classes or values.
        head: For a multi-label victim, the label to judge.
        cutoff: The score above which a text is class 1.
    """

    def __init__(
        self,
        victim: Any,
        defense: Defense,
        *,
        scores: str | None = None,
        head: str | None = None,
        cutoff: float | None = None,
    ) -> None:
        if not isinstance(defense, Defense):
            raise InputError(f"the defence must come from load_defense(), and not be a {type(defense).__name__}")
        super().__init__(defense.wrap(victim, scores=scores, head=head, cutoff=cutoff))
