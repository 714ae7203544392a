"""A trained defence: on disk, and loaded."""

import os
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal
from weakref import WeakValueDictionary

import msgspec
import torch

from textattack_disp.defenses.rewriter import Rewriter
from textattack_disp.errors import InputError
from textattack_disp.models.stored import Stored

SHIPPED = Path(__file__).parent.parent / "shipped"
_IMPORTED_IN = os.getpid()
# `disp` and `disp+sc` in one run share their encoders.
_loaded: WeakValueDictionary[tuple[Path, str, str], "TrainedDefense"] = WeakValueDictionary()


class Artifact(Stored):
    MANIFEST = "defense.json"
    NOUN = "defence"

    kind: Literal["disp", "channel"]
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)]
    vectors: str


@dataclass(eq=False, kw_only=True)
class TrainedDefense(Rewriter):
    folder: Path
    fingerprint: str
    precision: str
    threshold: float
    protect: frozenset[str] = frozenset()

    @staticmethod
    @abstractmethod
    def load_parts(artifact: Artifact, precision: str) -> tuple[Any, ...]:
        """The subclass's own fields, in order."""

    @classmethod
    def load(cls, artifact: Artifact, precision: str) -> "TrainedDefense":
        """The defence with its own threshold, shared with whoever else holds it in this process."""
        folder, fingerprint, _ = key = artifact.folder.resolve(), artifact.fingerprint, precision
        if (defense := _loaded.get(key)) is None:
            with artifact.loading():
                parts = cls.load_parts(artifact, precision)
            _loaded[key] = defense = cls(
                *parts, folder=folder, fingerprint=fingerprint, precision=precision, threshold=artifact.threshold
            )
        return defense

    def __reduce__(self) -> tuple[Any, ...]:
        """Packed weights cannot be pickled, so a process loads the folder once, for all the copies that it is sent."""
        chosen = {"threshold": self.threshold, "protect": self.protect, "loaded_as": self.loaded_as}
        return self._reload, (self.folder, self.fingerprint, self.precision), chosen

    @classmethod
    def _reload(cls, folder: Path, fingerprint: str, precision: str) -> "TrainedDefense":
        if os.getpid() != _IMPORTED_IN:
            # A fork leaves torch's threads behind, and torch would wait for them.
            torch.set_num_threads(1)
        return replace(_kept(cls, folder, fingerprint, precision))


@lru_cache(maxsize=4)
def _kept(kind: type[TrainedDefense], folder: Path, fingerprint: str, precision: str) -> TrainedDefense:
    if (artifact := Artifact.open(folder)).fingerprint != fingerprint:
        raise InputError(f"{folder} has changed since this defence was loaded from it")
    return kind.load(artifact, precision)
