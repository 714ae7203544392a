"""Finding a defence by its name or its folder."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from textattack_disp.defenses.artifact import SHIPPED, Artifact
from textattack_disp.defenses.base import Chain, Defense, NoDefense, checked_threshold, protected_words
from textattack_disp.defenses.spelling import SpellingCorrector
from textattack_disp.errors import InputError

if TYPE_CHECKING:
    from textattack_disp.defenses.channel.defense import Channel
    from textattack_disp.defenses.disp import Disp

NAMES = ("none", "sc", "disp", "disp+sc", "channel")
DEFAULT = "channel"

# `disp` and `disp+sc` in one run share their encoders.
_loaded: "WeakValueDictionary[str, Disp | Channel]" = WeakValueDictionary()


def load_defense(name: str | Path = DEFAULT, *, threshold: float | None = None, protect: Iterable[str] = ()) -> Defense:
    """A defence by name (none, sc, disp, disp+sc, channel), or from a trained folder.

    Only words scored above `threshold` are edited, and never those in `protect`, in any letter case.
    """
    protected = protected_words(protect)
    if name in ("none", "sc"):
        if threshold is not None:
            raise InputError(f"the defence {name!r} has no threshold")
        return SpellingCorrector(protected) if name == "sc" else NoDefense()
    if threshold is not None:
        checked_threshold(threshold)
    defense = _trained(_artifact(name))
    if threshold is not None or protected:
        defense = replace(defense, threshold=defense.threshold if threshold is None else threshold, protect=protected)
    return Chain(SpellingCorrector(protected), defense) if name == "disp+sc" else defense


def defense_fingerprint(name: str) -> str | None:
    """Changes when a trained defence's weights do. Checks the name and the files, and loads no model."""
    return None if name in ("none", "sc") else _artifact(name).fingerprint


def _artifact(name: str | Path) -> Artifact:
    if name in NAMES:
        return Artifact.open(SHIPPED / str(name).removesuffix("+sc"))
    if not Path(name).is_dir():
        raise InputError(f"unknown defence {str(name)!r}: it is no folder, and none of {', '.join(NAMES)}")
    return Artifact.open(Path(name))


def _trained(artifact: Artifact) -> "Disp | Channel":
    if (defense := _loaded.get(artifact.fingerprint)) is None:
        kind = artifact.manifest.get("kind")
        if kind == "disp":
            from textattack_disp.defenses.disp import Disp

            defense = Disp.from_artifact(artifact)
        elif kind == "channel":
            from textattack_disp.defenses.channel.defense import Channel

            defense = Channel.from_artifact(artifact)
        else:
            raise InputError(f"{artifact.folder} holds a defence of the unknown kind {kind!r}")
        _loaded[artifact.fingerprint] = defense
    return defense
