"""What a benchmark is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from textattack_disp.data.examples import Example
from textattack_disp.errors import InputError
from textattack_disp.results.trials import THREATS, Cell
from textattack_disp.victims.limits import Limits
from textattack_disp.victims.scores import Reading

_COUNTS = ("limit", "candidates", "perturbations", "query_budget", "draws")


@dataclass(frozen=True)
class Settings:
    """The plain values that decide a run's trials. The run folder records them under these names."""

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
    encoding: str | None = None
    scores: str | None = None
    head: str | None = None
    cutoff: float | None = None
    only_class: str | None = None
    half: str | None = None
    """None in runs from before there was a choice, where each recipe made its own."""
    draws: int = 5
    similarity: str = "minilm"
    precision: str | None = None
    """Without one, the victim runs as it was given and each defence at its default."""
    defense_precision: str | None = None
    """That default, settled once for all workers and all restarts."""
    autoencoder: str | None = None
    epsilon: float | None = None
    surrogate: str | None = None

    def __post_init__(self) -> None:
        if unknown := [threat for threat in self.threats if threat not in THREATS]:
            raise InputError(f"unknown threat model {unknown[0]!r}; choose from {', '.join(THREATS)}")
        if self.half not in (None, "first", "second", "both"):
            raise InputError(f"--half takes first, second or both, not {self.half!r}")
        for name in _COUNTS:
            if (value := getattr(self, name)) is not None and not (isinstance(value, int) and value >= 1):
                raise InputError(f"{name} must be a whole number from 1 up, not {value!r}")


@dataclass(frozen=True)
class Setup:
    """All that a worker loads. The model, and each attack and defence, is a name or a live object."""

    model: Any
    attacks: Mapping[str, Any]
    defenses: Mapping[str, Any]
    settings: Settings
    limits: Limits = field(default_factory=Limits)
    cache: Path | None = None
    """Set for a paid model, to which no text is ever sent twice."""

    def __post_init__(self) -> None:
        if not self.cells:
            raise InputError("name at least one attack, one defence and one threat model")

    @property
    def reading(self) -> Reading:
        return Reading(self.settings.scores, self.settings.head, self.settings.cutoff, is_strict=True)

    @property
    def cells(self) -> list[Cell]:
        return [Cell(a, d, t) for t in self.settings.threats for a in self.attacks for d in self.defenses]


def draw_sample(examples: Sequence[Example], limit: int | None, seed: int) -> list[Example]:
    """A seeded random sample, in the file's order. A larger limit keeps the rows of a smaller one."""
    shuffled = Random(seed).sample(examples, len(examples))
    return sorted(shuffled[:limit], key=lambda example: example.index)
