"""A config for each experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.common import PAPER_DEFENSES, SST2
from benchmarks.paper import models
from benchmarks.paper.models import Model

PERTURBATIONS = (1, 2, 3, 5)


@dataclass(frozen=True)
class Run:
    """One run of `bench`."""

    name: str
    victim: Model
    data: str
    shipped: Sequence[str]
    trained: Sequence[Model] = ()
    """Retrained victims and defences."""
    disp: Model | None = None
    """A DISP that is also run after SC."""
    dissected: bool = False
    """Whether that DISP, or else the shipped one, is also run with its parts replaced by ideal ones."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """For `benchmark`."""
    attacked_in: str | None = None
    """Another run with the same victim, rows and attacks. If its folder is there, they are not searched again."""

    @property
    def models(self) -> list[Model]:
        return [self.victim, *self.trained, *([self.disp] if self.disp else [])]

    @property
    def defenses(self) -> list[str]:
        after_sc = [f"{self.disp.folder}+sc"] if self.disp else []
        return [*self.shipped, *(str(model.folder) for model in self.models[1:]), *after_sc]


_BERT = models.SST2_VICTIM
_SAMPLE = {"limit": 300}

EXPERIMENTS: dict[str, list[Run]] = {
    "sst2": [
        Run(
            "sst2",
            _BERT,
            SST2,
            PAPER_DEFENSES,
            [models.SST2_ADA, models.SST2_AT],
            disp=models.SST2_DISP,
            dissected=True,
        )
    ],
    "perturbations": [
        Run(f"perturbations-{count}", _BERT, SST2, PAPER_DEFENSES, options={**_SAMPLE, "perturbations": count})
        for count in PERTURBATIONS
    ],
    "cola": [
        Run(
            "cola",
            models.COLA_VICTIM,
            "cola/validation.jsonl.gz",
            PAPER_DEFENSES,
            dissected=True,
            options={"limit": 500},
        )
    ],
    "other-domain": [
        Run(
            "other-domain",
            _BERT,
            SST2,
            ["none"],
            [models.SST2_DISP, models.IMDB_DISP],
            options=_SAMPLE,
            attacked_in="perturbations-1",
        )
    ],
    "imdb": [
        Run(
            "imdb",
            models.IMDB_VICTIM,
            "imdb/test.jsonl.gz",
            PAPER_DEFENSES,
            [models.IMDB_ADA, models.IMDB_AT],
            dissected=True,
            options={"limit": 200},
        )
    ],
}
