"""What a benchmark is asked to do."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from textattack_disp.data.examples import Example
from textattack_disp.errors import InputError
from textattack_disp.results.trials import THREATS, Cell


@dataclass(frozen=True)
class Settings:
    model: str
    data: Path | str
    attacks: Sequence[str]
    defenses: Sequence[str]
    threats: Sequence[str] = ("transfer",)
    limit: int | None = None
    seed: int = 0
    candidates: int = 50
    perturbations: int = 1
    query_budget: int | None = None
    split: str | None = None
    text_columns: Sequence[str] = ()
    label_column: str | None = None
    label_map: Mapping[str, str] = field(default_factory=dict)
    scores: str | None = None
    similarity: str = "minilm"
    precision: str | None = None
    """Without one, the victim runs as it was given and each defence at its default."""
    autoencoder: str | None = None
    epsilon: float | None = None
    surrogate: str | None = None

    def __post_init__(self) -> None:
        if unknown := [threat for threat in self.threats if threat not in THREATS]:
            raise InputError(f"unknown threat model {unknown[0]!r}; choose from {', '.join(THREATS)}")
        if self.scores not in (None, "probabilities", "logits"):
            raise InputError(f"--scores takes probabilities or logits, not {self.scores!r}")
        if not self.cells:
            raise InputError("name at least one attack, one defence and one threat model")

    @property
    def cells(self) -> list[Cell]:
        return [Cell(a, d, t) for t in self.threats for a in self.attacks for d in self.defenses]

    @property
    def latent_options(self) -> dict[str, Any]:
        return {
            "autoencoder": self.autoencoder or os.environ.get("TEXTATTACK_DISP_AUTOENCODER"),
            "epsilon": self.epsilon,
            "surrogate": self.surrogate or os.environ.get("TEXTATTACK_DISP_SURROGATE"),
        }

    def sample(self, examples: Sequence[Example]) -> list[Example]:
        """A seeded random sample, in the file's order. A larger limit keeps the rows of a smaller one."""
        shuffled = Random(self.seed).sample(examples, len(examples))
        return sorted(shuffled[: self.limit], key=lambda example: example.index)
