"""A trained defence: on disk, and loaded."""

import os
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch

from textattack_disp.defenses.base import Defense
from textattack_disp.errors import InputError
from textattack_disp.models.stored import Stored

SHIPPED = Path(__file__).parent.parent / "shipped"
_IMPORTED_IN = os.getpid()


class Artifact(Stored):
    MANIFEST = "defense.json"
    NOUN = "defence"

    def check(self) -> None:
        if not 0 <= self.manifest["threshold"] <= 1:
            raise InputError(f"{self.folder / self.MANIFEST} is damaged: its threshold is not between 0 and 1")


@dataclass(eq=False, kw_only=True)
class TrainedDefense(Defense):
    folder: Path
    fingerprint: str
    precision: str
    threshold: float
    protect: frozenset[str] = frozenset()

    @classmethod
    @abstractmethod
    def from_artifact(cls, artifact: Artifact, precision: str) -> "TrainedDefense": ...

    @staticmethod
    def origin(artifact: Artifact, precision: str) -> dict[str, Any]:
        return {
            "folder": artifact.folder.resolve(),
            "fingerprint": artifact.fingerprint,
            "precision": precision,
            "threshold": artifact.manifest["threshold"],
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Packed weights cannot be pickled, so a process loads the folder once, for all the copies that it is sent."""
        chosen = {"threshold": self.threshold, "protect": self.protect, "loaded_as": self.loaded_as}
        return self._reload, (self.folder, self.fingerprint, self.precision), chosen

    @classmethod
    def _reload(cls, folder: Path, fingerprint: str, precision: str) -> "TrainedDefense":
        if os.getpid() != _IMPORTED_IN:
            # A fork leaves torch's threads behind, and torch would wait for them.
            torch.set_num_threads(1)
        return replace(_kept(folder, fingerprint, precision))


@lru_cache(maxsize=4)
def _kept(folder: Path, fingerprint: str, precision: str) -> TrainedDefense:
    from textattack_disp.papers.trained import load_artifact

    if (artifact := Artifact.open(folder)).fingerprint != fingerprint:
        raise InputError(f"{folder} has changed since this defence was loaded from it")
    return load_artifact(artifact, precision)
