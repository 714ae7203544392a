"""What a benchmark is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from textattack_disp.data.examples import Example
from textattack_disp.errors import InputError
from textattack_disp.results.trials import THREATS, Cell


@dataclass(frozen=True)
class Settings:
    model: str
    data: Path
    attacks: Sequence[str]
    defenses: Sequence[str]
    threats: Sequence[str] = ("transfer",)
    limit: int | None = None
    seed: int = 0
    candidates: int = 50
    perturbations: int = 1

    def __post_init__(self) -> None:
        if unknown := [threat for threat in self.threats if threat not in THREATS]:
            raise InputError(f"unknown threat model {unknown[0]!r}; choose from {', '.join(THREATS)}")
        if not self.cells:
            raise InputError("name at least one attack, one defence and one threat model")

    @property
    def cells(self) -> list[Cell]:
        return [Cell(a, d, t) for t in self.threats for a in self.attacks for d in self.defenses]

    def sample(self, examples: Sequence[Example]) -> list[Example]:
        """A seeded random sample, in the file's order. A larger limit keeps the rows of a smaller one."""
        shuffled = Random(self.seed).sample(examples, len(examples))
        return sorted(shuffled[: self.limit], key=lambda example: example.index)
