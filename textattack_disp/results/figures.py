"""The types of a run's summary, and its form as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct, field

from textattack_disp.options import THREATS
from textattack_disp.results.record import Record
from textattack_disp.results.statistics import Figure, flat

Effect = Literal["helps", "hurts", "none", "unclear"]


class ClassFigures(Struct, kw_only=True):
    number: int = field(name="class")
    name: str
    n: int
    clean_recall: Figure | None
    recall: Figure | None
    """The worst case over the attacks, and undefined for a class that was not attacked."""


class LevelFigures(Struct, kw_only=True):
    """One strength of attacker: so many tries of an attack whose tries are independent, or a whole attack."""

    name: str
    attack: str
    tries: int | None
    left: Figure | None
    fooled_share: Figure | None
    gain: Figure | None


class _Judged(Struct, kw_only=True):
    defense: str
    threat: str
    n: int
    attacked: int
    clean_accuracy: Figure | None
    clean_rejected: Figure | None
    false_positive_rate: Figure | None
    classes: list[ClassFigures]


class CellFigures(_Judged, kw_only=True):
    attack: str
    errors: int
    accuracy: Figure | None
    accuracy_in_all_draws: Figure | None
    rejected: Figure | None
    precision: Figure | None
    recall: Figure | None
    f1: Figure | None
    exactly_restored: Figure | None
    queries: Figure | None
    success_rate: Figure | None
    words_changed: Figure | None
    share_changed: Figure | None
    similarity: Figure | None
    attack_seconds: float | None
    defense_seconds: float | None


class DefenseFigures(_Judged, kw_only=True):
    """One defence under one threat model, over the attacks and examples that all defences faced."""

    attacks: list[str]
    clean_accuracy_of_attacked: Figure | None
    clean_edits_per_1000_words: Figure | None
    levels: list[LevelFigures]
    left_by_tries: list[LevelFigures]
    guaranteed: Figure | None
    mean_accuracy: Figure | None
    worst_case_accuracy: Figure | None
    mean_f1: Figure | None
    mean_precision: Figure | None
    mean_recall: Figure | None
    right_when_clean: float
    fooled: float
    fooled_share: Figure | None
    median_words: int | None
    median_queries: int | None
    tricks: dict[str, int]
    targets: dict[str, int]
    is_untried: bool
    """The attacks had too few queries, or found nothing to change, on most texts."""
    is_uninformed: bool
    """Its clean answers are no better than chance, or than one answer for every text."""
    # The rest compare it with the undefended model.
    clean_change: Figure | None = None
    false_positive_change: Figure | None = None
    gain: Figure | None = None
    worst_case_gain: Figure | None = None
    evader_gain: Figure | None = None
    share_recovered: Figure | None = None
    classes_lost: list[str] = []


class Difference(Struct, kw_only=True):
    defense: str
    against: str
    threat: str
    n: int
    clean_change: Figure | None
    gain: Figure | None
    worst_case_gain: Figure | None


class CleanEdits(Struct):
    words: int
    edits: int
    commonest: list[tuple[str, str, int]]


class Alert(Struct):
    check: str
    message: str
    attack: str | None = None
    defense: str | None = None
    threat: str | None = None


class DefenseJudgement(Struct):
    effect: Effect
    """On the worst case."""
    objections: list[str]
    evader_effect: Effect | None


class Judgement(Struct):
    threat: str
    defenses: dict[str, DefenseJudgement]
    recommended: str | None
    examples_needed: int | None


class Summary(Struct, kw_only=True):
    settings: Record
    complete: bool
    lacking: list[str]
    unanswered: int
    cells: list[CellFigures]
    defenses: list[DefenseFigures]
    comparisons: list[Difference]
    clean_edits: dict[str, CleanEdits]
    warnings: list[Alert]
    judgement: Judgement | None = None
    format_version: int = 0
    trials_sha256: str = ""
    texts_sent: int | None = None

    @property
    def threats(self) -> list[str]:
        """Adaptive first, since transfer flatters a defence."""
        return [threat for threat in sorted(THREATS) if self.cells_under(threat)]

    def cells_under(self, threat: str) -> list[CellFigures]:
        return [cell for cell in self.cells if cell.threat == threat]

    def defenses_under(self, threat: str) -> list[DefenseFigures]:
        return [row for row in self.defenses if row.threat == threat]

    def baseline(self, threat: str) -> DefenseFigures:
        """The undefended model, or else the first defence."""
        return max(self.defenses_under(threat), key=lambda row: row.defense == self.settings.undefended)


def as_json(value: Any) -> Any:
    """Plain dictionaries and lists, in which a figure `x` stands as `x` and `x_interval`."""
    if isinstance(value, Struct):
        plain: dict[str, Any] = {}
        for name, key, is_figure in _fields(type(value)):
            plain |= flat(key, getattr(value, name)) if is_figure else {key: as_json(getattr(value, name))}
        return plain
    if isinstance(value, Record | Mapping):
        return {
            str(key): as_json(item) for key, item in (asdict(value) if isinstance(value, Record) else value).items()
        }
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    return value if value is None or isinstance(value, str | int | float) else str(value)


def summary_from_json(stored: Any) -> Summary:
    return msgspec.convert(_with_figures(stored), Summary)


@cache
def _fields(kind: type[Struct]) -> list[tuple[str, str, bool]]:
    return [(each.name, each.encode_name, Figure in get_args(each.type)) for each in msgspec.structs.fields(kind)]


def _with_figures(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_figures, value))
    if not isinstance(value, dict):
        return value
    return {
        key: Figure(item, *bounds) if isinstance(bounds := value.get(f"{key}_interval"), list) else _with_figures(item)
        for key, item in value.items()
    }
