"""What `--defenses` names: a defence before the victim, a retrained victim in its place, or both."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from textattack_disp.defenses.defended import Defended
from textattack_disp.defenses.foreign import as_defense
from textattack_disp.defenses.loading import find_defense, load_defense
from textattack_disp.defenses.rewriter import NoDefense
from textattack_disp.errors import InputError, describe, safe_cause
from textattack_disp.models.hub import folder_digest
from textattack_disp.options import ModelOptions
from textattack_disp.papers.artifact import Artifact
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.registry.options import split_options
from textattack_disp.run.failures import each_or_error
from textattack_disp.run.guarding import is_to_be_fitted
from textattack_disp.run.setup import Setup
from textattack_disp.run.victim import AuditedModel, differ
from textattack_disp.text.perturbations import perturb_text, swap_letters
from textattack_disp.victims.base import Input, Victim, as_input, fields_of
from textattack_disp.victims.reduced import at_precision
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim

_STABILITY_TEXTS = 8
_STABILITY_CHARACTERS = 1_000


class DefendedModel(NamedTuple):
    """The model whose predictions are reported, and the one that an adaptive search follows."""

    judged: Defended
    searched: Victim
    fingerprint: str | None


def is_no_defense(entry: Any) -> bool:
    return isinstance(entry, NoDefense) or (isinstance(entry, str) and entry == "none")


def check_defense(name: str, entry: Any) -> None:
    """Refuses an unknown name before any model is loaded."""
    if name == "none" and not is_no_defense(entry):
        raise InputError("the name `none` stands for no defence; give yours another")
    if isinstance(entry, str) and not is_to_be_fitted(entry):
        find_defense(split_options(_split_retrained(entry)[1])[0])


def load_contenders(setup: Setup, subject: AuditedModel, searched: Victim) -> dict[str, DefendedModel]:
    """`searched` is the undefended model as a search follows it."""
    models = {"": (subject.victim, searched)}
    contenders = {}
    for name, entry in setup.defenses.items():
        folder, defense = _split_retrained(entry) if isinstance(entry, str) else ("", entry)
        if folder not in models:
            victim = _retrained(folder, subject, setup.options)
            models[folder] = victim, at_precision(victim, setup.options.precision)
        if folder and folder == entry:
            contender = DefendedModel(Defended(models[folder][0], NoDefense()), models[folder][1], None)
        else:
            contender = _defended(name, defense, models[folder], list(subject.predictions), setup.defense_precision)
        if folder:
            marks = folder_digest(Path(folder)), contender.fingerprint
            contender = contender._replace(fingerprint=" ".join(filter(None, marks)))
        contenders[name] = contender
    return contenders


def _defended(
    name: str, entry: Any, models: tuple[Victim, Victim], tried: Sequence[Input], precision: str | None
) -> DefendedModel:
    defense = load_defense(entry, precision=precision) if isinstance(entry, str) else as_defense(entry, name, {})
    fingerprint = defense.loaded_as.fingerprint if defense.loaded_as else defense.fingerprint
    if defense.loaded_as and defense.loaded_as.name != name and not isinstance(entry, str):
        # Under a name of the user's choosing, other options would go unnoticed.
        fingerprint = f"{defense.loaded_as.name} {fingerprint}"
    elif isinstance(entry, str) and entry != name:
        fingerprint = f"{entry} {fingerprint}"
    searched = models[1] if is_no_defense(entry) else Defended(models[1], defense)
    contender = DefendedModel(Defended(models[0], defense), searched, fingerprint)
    if not defense.is_local and _draws_at_random(name, contender.judged, tried):
        contender.judged.is_random = contender.searched.is_random = True
    return contender


def _split_retrained(entry: str) -> tuple[str, str]:
    """`FOLDER+mend` as the retrained victim's folder, or "" if there is none, and the defence before it."""
    ends = [len(entry), *(end for end, character in enumerate(entry) if character == "+" and end)]
    end = next((end for end in ends if _is_retrained(entry[:end])), None)
    return ("", entry) if end is None else (entry[:end], entry[end + 1 :] or "none")


def _is_retrained(name: str) -> bool:
    is_model = any(Path(name, file).is_file() for file in ("config.json", "adapter_config.json"))
    return name not in DEFENSES.own and is_model and not Path(name, Artifact.MANIFEST).exists()


def _retrained(folder: str, subject: AuditedModel, options: ModelOptions) -> Victim:
    victim = TransformerVictim.from_pretrained(folder, ScoreOptions(options.scores, subject.head, options.cutoff))
    victim.classifier.is_frozen = True
    victim.reader.check()
    own, wanted = ([name.casefold() for name in model.class_names] for model in (victim, subject.victim))
    # Classes may be named in one model and only numbered in the other.
    if len(own) != len(wanted) or any(name in wanted and wanted.index(name) != i for i, name in enumerate(own)):
        theirs = subject.victim.class_names
        raise InputError(f"the classes of {folder} are {victim.class_names}, and the victim's {theirs}")
    return victim


def _draws_at_random(name: str, model: Defended, tried: Sequence[Input]) -> bool:
    """A defence that fails on every text is refused."""
    clean = [[field[:_STABILITY_CHARACTERS] for field in fields_of(text)] for text in tried[:_STABILITY_TEXTS]]
    # A defence may draw at random only where it finds damage.
    damaged = [[perturb_text(field, swap_letters, 2, Random(0))[0] for field in fields] for fields in clean]
    texts = list(map(as_input, clean + damaged))
    first, second = (each_or_error(model.predict, texts) for _ in range(2))
    if isinstance(first[0], Exception) and all(isinstance(result, Exception) for result in first):
        message = f"the defence {name} fails on the data's first texts: {describe(first[0])}"
        raise InputError(message) from safe_cause(first[0])
    return any(map(differ, first, second))
