"""A victim at reduced precision, for a search to follow. No reported prediction comes from it."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textattack_disp.models.precision import has_fast_bfloat16
from textattack_disp.models.runtime import has_fast_layers, is_stock_classifier
from textattack_disp.victims.base import Input, Prediction, Victim
from textattack_disp.victims.transformer import TransformerVictim

# A lead in log-probability that rounding could overturn. A search that stopped at a false flip would be weaker.
_CLOSE_CALL = 0.5


class ReducedPrecision(TransformerVictim):
    def __init__(self, exact: TransformerVictim, precision: str) -> None:
        self.classifier, self.token_limit = replace(exact.classifier, precision=precision), exact.token_limit
        self._exact, self.reading, self.reader = exact, exact.reading, exact.reader

    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        predictions = super().predict(texts)
        top = np.sort(np.array([prediction.log_probs for prediction in predictions]), axis=1)
        if close := np.flatnonzero(top[:, -1] - top[:, -2] < _CLOSE_CALL).tolist():
            for row, exact in zip(close, self._exact.predict([texts[row] for row in close]), strict=True):
                predictions[row] = exact
        return predictions

    def reread(self, reading: object) -> "ReducedPrecision":
        return self


def at_precision(victim: Victim, precision: str | None) -> Victim:
    if precision is None or precision == "fp32" or not victim.has_scores:
        return victim
    if precision == "bf16" and not has_fast_bfloat16():
        logging.getLogger(__name__).warning("Warning: this machine has no bfloat16 instructions, so bf16 is slow.")
    if isinstance(victim, TransformerVictim):
        model = victim.classifier.model
        if is_stock_classifier(model) and has_fast_layers(model):
            return ReducedPrecision(victim, precision)
    logging.getLogger(__name__).info("The victim is no BERT-like model in float32, so it runs as it is.")
    return victim
