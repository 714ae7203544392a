"""The method by which a scikit-learn model, or anything like one, is asked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from textattack_disp.errors import InputError
from textattack_disp.victims.base import Input
from textattack_disp.victims.scores import Matrix, Reading, log_odds

# A text that lies on the threshold stays on its side in float32.
_SMALLEST_MARGIN = 1e-4


def scoring_method(model: Any, reading: Reading) -> tuple[Callable[[list[Input]], Any], str | None]:
    """The function, and the kind of scores that it is known to return."""
    if reading.scores == "classes" and hasattr(model, "predict") and not callable(model):
        return model.predict, None
    if hasattr(step := last_step(model), "response_method") and reading.cutoff is None:
        return partial(_thresholded, model, step), "probabilities"
    if hasattr(model, "predict_proba"):
        return model.predict_proba, "probabilities"
    if hasattr(model, "decision_function"):
        return model.decision_function, "logits"
    if hasattr(model, "predict") and not callable(model):
        return model.predict, None
    if hasattr(model, "save_pretrained") or not callable(model):
        raise InputError(
            f"a {type(model).__name__} cannot score texts; give a function, a scikit-learn or Hugging Face pipeline, "
            "a TextAttack wrapper, or a Hugging Face model with its tokenizer, as (model, tokenizer)"
        )
    return model, None


def last_step(model: Any) -> Any:
    """The estimator that decides, inside any pipelines, searches and frozen wrappers."""
    if type(model).__name__ == "FrozenEstimator":
        return last_step(model.estimator)
    if hasattr(model, "steps") and hasattr(model, "fit"):
        return last_step(model.steps[-1][1])
    return last_step(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def _thresholded(model: Any, step: Any, texts: list[Input]) -> Matrix:
    """The scores of a `FixedThresholdClassifier` or `TunedThresholdClassifierCV`, shifted as a cutoff shifts them."""
    is_tuned = hasattr(step, "best_threshold_")
    threshold = step.best_threshold_ if is_tuned else step.threshold
    is_first = (step._curve_scorer._get_pos_label() if is_tuned else step.pos_label) == model.classes_[0]
    if step.response_method != "decision_function" and hasattr(model, "predict_proba"):
        chances = model.predict_proba(texts)[:, 0 if is_first else 1].astype(np.float64)
        distances = log_odds(chances) - log_odds(np.array(0.5 if threshold == "auto" else threshold))
    else:
        distances = model.decision_function(texts) * (-1 if is_first else 1) - (0 if threshold == "auto" else threshold)
    sides = np.where(model.predict(texts) == model.classes_[1], 1, -1)
    margins = sides * np.maximum(np.abs(distances), _SMALLEST_MARGIN)
    return np.exp(-np.logaddexp(0, np.stack([margins, -margins], axis=1)))
