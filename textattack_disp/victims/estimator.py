"""The method by which a scikit-learn model, or anything like one, is asked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from textattack_disp.errors import InputError
from textattack_disp.victims.base import Input
from textattack_disp.victims.scores import Matrix, ScoreOptions, log_odds

# A text that lies on the threshold stays on its side in float32.
_SMALLEST_MARGIN = 1e-4
# Their `predict` gives the likeliest class, so asking it too would only double the time.
_PLAIN_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost")


def scoring_method(model: Any, reading: ScoreOptions) -> tuple[Callable[[list[Input]], Any], str | None]:
    """The function, and the kind of scores that it is known to return."""
    if reading.scores == "classes" and hasattr(model, "predict") and not callable(model):
        return model.predict, None
    if hasattr(step := last_step(model), "response_method") and reading.cutoff is None:
        return partial(_thresholded, model, step), "probabilities"
    if hasattr(model, "predict_proba"):
        is_followed = reading.cutoff is None and reading.head is None and _may_overrule_its_scores(step)
        return partial(_as_decided, model) if is_followed else model.predict_proba, "probabilities"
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


def _may_overrule_its_scores(step: Any) -> bool:
    """A user's own `predict` may hold a threshold, and that of `SVC(probability=True)` ignores its probabilities."""
    if not all(hasattr(step, name) for name in ("fit", "predict", "classes_")):
        return False
    is_plain = getattr(step.predict, "__module__", "").partition(".")[0] in _PLAIN_LIBRARIES
    return not is_plain or getattr(step, "probability", False) is True


def _as_decided(model: Any, texts: list[Input]) -> Matrix:
    """Probabilities in which the class that `predict` gives is on top, if only just."""
    scores, decided = np.array(model.predict_proba(texts), dtype=np.float64), np.asarray(model.predict(texts))
    if decided.ndim == 1 and scores.shape[1:] == (len(model.classes_),):
        for row, is_chosen in zip(scores, decided[:, None] == np.asarray(model.classes_), strict=True):
            if not is_chosen[row.argmax()]:
                row[is_chosen] = row.max() * (1 + _SMALLEST_MARGIN * (1 + row[is_chosen]))
                row /= row.sum()
    return scores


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
    return np.asarray(np.exp(-np.logaddexp(0, np.stack([margins, -margins], axis=1))))
