"""What the model should answer for a row: the original model's scores for its clean text, corrected by its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from textattack_disp.victims.base import as_input
from textattack_disp.victims.transformer import TransformerVictim

# It flattens the scores, so that a confident answer still says how confident it is.
_TEMPERATURE = 3.0
_CERTAIN = 1e4


@dataclass(frozen=True)
class Row:
    """`label` is one of the victim's classes. `heads` has a multi-label model's other labels, by column."""

    texts: tuple[str, ...]
    label: int | None
    heads: Mapping[int, int]


class Targets:
    """Softened probabilities for all of a model's outputs. `teacher` is the model before training."""

    def __init__(self, teacher: TransformerVictim) -> None:
        reader = teacher.reader
        self._teacher, width = teacher, len(reader.columns)
        self._column = 0 if width == 1 else None if reader.head is None else reader.head_column()
        self._are_independent = width == 1 or not reader.is_one_against_rest

    def of(self, rows: Sequence[Row]) -> Tensor:
        """Where a label contradicts the original model, the target lies halfway to it, and so on its side."""
        logits = torch.tensor(self._teacher.classifier.logits([as_input(row.texts) for row in rows])).float()
        labelled = logits.clone()
        for own, row in zip(labelled, rows, strict=True):
            if row.label is not None:
                known = {row.label: 1} if self._column is None else {**row.heads, self._column: row.label}
                for column, value in known.items():
                    own[column] = _CERTAIN if value else -_CERTAIN
        own, wanted = self._softened(logits), self._softened(labelled)
        is_wrong = self.decisions(own) != self.decisions(wanted)
        if not self._are_independent:
            is_wrong = is_wrong.any(dim=1, keepdim=True)
        return torch.where(is_wrong, (own + wanted) / 2, own)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """One for each row."""
        if self._are_independent:
            losses = nn.functional.binary_cross_entropy_with_logits(logits / _TEMPERATURE, targets, reduction="none")
            return _TEMPERATURE * losses.sum(dim=1)
        return _TEMPERATURE * nn.functional.cross_entropy(logits / _TEMPERATURE, targets, reduction="none")

    def decisions(self, probabilities: Tensor) -> Tensor:
        """Whether each output is on."""
        if self._are_independent:
            return probabilities > 0.5
        return probabilities == probabilities.amax(dim=1, keepdim=True)

    def are_missed(self, logits: Tensor, targets: Tensor) -> list[bool]:
        return (self.decisions(self._softened(logits)) != self.decisions(targets)).any(dim=1).tolist()

    def towards_error(self, logits: Tensor, targets: Tensor) -> Tensor:
        """1 where a higher loss means a less certain answer, and -1 where the model is surer than its target."""
        sides = self.decisions(targets).float() - 0.5
        return torch.where(((targets - self._softened(logits)) * sides).sum(dim=1) < 0, -1.0, 1.0)

    def _softened(self, logits: Tensor) -> Tensor:
        logits = logits / _TEMPERATURE
        return logits.sigmoid() if self._are_independent else logits.softmax(dim=1)
