"""The one description of a run.

An option is one field here. The command's flags, the TOML keys, `benchmark`'s arguments, the stored settings, the check
on resuming and the verdict's next command all follow from it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from os import PathLike, fspath
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from textattack_disp.data.labels import parse_label_map
from textattack_disp.errors import InputError
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.registry.options import split_list
from textattack_disp.victims.limits import Limits

THREATS = {
    "transfer": "the attacker queries the undefended model",
    "adaptive": "the attacker queries the defended model",
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {"attacks": FIVE_ATTACKS, "defenses": ("none", "disp"), "threat": ("transfer",), "limit": None}
}

Count = Annotated[int, msgspec.Meta(ge=1)]
Names = tuple[str, ...]
Group = TypeVar("Group")


def _option(
    default: Any,
    meaning: str,
    *,
    read: Callable[[Any], Any] | None = None,
    resume: Literal["fixed", "adds", "free"] = "fixed",
    path: Literal["always", "maybe"] | None = None,
    repeats: bool = False,
) -> Any:
    """Makes a field.

    Args:
        default: Its value where nobody gives one.
        meaning: Its line of help.
        read: Turns the forms that people write into the field's type.
        resume: Whether a run folder refuses another value, adds the new items to its own, or lets it change.
        path: Whether it names a file, which a TOML file means from its own folder.
        repeats: Whether its flag may be given several times.
    """
    about = {"meaning": meaning, "read": read, "resume": resume, "path": path, "repeats": repeats}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=about)
    return field(default=default, metadata=about)


def _listed(given: Any) -> list[str]:
    return [part for item in _each(given) for part in split_list(item)]


def _each(given: Any) -> list[str]:
    return list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]


def _pairs(given: Any) -> dict[str, str]:
    return {str(k): str(v) for k, v in given.items()} if isinstance(given, Mapping) else parse_label_map(str(given))


def _threats(given: Any) -> list[str]:
    if unknown := [threat for threat in _listed(given) if threat not in THREATS]:
        raise InputError(f"unknown threat model {unknown[0]!r}; choose from {', '.join(THREATS)}")
    return list(dict.fromkeys(_listed(given)))


def _share(given: Any) -> float:
    """0.7, 70 and 70% are the same."""
    number = float(str(given).removesuffix("%"))
    if not 0 <= number <= 100:
        raise ValueError("give a share up to 1, or a percentage")
    return number / 100 if number > 1 or str(given).endswith("%") else number


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The model"""

    model: str = _option(
        "",
        "A Hugging Face classifier (a hub name or a folder), or file.py:name. Repeat it to rank several.",
        resume="free",
        path="maybe",
        repeats=True,
    )
    scores: str | None = _option(None, "The model's outputs: probabilities, logits, classes or values.")
    head: str | None = _option(None, "The label of a multi-label model that is tested.", read=str)
    cutoff: float | None = _option(None, "The score above which a text is class 1; 0.5 for a probability.")
    precision: str | None = _option(None, "fp32, bf16 or int8, for trained defences and while an attack searches.")
    draws: Count = _option(5, "How often a random model or defence judges each text.")


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    """The data"""

    data: str = _option("", "A labelled file, or a hub data set.", resume="free", path="maybe")
    split: str | None = _option(None, "The split of a hub data set, or the sheet of a workbook.", read=str)
    text_column: Names = _option((), "The column that holds the text; twice for a pair.", read=_each, repeats=True)
    label_column: str | None = _option(None, "The column that holds the label.", read=str)
    label_map: dict[str, str] = _option({}, "The data's labels to the model's classes: bad=0,good=1.", read=_pairs)
    encoding: str | None = _option(None, "The data file's encoding, if it is not UTF-8.")


@dataclass(frozen=True, kw_only=True)
class SampleOptions:
    """The sample"""

    limit: Count | None = _option(
        100, "How many rows are attacked, drawn at random; or all.", read=lambda n: None if n == "all" else n
    )
    seed: int = _option(0, "Decides the sample and the attacks' draws.")
    # A class has several spellings, so a run folder compares the class that these two stand for.
    only_class: str | None = _option(None, "For a filter: attack this class alone.", read=str, resume="free")
    target_class: str | None = _option(None, "Only reaching this class is a success.", read=str, resume="free")


@dataclass(frozen=True, kw_only=True)
class AttackOptions:
    """The attacks"""

    attacks: Names = _option(
        ("evader", "standard"),
        "Our recipes, TextAttack's, or file.py:name; by commas. Options go in brackets: 'evader(tries=10)'.",
        resume="adds",
        path="maybe",
        repeats=True,
    )
    threat: Names = _option(("adaptive",), "adaptive, transfer, or both by a comma.", read=_threats, resume="adds")
    query_budget: Count | None = _option(None, "The most queries that an attack has for one example.")
    keep: Names = _option((), "Words that attacks must leave alone; by commas.", read=_listed, repeats=True)
    half: Literal["first", "second", "both"] | None = _option("second", "Which text of a pair may change.")
    similarity: str = _option("minilm", "minilm, none, use, or a Universal Sentence Encoder's place.", path="maybe")
    candidates: Count = _option(50, "Copies that the disp-* attacks draw of a text.")
    perturbations: Count = _option(1, "Words that the disp-* attacks change in a copy.")
    # These three are in the fingerprint of each attack that takes them.
    autoencoder: str | None = _option(None, "A trained autoencoder for latent-*.", resume="free", path="maybe")
    epsilon: float | None = _option(None, "A fixed epsilon for latent-*.", resume="free")
    surrogate: str | None = _option(None, "A classifier that lends latent-* its gradient.", resume="free", path="maybe")


@dataclass(frozen=True, kw_only=True)
class DefenseOptions:
    """The defences"""

    defenses: Names = _option(
        (),
        f"{', '.join(DEFENSES.own)}, folders or file.py:name; by commas, or repeat the flag. "
        "Without it: none and mend, and with --only-class a guard that is fitted on other rows.",
        resume="adds",
        path="maybe",
        repeats=True,
    )


@dataclass(frozen=True, kw_only=True)
class ServiceOptions:
    """A model behind a function or a service"""

    retries: int = _option(Limits.retries, "How often a failed call is tried again.", resume="free")
    timeout: float = _option(Limits.timeout, "Seconds that the model has for one call.", resume="free")
    rate: float | None = _option(None, "The most texts a second that it is sent.", resume="free")
    max_queries: Count | None = _option(None, "Stop once this many texts were sent to it.", resume="free")
    batch_size: Count | None = _option(None, "The most texts in one call.", resume="free")
    cache: str | None = _option(None, "A file of its answers, which runs can share.", resume="free", path="always")

    @property
    def limits(self) -> Limits:
        return Limits(**{limit.name: getattr(self, limit.name) for limit in fields(Limits)})


@dataclass(frozen=True, kw_only=True)
class GateOptions:
    """The gate, which exits with 3"""

    fail_under: float | None = _option(None, "Fail if less than this is left under attack: 0.7, or 70.", read=_share)
    max_false_positives: float | None = _option(None, "Fail if false positives pass this: 0.02, or 2%.", read=_share)
    no_worse_than: str | None = _option(None, "Fail if the run is clearly worse than this stored one.", path="always")
    gate_level: str | None = _option(None, "A number of tries, or an attack. Without it: the worst case.", read=str)
    gate_defense: str | None = _option(None, "Without it: those that --defenses names, or else the bare model.")

    def __post_init__(self) -> None:
        if (self.gate_level or self.gate_defense) and not self.has_gate:
            raise InputError("the gate needs --fail-under, --max-false-positives or --no-worse-than")

    @property
    def has_gate(self) -> bool:
        return any(bound is not None for bound in (self.fail_under, self.max_false_positives, self.no_worse_than))


@dataclass(frozen=True, kw_only=True)
class PlaceOptions:
    """Where it runs"""

    out: str | None = _option(None, "The run folder; a run there resumes. Without it: one in runs/.", path="always")
    config: str | None = _option(None, "A TOML file that holds these options. Flags and arguments win over it.")
    preset: Literal["paper"] | None = _option(None, "paper: the DISP paper's attacks, defence and threat, on all rows.")
    ray: str | None = _option(None, "Spread the run over Ray: local, or a cluster's address.")
    workers: Count | None = _option(None, "Ray workers, each with a copy of the model.")


@dataclass(frozen=True, kw_only=True)
class Description(ServiceOptions, DefenseOptions, AttackOptions, SampleOptions, DataOptions, ModelOptions):
    """What is run. A run folder stores it."""


@dataclass(frozen=True, kw_only=True)
class Options(PlaceOptions, GateOptions, Description):
    """All that `audit`, `bench` and `benchmark` take."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.workers and not self.ray:
            raise InputError("--workers needs --ray local, or --ray ADDRESS")
        if self.ray and (self.rate or self.max_queries or self.cache):
            raise InputError("--rate, --max-queries and --cache hold for one process, so they cannot go with --ray")


OPTIONS: dict[str, Field[Any]] = {option.name: option for option in fields(Options)}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked(group: type[Group], given: Mapping[str, Any]) -> Group:
    """Options as people write them, in flags, a file or Python, as the typed group."""
    values = {}
    for name, value in given.items():
        option = OPTIONS[name]
        value = fspath(value) if isinstance(value, PathLike) else value
        # NumPy's numbers.
        value = value.item() if getattr(value, "ndim", None) == 0 else value
        if value is None and name != "limit":
            continue
        try:
            read = option.metadata["read"]
            values[name] = msgspec.convert(read(value) if read else value, option.type, strict=False)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{flag(name)} cannot be {value!r}: {error}. {option.metadata['meaning']}") from error
    return group(**values)
