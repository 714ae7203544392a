"""A victim at reduced precision, for a search to follow. No reported prediction comes from it."""

import logging
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from textattack_disp.models.precision import has_fast_bfloat16
from textattack_disp.models.runtime import has_fast_layers
from textattack_disp.wrappers.transformer import Input, TransformerWrapper

# A lead in log-probability that rounding could overturn. A search that stopped at a false flip would be weaker.
_CLOSE_CALL = 0.5


class Steering(TransformerWrapper):
    def __init__(self, exact: TransformerWrapper, precision: str) -> None:
        super().__init__(exact.model, exact.tokenizer)
        self._exact, self.precision = exact, precision

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        scores = super().__call__(text_input_list)
        top = scores.topk(2, dim=1).values
        if close := (top[:, 0] - top[:, 1] < _CLOSE_CALL).nonzero()[:, 0].tolist():
            scores[close] = self._exact([text_input_list[row] for row in close])
        return scores


def steering(victim: Any, precision: str | None) -> Any:
    if precision in (None, "fp32"):
        return victim
    if precision == "bf16" and not has_fast_bfloat16():
        logging.getLogger(__name__).warning("Warning: this machine has no bfloat16 instructions, so bf16 is slow.")
    if not isinstance(victim, TransformerWrapper) or not has_fast_layers(victim.model):
        logging.getLogger(__name__).info("The victim is no BERT-like model in float32, so it runs as it is.")
        return victim
    return Steering(victim, str(precision))
