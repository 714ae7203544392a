"""A Hugging Face classifier as a victim."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from textattack_disp.errors import InputError
from textattack_disp.models.classifier import Classifier, load_classifier
from textattack_disp.victims.base import Input, Prediction, Victim
from textattack_disp.victims.scores import ScoreOptions, ScoreReader

# A pipeline's `function_to_apply`, as the problem type that makes transformers choose it.
_PROBLEM_TYPES = {"sigmoid": "multi_label_classification", "softmax": "single_label_classification"}


class TransformerVictim(Victim):
    """Its outputs are read as a transformers pipeline reads them: by the `problem_type` in its config."""

    is_local = True

    def __init__(
        self, classifier: Classifier, reading: ScoreOptions, pipeline_options: Mapping[str, Any] | None = None
    ):
        self.classifier, self.reading, self._pipeline_options = classifier, reading, pipeline_options or {}
        config, function = classifier.model.config, self._pipeline_options.get("function_to_apply")
        problem = _PROBLEM_TYPES.get(getattr(function, "value", ""), getattr(config, "problem_type", None))
        kind = "values" if reading.scores == "values" or problem == "regression" else "logits"
        # Some multi-label models do not say that they are.
        is_said = problem is None and reading.head is not None and reading.scores == "logits"
        self.reader = ScoreReader(
            replace(reading, scores=kind),
            [str(config.id2label[index]) for index in sorted(config.id2label)],
            independent=is_said or kind == "values" or problem == "multi_label_classification",
        )
        self._is_guessed = problem is None and reading.scores in (None, "classes")
        self.has_scores, self.token_limit = reading.scores != "classes", classifier.token_limit

    @classmethod
    def from_pretrained(cls, name_or_folder: str | Path, reading: ScoreOptions) -> "TransformerVictim":
        return cls(load_classifier(str(name_or_folder)), reading)

    @property
    def class_names(self) -> list[str]:
        return self.reader.class_names

    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        logits, are_cut = self.classifier.read(texts)
        if np.isnan(logits).any():
            raise InputError("the victim returned NaN")
        predictions = [
            replace(p, is_cut=True) if cut else p for p, cut in zip(self.reader(logits), are_cut, strict=True)
        ]
        return predictions if self.has_scores else [replace(p, log_probs=None) for p in predictions]

    def reread(self, reading: ScoreOptions) -> "TransformerVictim":
        return TransformerVictim(self.classifier, reading.over(self.reading), self._pipeline_options)

    def log_odds(self, label: int) -> Callable[[Tensor], Tensor]:
        """A class's log-odds from one text's raw logits, up to a constant. Unlike the cross-entropy, it keeps its
        precision where the model is very sure."""
        self.reader.check()

        def against_rest(logits: Tensor, column: int) -> Tensor:
            return logits[column] - torch.cat([logits[:column], logits[column + 1 :]]).logsumexp(dim=0)

        def of(logits: Tensor) -> Tensor:
            if len(logits) > 1 and self.reader.head is None:
                return against_rest(logits, label)
            column = self.reader.head_column() if len(logits) > 1 else 0
            is_shared = len(logits) > 1 and self.reader.is_one_against_rest
            return (against_rest(logits, column) if is_shared else logits[column]) * (1 if label else -1)

        return of

    def say_how_it_is_read(self) -> None:
        if not self._is_guessed:
            return
        if len(self.reader.columns) == 1:
            notice = "The model's one output is read as a logit. If it is a rating, give --scores values and --cutoff."
        elif self.reading.head is not None:
            notice = "The model's config does not call it multi-label, so its heads share a softmax. "
            notice += "If they are independent, add --scores logits."
        else:
            return
        logging.getLogger(__name__).warning(notice)
