"""A defended model as a scikit-learn classifier."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from textattack_disp.data.labels import class_key
from textattack_disp.errors import InputError
from textattack_disp.victims.base import Predictions, Victim


class DefendedClassifier(ClassifierMixin, BaseEstimator):
    """It is fitted already. `classes` are the labels that it answers with, in the order of its columns."""

    def __init__(self, victim: Victim, classes: Sequence[Any]) -> None:
        self.victim, self.classes, self.classes_ = victim, classes, np.asarray(classes)

    def __sklearn_clone__(self) -> "DefendedClassifier":
        return DefendedClassifier(self.victim, self.classes)

    def fit(self, texts: Any = None, labels: Any = None) -> "DefendedClassifier":
        return self

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        return np.asarray(self.classes_[self.predict_proba(texts).argmax(axis=1)])

    def predict_proba(self, texts: Iterable[str]) -> NDArray[Any]:
        if getattr(texts, "ndim", 1) != 1:
            raise InputError("a defence takes one column of texts, not a table")
        predictions: Predictions = self.victim(texts)
        keys = list(map(class_key, self.victim.class_names))
        if missing := [name for name in self.classes if predictions and class_key(name) not in keys]:
            raise InputError(f"the defended model has no class {missing[0]!r}, but {self.victim.class_names}")
        columns = [keys.index(class_key(name)) for name in self.classes if predictions]
        return np.asarray(predictions)[:, columns].reshape(len(predictions), len(self.classes))
