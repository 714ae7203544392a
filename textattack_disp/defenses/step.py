"""A rewriter as a step of a scikit-learn pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration


class PipelineStep(ABC):
    @abstractmethod
    def restore(self, texts: Iterable[str]) -> list[Restoration]:
        """What it makes of each text."""

    def fit(self, texts: Any = None, labels: Any = None) -> "PipelineStep":
        """Learns nothing. With `transform`, it makes a defence a step of a scikit-learn pipeline.

        Args:
            texts: Not used.
            labels: Not used.
        """
        return self

    def transform(self, texts: Iterable[str]) -> list[str]:
        """The restored texts. A pipeline has no way to reject a text, so that is an error: use `wrap` there.

        Args:
            texts: A list, an array or a Series of strings.
        """
        if getattr(texts, "ndim", 1) != 1:
            raise InputError("a defence takes one column of texts, not a table")
        restorations = self.restore(texts)
        if any(restoration.rejected for restoration in restorations):
            raise InputError("this defence rejects texts, which a pipeline cannot do; use defense.wrap(pipeline)")
        return [restoration.text for restoration in restorations]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """For scikit-learn: the column keeps its name.

        Args:
            input_features: Not used.
        """
        return input_features

    def __sklearn_clone__(self) -> "PipelineStep":
        """A copy that shares the loaded models, since scikit-learn sets attributes on its steps."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy

    def __sklearn_tags__(self) -> Any:
        from sklearn.preprocessing import FunctionTransformer

        return FunctionTransformer().__sklearn_tags__()
