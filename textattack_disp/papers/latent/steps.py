"""Signed gradient steps, projected so that no coordinate moves by more than ε, and only so many rows move."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

# A sign forgets which rows matter, so each step is tried on the rows with the largest gradients alone.
_SINGLE_ROWS = 12


@dataclass(frozen=True)
class Move:
    """An offset from z, the rows that it touches (earliest first), and its ε."""

    offset: Tensor
    rows: tuple[int, ...] = ()
    epsilon: float = 0.0


def radii(epsilons: Sequence[float], steps: int) -> list[float]:
    """The bound for each step. It climbs `epsilons` over the first two thirds of the steps."""
    climb = max(1, 2 * steps // 3)
    return [epsilons[min(len(epsilons), -(-len(epsilons) * step // climb)) - 1] for step in range(1, steps + 1)]


def row_groups(gradient: Tensor, max_rows: int) -> list[tuple[int, ...]]:
    """The sets of rows that a step is tried on: the steepest few, each alone, and the steepest together."""
    sizes = gradient.abs().sum(dim=1)
    ranked = [row for row in sizes.argsort(descending=True, stable=True).tolist() if sizes[row] > 0]
    together = [tuple(ranked[:count]) for count in (min(2, max_rows), (max_rows + 1) // 2, max_rows)]
    alone = [(row,) for row in ranked[:_SINGLE_ROWS]]
    return [group for group in dict.fromkeys([*alone[:2], *together, *alone[2:]]) if group]


def step(start: Move, gradient: Tensor, rows: Sequence[int], size: float, radius: float, max_rows: int) -> Move:
    """If too many rows would have moved, the latest of the earlier ones go back."""
    kept = [row for row in start.rows if row not in rows][: max_rows - len(rows)]
    offset = torch.zeros_like(start.offset)
    offset[kept] = start.offset[kept]
    offset[list(rows)] = (start.offset + size * gradient.sign())[list(rows)].clamp(-radius, radius)
    order = dict.fromkeys([*(row for row in start.rows if row in kept or row in rows), *rows])
    return Move(offset, tuple(order), round(float(offset.abs().max()), 6))
