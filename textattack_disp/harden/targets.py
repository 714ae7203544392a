"""What the model should answer for a row: its labels, and its own first answers wherever it has none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from textattack_disp.victims.base import as_input
from textattack_disp.victims.transformer import TransformerVictim

# Of the loss that guessing by the classes' shares would have.
_FLOOD_SHARE = 0.3


@dataclass(frozen=True)
class Row:
    """`label` is one of the victim's classes. `heads` has a multi-label model's other labels, by column."""

    texts: tuple[str, ...]
    label: int | None
    heads: Mapping[int, int]


class Targets:
    """Probabilities for all of a model's outputs. `teacher` is the model before training."""

    def __init__(self, teacher: TransformerVictim) -> None:
        reader = teacher.reader
        self._teacher, self._width = teacher, len(reader.columns)
        self._column = 0 if self._width == 1 else None if reader.head is None else reader.head_column()
        self._are_independent = self._width == 1 or not reader.is_one_against_rest

    def of(self, rows: Sequence[Row]) -> Tensor:
        logits = torch.zeros(len(rows), self._width)
        labels = [row.label or 0 for row in rows]
        if asked := [number for number, row in enumerate(rows) if not self._is_complete(row)]:
            answers = self._teacher.classifier.logits([as_input(rows[number].texts) for number in asked])
            logits[asked] = torch.tensor(answers).float()
            # Its class and not its probability, or an unchanged text would have no gradient to search along.
            for number, answer in zip(asked, self._teacher.reader(answers), strict=True):
                labels[number] = (answer.label or 0) if rows[number].label is None else labels[number]
        if self._column is None:
            return nn.functional.one_hot(torch.tensor(labels), self._width).float()
        if not self._are_independent:
            logits[:, self._column] = torch.tensor([1e4 if label else -1e4 for label in labels])
            return logits.softmax(dim=1)
        targets = logits.sigmoid()
        for target, row, label in zip(targets, rows, labels, strict=True):
            for column, value in {**row.heads, self._column: label}.items():
                target[column] = value
        return targets

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """One for each row."""
        if self._are_independent:
            return nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(dim=1)
        return nn.functional.cross_entropy(logits, targets, reduction="none")

    def highest_flood(self, targets: Tensor) -> float:
        """Where one class is rare, any model's loss is low, and to keep it higher would be to unlearn that class.
        With independent heads, the loss would be made up on whichever head has no labels."""
        return 0.0 if self._are_independent else _FLOOD_SHARE * float(torch.special.entr(targets.mean(dim=0)).sum())

    def are_missed(self, logits: Tensor, targets: Tensor) -> list[bool]:
        if self._are_independent:
            return ((logits.sigmoid() - targets).abs().amax(dim=1) > 0.5).tolist()
        return (logits.argmax(dim=1) != targets.argmax(dim=1)).tolist()

    def _is_complete(self, row: Row) -> bool:
        return row.label is not None and (self._column is None or len({*row.heads, self._column}) == self._width)
