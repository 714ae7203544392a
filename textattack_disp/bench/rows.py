"""What `--defenses` names: a defence before the victim, or a retrained victim in its place."""

from pathlib import Path
from typing import Any, NamedTuple

from textattack_disp.defenses.artifact import Artifact
from textattack_disp.defenses.loading import defense_fingerprint, load_defense
from textattack_disp.defenses.names import NAMES
from textattack_disp.errors import InputError
from textattack_disp.models.hub import folder_digest


class Row(NamedTuple):
    """The model whose predictions are reported, and the one that an adaptive search follows."""

    judged: Any
    searched: Any


def is_retrained(name: str) -> bool:
    return name not in NAMES and Path(name, "config.json").is_file() and not Path(name, Artifact.MANIFEST).exists()


def row_fingerprint(name: str) -> str | None:
    return folder_digest(Path(name)) if is_retrained(name) else defense_fingerprint(name)


def load_row(name: str, victim: Row, class_names: list[str], precision: str | None) -> Row:
    # These import TextAttack, which takes seconds, and the checks above need not wait for.
    from textattack_disp.bench.steering import steering
    from textattack_disp.wrappers.defended import DefendedModelWrapper
    from textattack_disp.wrappers.transformer import TransformerWrapper

    if is_retrained(name):
        retrained = TransformerWrapper.from_pretrained(name)
        own, wanted = ([label.casefold() for label in names] for names in (retrained.class_names, class_names))
        # Classes may be named in one model and only numbered in the other.
        if len(own) != len(wanted) or any(label in wanted and wanted.index(label) != i for i, label in enumerate(own)):
            raise InputError(f"the classes of {name} are {retrained.class_names}, and the victim's {class_names}")
        name, victim = "none", Row(retrained, steering(retrained, precision))
    defense = load_defense(name, precision=precision)
    return Row(*(DefendedModelWrapper(model, defense) for model in victim))
