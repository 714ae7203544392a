"""Any defence in front of any victim."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from textattack.models.wrappers import ModelWrapper
from torch import Tensor

from textattack_disp.defenses.base import Defense
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration
from textattack_disp.wrappers.scores import ScoreKind, ScoreReader
from textattack_disp.wrappers.transformer import Input, TransformerWrapper, as_input, fields_of, without_padding


class DefendedModelWrapper(ModelWrapper):
    """Restores each text, then asks the victim. Returns float32 log-probabilities, a row a text.

    The victim is a TextAttack wrapper, a scikit-learn pipeline, or a function from a list of texts to scores.
    `scores` says what it returns, where that cannot be told from the numbers.
    """

    def __init__(self, victim: Any, defense: Defense, *, scores: str | None = None) -> None:
        if not callable(getattr(defense, "restore", None)):
            raise InputError(f"the defence must come from load_defense(), and not be a {type(defense).__name__}")
        self.victim, self.defense = without_padding(victim), defense
        # TextAttack reads `.model` to check that a goal suits it.
        self.model = getattr(self.victim, "model", self.victim)
        self._predict, known_kind = _scoring_method(self.victim)
        self._read = ScoreReader(scores or known_kind)

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        return self.restore_and_score(text_input_list)[1]

    def restore_and_score(self, texts: Sequence[Input]) -> tuple[list[list[Restoration]], Tensor]:
        """Each input's restored fields (two for a pair, restored apart), and the victim's scores for them."""
        restorations = self.restore_fields(texts)
        return restorations, self.score_restored(restorations)

    def restore_fields(self, texts: Sequence[Input]) -> list[list[Restoration]]:
        if isinstance(texts, str):
            raise TypeError("the model takes a list of texts, not one string")
        inputs = [fields_of(text) for text in texts]
        flat = iter(self.defense.restore([field for fields in inputs for field in fields]))
        return [[next(flat) for _ in fields] for fields in inputs]

    def score_restored(self, restorations: Sequence[Sequence[Restoration]]) -> Tensor:
        if not restorations:
            return torch.empty(0, len(getattr(self.victim, "class_names", ())))
        restored = [as_input([field.text for field in fields]) for fields in restorations]
        # Many attacked copies of a text are restored to the same one.
        rows = {text: row for row, text in enumerate(dict.fromkeys(restored))}
        return self._read(self._predict(list(rows)), len(rows))[[rows[text] for text in restored]]


def _scoring_method(victim: Any) -> tuple[Callable[[list[Input]], Any], ScoreKind | None]:
    if hasattr(victim, "predict_proba"):
        return victim.predict_proba, "probabilities"
    if hasattr(victim, "decision_function"):
        return victim.decision_function, "logits"
    if hasattr(victim, "save_pretrained") or not callable(victim):
        raise InputError(
            f"a {type(victim).__name__} cannot score texts; give a TextAttack wrapper, a scikit-learn pipeline, "
            "a function, or TransformerWrapper(model, tokenizer)"
        )
    return victim, "logits" if isinstance(victim, TransformerWrapper | DefendedModelWrapper) else None
