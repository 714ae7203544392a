"""Any defence in front of any victim, for TextAttack."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.defenses.base import Defense, restore_fields
from textattack_disp.defenses.defended import Defended
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration
from textattack_disp.victims.base import Input, as_input


class DefendedModelWrapper(VictimWrapper):
    """`defense.wrap(victim)` as a TextAttack wrapper. It returns float32 log-probabilities, a row a text.

    Args:
        victim: A TextAttack wrapper, a scikit-learn or Hugging Face pipeline, or a function of a list of texts.
        defense: From `load_defense`, or your own subclass of `Defense`.
        scores: What the victim returns, where the numbers leave a doubt: probabilities, logits, classes or values.
        head: For a multi-label victim, the label to judge.
        cutoff: The score above which a text is class 1.
    """

    wrapped: Defended

    def __init__(
        self,
        victim: Any,
        defense: Defense,
        *,
        scores: str | None = None,
        head: str | None = None,
        cutoff: float | None = None,
    ) -> None:
        if not callable(getattr(defense, "restore", None)):
            raise InputError(f"the defence must come from load_defense(), and not be a {type(defense).__name__}")
        self.victim, self.defense = victim, defense
        whole = defense if isinstance(defense, Defense) else _Restoring(defense)
        super().__init__(whole.wrap(victim, scores=scores, head=head, cutoff=cutoff))

    def restore_and_score(self, texts: Sequence[Input]) -> tuple[list[list[Restoration]], Tensor]:
        """Each input's restored fields (two for a pair), and the victim's scores for them.

        Args:
            texts: Strings, or tuples of two for pairs.
        """
        predictions = self.wrapped(texts)
        return [list(prediction.restorations) for prediction in predictions], self._as_rows(predictions)

    def restore_fields(self, texts: Sequence[Input]) -> list[list[Restoration]]:
        """The first half of `restore_and_score`.

        Args:
            texts: Strings, or tuples of two for pairs.
        """
        return restore_fields(self.wrapped.defense, texts)

    def score_restored(self, restorations: Sequence[Sequence[Restoration]]) -> Tensor:
        """The second half of `restore_and_score`.

        Args:
            restorations: From `restore_fields`.
        """
        return self._as_rows(self.wrapped.victim([as_input([r.text for r in fields]) for fields in restorations]))


class _Restoring(Defense):
    """Any object with a `restore` method."""

    is_local = False

    def __init__(self, restorer: Any) -> None:
        self._restorer = restorer

    def _restore(self, texts: list[str]) -> list[Restoration]:
        return list(self._restorer.restore(texts))
