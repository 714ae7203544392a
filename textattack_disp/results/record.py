"""What settings.json records: a run's description and what it found, in this format and the earlier ones."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from textattack_disp.data.labels import class_key
from textattack_disp.errors import InputError, OtherRunError
from textattack_disp.options import Description, Names
from textattack_disp.registry.attacks import split_version
from textattack_disp.results.trials import Cell

FORMAT_VERSION = 4

# A class and its probability, or None for a text that got no answer.
FirstAnswer = tuple[str | None, float] | None

# A service's scores may wobble by this much.
_WOBBLE = 0.002
_OLD_DEFAULT_DEFENSES = (["none", "mend"], ["none", "channel"])


@dataclass(frozen=True, kw_only=True)
class Record(Description):
    """`defenses` holds all of the run's, and `named_defenses` those that the user asked for."""

    class_names: Names
    classes: int
    """`class_names` may end with one more, which stands for a model's answers that are no label of the data."""
    attacked_class: int | None = None
    targeted_class: int | None = None
    examples: int = 0
    spared: int | None = None
    """How many of the examples are not attacked. None where `limit` counted those too, before format version 4."""
    rows: int | None = None
    attackable: int | None = None
    """The data's rows of the classes that are attacked."""
    read: str = ""
    cells: tuple[Cell, ...] = ()
    undefended: str | None = None
    named_defenses: Names = ()
    from_objects: bool = False
    defense_precision: str | None = None
    attack_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    attack_needs: dict[str, str] = field(default_factory=dict)
    guard_note: str | None = None
    """How the run's own guard was fitted, or why it has none."""
    model_revision: str | None = None
    has_scores: bool = True
    token_limit: int | None = None
    first_answers: tuple[FirstAnswer, ...] = ()
    score_leads: tuple[float, ...] = ()
    stray_answers: dict[str, int] = field(default_factory=dict)
    unstable: dict[str, bool] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    later_versions: tuple[dict[str, str], ...] = ()

    @property
    def lacks_guard(self) -> bool:
        return bool(self.guard_note) and not any(name.startswith("guard") for name in self.defenses)

    def attack_version(self, attack: str) -> int:
        return split_version(self.fingerprints.get(f"attack {attack}"))[1]

    @property
    def positive_class(self) -> int | None:
        """The only class attacked, or else the second of two."""
        return self.attacked_class if self.attacked_class is not None else 1 if self.classes == 2 else None


def read_record(stored: dict[str, Any], folder: Path) -> Record:
    """`stored` is settings.json, or a summary that holds them."""
    if (version := stored.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{folder} has format version {version!r}; this release reads 1 to {FORMAT_VERSION}")
    settings = stored.get("settings", stored)
    try:
        for upgrade in (_from_version_1, _from_version_2, _from_version_3)[int(stored["format_version"]) - 1 :]:
            settings = upgrade(settings)
        return msgspec.convert(settings, Record)
    except (msgspec.ValidationError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"the settings in {folder} are damaged: {error}") from error


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    return {"precision": "fp32", "defense_precision": "fp32"} | old


def _from_version_2(old: dict[str, Any]) -> dict[str, Any]:
    new = {"half": None} | old
    file, _, name = old["model"].rpartition(":")
    if file.endswith(".py"):
        new["fingerprints"] = {**old.get("fingerprints", {}), "model name": name}
    if old.get("similarity") == "use":
        new["similarity"] = "https://tfhub.dev/google/universal-sentence-encoder/4"
    return new


def _from_version_3(old: dict[str, Any]) -> dict[str, Any]:
    names, defenses, only = old["class_names"], old.get("defenses", []), old.get("only_class")
    spellings = [] if only is None else [names[only], str(only)]
    labels = [label for label, to in old.get("label_map", {}).items() if class_key(to) in map(class_key, spellings)]
    marks = old.get("fingerprints", {})
    bare = [name for name in defenses if name == "none" or marks.get(f"defense {name}") == "none None"]
    return {
        "classes": len(names),
        **old,
        **old.get("limits", {}),
        "threat": old["threats"],
        "text_column": old.get("text_columns", []),
        "only_class": next(iter(labels + spellings), None),
        "attacked_class": only,
        "undefended": next(iter(bare), None),
        "named_defenses": [] if defenses in _OLD_DEFAULT_DEFENSES else defenses,
    }


def merged(earlier: Record, present: Record, folder: Path) -> Record:
    """The record as it stands, with any new attacks, defences and threat models. Nothing else may differ."""
    if changed := _differences(earlier, present):
        raise OtherRunError(f"{folder} holds a run that differs in {', '.join(changed)}; choose a new folder")
    adding = [option.name for option in fields(Description) if option.metadata["resume"] == "adds"]
    joined: dict[str, Any] = {
        name: tuple(dict.fromkeys([*getattr(earlier, name), *getattr(present, name)]))
        for name in (*adding, "cells", "named_defenses")
    }
    for name in ("fingerprints", "unstable", "attack_options", "attack_needs"):
        joined[name] = getattr(present, name) | getattr(earlier, name)
    for name in ("undefended", "guard_note", "token_limit", "rows", "attackable"):
        joined[name] = getattr(earlier, name) or getattr(present, name)
    if present.versions not in (earlier.versions, *earlier.later_versions):
        joined["later_versions"] = (*earlier.later_versions, present.versions)
    return replace(earlier, **joined, examples=present.examples)


def _differences(earlier: Record, present: Record) -> list[str]:
    fixed = [option.name for option in fields(Description) if option.metadata["resume"] == "fixed"]
    marks = dict(earlier.fingerprints)
    if "model outputs" in marks:
        # They show whether the scores are read as they were, which an earlier release may have had to guess.
        fixed.remove("scores")
    if earlier.first_answers:
        marks.pop("model outputs", None)
    shown = {name: name for name in (*fixed, "defense_precision")}
    shown |= {"attacked_class": "only_class", "targeted_class": "target_class"}
    changed = [title for name, title in shown.items() if getattr(earlier, name) != getattr(present, name)]
    changed += [key for key, mark in marks.items() if present.fingerprints.get(key, mark) != mark]
    pairs = [(old, new) for old, new in zip(earlier.first_answers, present.first_answers, strict=False) if old and new]
    agree = present.first_answers and all(old[0] == new[0] and abs(old[1] - new[1]) <= _WOBBLE for old, new in pairs)
    is_comparable = earlier.first_answers and not earlier.unstable.get("none")
    return changed or (["model outputs"] if is_comparable and not agree else [])
