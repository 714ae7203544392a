"""A run's options together with the live objects that they name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.options import Options
from textattack_disp.registry.attacks import Traits
from textattack_disp.results.trials import Cell


@dataclass(frozen=True)
class Setup:
    """All that a worker loads. The model, and each attack and defence, is a name or a live object."""

    model: Any
    attacks: Mapping[str, Any]
    defenses: Mapping[str, Any]
    options: Options
    cache: Path | None = None
    """Set for a paid model, whose answers are kept from the first one."""
    defense_precision: str | None = None
    """Settled once, for all workers and all restarts."""
    harmless: Sequence[str] = ()
    """Rows outside the sample, for an attacker to pad with."""
    target_class: int | None = None
    traits: Mapping[str, Traits] = field(default_factory=dict)
    """What each attack says of itself."""

    def __post_init__(self) -> None:
        if not self.cells:
            raise InputError("name at least one attack, one defence and one threat model")

    @property
    def cells(self) -> list[Cell]:
        return [Cell(a, d, t) for t in self.options.threat for a in self.attacks for d in self.defenses]
