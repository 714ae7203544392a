"""Turning whatever a victim returns into float32 log-probabilities, which TextAttack cannot misread."""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from textattack_disp.errors import InputError, UnreadableScoresError

ScoreKind = Literal["probabilities", "logits"]

# Probabilities rounded to two places may miss 1 by this much for each class.
_ROUNDING = 0.0051


class ScoreReader:
    """Reads one victim's outputs. One row that is no distribution shows that all its rows are logits."""

    def __init__(self, kind: str | None = None) -> None:
        if kind not in (None, "probabilities", "logits"):
            raise InputError(f"scores must be 'probabilities' or 'logits', not {kind!r}")
        self._kind = kind

    def __call__(self, outputs: Any, count: int) -> Tensor:
        scores = _as_matrix(outputs, count)
        in_range = bool(((scores >= 0) & (scores <= 1)).all())
        if self._kind != "logits":
            if scores.shape[1] == 1:
                if not in_range:
                    raise UnreadableScoresError(
                        "the victim's one column is not a probability; if it is a logit, pass scores='logits' or "
                        "--scores logits, and if it is a class, return a score for each class"
                    )
                scores = torch.cat([1 - scores, scores], dim=1)
            if in_range and ((scores.sum(dim=1) - 1).abs() <= _ROUNDING * scores.shape[1]).all():
                return scores.clamp(min=1e-30).log().log_softmax(dim=1).float()
            if self._kind == "probabilities":
                raise UnreadableScoresError("the victim's probabilities must lie between 0 and 1 and add up to 1")
            self._kind = "logits"
        if scores.shape[1] == 1:
            scores = torch.cat([torch.zeros_like(scores), scores], dim=1)
        return scores.clamp(-1e30, 1e30).log_softmax(dim=1).float()


def _as_matrix(outputs: Any, count: int) -> Tensor:
    try:
        if isinstance(outputs, Tensor):
            outputs = outputs.detach().cpu().double()
        scores = torch.tensor(np.asarray(outputs, dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"the victim must return numbers, a row for each text ({error})") from error
    if scores.ndim == 1:
        scores = scores[None, :] if count == 1 else scores[:, None]
    if scores.ndim != 2 or len(scores) != count or not scores.numel():
        raise InputError(f"the victim returned scores of shape {tuple(scores.shape)} for {count} texts")
    if scores.isnan().any():
        raise InputError("the victim returned NaN")
    return scores
