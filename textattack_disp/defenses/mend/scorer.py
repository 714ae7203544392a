"""The fitted model. It gives each candidate its log odds against the text as it stands, alone and then in context."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from textattack_disp.defenses.mend.english import FOLDER

WEIGHTS_FILE = "scorer.safetensors"
LAYERS = ("first", "second", "state", "context", "shift")


class Scorer:
    """Two small networks, whose weights `tools/mend_fit` makes."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._layers = {name: (weights[f"{name}.weight"], weights[f"{name}.bias"]) for name in LAYERS}

    def alone(self, features: np.ndarray) -> np.ndarray:
        """For each candidate, its log odds from the written characters alone, then its state for `in_context`."""
        return self._apply("state", np.maximum(self._apply("second", np.maximum(self._apply("first", features), 0)), 0))

    def in_context(self, states: np.ndarray, context: np.ndarray) -> np.ndarray:
        """Each candidate's log odds."""
        hidden = np.maximum(states[:, 1:] + self._apply("context", context), 0)
        odds: np.ndarray = states[:, 0] + self._apply("shift", hidden)[:, 0]
        return odds

    def _apply(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        weight, bias = self._layers[layer]
        outputs: np.ndarray = inputs.dot(weight) + bias
        return outputs


@cache
def shipped_scorer() -> Scorer:
    return Scorer(load_file(FOLDER / WEIGHTS_FILE))
