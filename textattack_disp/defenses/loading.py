"""Finding a defence by its name or its folder."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path
from weakref import WeakValueDictionary

from textattack_disp.defenses.artifact import SHIPPED, Artifact, TrainedDefense
from textattack_disp.defenses.base import Chain, Defense, NoDefense, checked_threshold, protected_words
from textattack_disp.defenses.foreign import as_defense, find_plugin, load_plugin
from textattack_disp.defenses.names import DEFAULT, NAMES
from textattack_disp.defenses.spelling import SpellingCorrector
from textattack_disp.errors import InputError
from textattack_disp.files import file_digest
from textattack_disp.models.precision import check_precision, has_int8
from textattack_disp.user_code import load_object, user_file

# `disp` and `disp+sc` in one run share their encoders.
_loaded: WeakValueDictionary[tuple[Path, str, str], TrainedDefense] = WeakValueDictionary()


def load_defense(
    name: str | Path = DEFAULT,
    *,
    threshold: float | None = None,
    protect: Iterable[str] = (),
    precision: str | None = None,
) -> Defense:
    """A defence by name (none, sc, disp, disp+sc, channel), a trained folder, `file.py:name` or an entry point.

    Only words scored above `threshold` are edited, and never those in `protect`, in any letter case.
    `precision` is that of a trained defence's encoder: fp32, bf16 or int8.
    """
    check_precision(precision := precision or default_precision())
    protected = protected_words(protect)
    if foreign := _foreign(name):
        if threshold is not None or protected:
            raise InputError(f"the defence {name} is not one of ours, and takes no threshold or protected words")
        if isinstance(foreign, Path):
            return as_defense(load_object(foreign, str(name)), str(name))
        return load_plugin(foreign)
    if name in ("none", "sc"):
        if threshold is not None:
            raise InputError(f"the defence {name!r} has no threshold")
        return SpellingCorrector(protected) if name == "sc" else NoDefense()
    if threshold is not None:
        checked_threshold(threshold)
    defense = _trained(_artifact(name), precision)
    if threshold is not None or protected:
        defense = replace(defense, threshold=defense.threshold if threshold is None else threshold, protect=protected)
    return Chain(SpellingCorrector(protected), defense) if _follows_sc(name) else defense


def default_precision() -> str:
    return "int8" if has_int8() else "fp32"


def defense_fingerprint(name: str) -> str | None:
    """Changes when a defence's weights, file or package do. Checks the name and the files, and loads no model."""
    if isinstance(foreign := _foreign(name), Path):
        return file_digest(foreign)
    if foreign:
        return f"{foreign.value} {foreign.dist.version if foreign.dist else ''}"
    return None if name in ("none", "sc") else _artifact(name).fingerprint


def _foreign(name: str | Path) -> Path | EntryPoint | None:
    return None if name in NAMES or Path(name).is_dir() else user_file(str(name)) or find_plugin(str(name))


def _follows_sc(name: str | Path) -> bool:
    """`disp+sc`, or a trained folder's name and `+sc`. A folder's own name may end so too."""
    return str(name).endswith("+sc") and (name in NAMES or not Path(name).is_dir())


def _artifact(name: str | Path) -> Artifact:
    own = str(name).removesuffix("+sc") if _follows_sc(name) else name
    if name in NAMES:
        return Artifact.open(SHIPPED / own)
    if not own or not Path(own).is_dir():
        known = ", ".join(NAMES)
        raise InputError(f"unknown defence {str(name)!r}: it is no folder, file.py:name or plugin, and none of {known}")
    return Artifact.open(Path(own))


def _trained(artifact: Artifact, precision: str) -> TrainedDefense:
    key = artifact.folder.resolve(), artifact.fingerprint, precision
    if (defense := _loaded.get(key)) is None:
        kind = artifact.manifest.get("kind")
        if kind == "disp":
            from textattack_disp.defenses.disp import Disp

            defense = Disp.from_artifact(artifact, precision)
        elif kind == "channel":
            from textattack_disp.defenses.channel.defense import Channel

            defense = Channel.from_artifact(artifact, precision)
        else:
            raise InputError(f"{artifact.folder} holds a defence of the unknown kind {kind!r}")
        _loaded[key] = defense
    return defense
