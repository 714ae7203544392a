"""A trial: one example under one attack, defence and threat model. It is one line of trials.jsonl."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, asdict, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from textattack_disp.errors import InputError
from textattack_disp.text.edits import Edit

# Two endings of a trial: its class is not the one attacked; a call of the model or the defence failed.
SPARED, UNANSWERED = "spared", "unanswered"
_TEXTS = ("original", "perturbed", "restored")
_EDITS = ("attack_edits", "edits", "clean_edits")


class Cell(NamedTuple):
    attack: str
    defense: str
    threat: str

    @property
    def target(self) -> tuple[str, str]:
        """The attack, and the defence before the model that it queries. Cells that agree in this share its texts."""
        return self.attack, self.defense if self.threat == "adaptive" else "none"

    def __str__(self) -> str:
        return f"{self.attack} against {self.defense} ({self.threat})"


@dataclass(frozen=True)
class Trial:
    """Texts and edits have an entry for each field of the example: one, or two for a pair."""

    example: int
    attack: str
    defense: str
    threat: str
    label: int
    original: tuple[str, ...]
    perturbed: tuple[str, ...]
    restored: tuple[str, ...]
    clean_prediction: int | None
    prediction: int | None
    queries: int
    attack_edits: Sequence[Sequence[Edit]]
    edits: Sequence[Sequence[Edit]]
    clean_edits: Sequence[Sequence[Edit]]
    score: float
    clean_score: float
    error: str | None
    similarity: float | None = None
    ending: str | None = None
    """How the attack ended on the model that it queried: succeeded, failed or budget; or else spared or unanswered."""
    rejected: bool = False
    clean_rejected: bool = False
    draws: Sequence[int | None] | None = None
    """For a random model or defence, its class in each draw, with None for a rejection. `prediction` is the first."""
    clean_draws: Sequence[int | None] | None = None
    member: str | None = None
    """Who found the flip, for `standard` and the attacks in it."""
    trick: str | None = None
    """That flip's families of change, joined by "+"."""
    words_changed: int | None = None
    words_added: int | None = None
    tries: int | None = None
    """For an attack whose tries are independent: the first that won, or else how many it made."""
    target: int | None = None
    """The only class that counts as a success."""
    guaranteed: bool = False
    is_cut: bool = False
    """The clean text is longer than the model reads."""
    data_label: str | int | float | bool | None = None
    """The label as the data spells it, where that is not the class's number."""

    @property
    def cell(self) -> Cell:
        return Cell(self.attack, self.defense, self.threat)

    @property
    def outcome(self) -> str:
        if self.error:
            return "error"
        if self.ending == SPARED:
            return "not attacked"
        if self.threat == "adaptive" and self.clean_prediction is None:
            return "already wrong"
        if self.prediction == self.label:
            return "held"
        if (self.rejected or self.target not in (None, self.prediction)) and self.clean_prediction == self.label:
            return "stopped"
        return "fooled" if self.clean_prediction == self.label else "already wrong"

    @property
    def is_unanswered(self) -> bool:
        """Format version 2 had no word for it, but shows it where the error came after the attack."""
        return self.ending == UNANSWERED or bool(
            self.error and (self.queries or (self.clean_prediction is None and not self.clean_rejected))
        )

    def to_line(self) -> str:
        row = self.to_row()
        return json.dumps({k: v for k, v in row.items() if k not in _SELDOM_SET or v != _SELDOM_SET[k]}) + "\n"

    def to_row(self) -> dict[str, Any]:
        row = {each.name: getattr(self, each.name) for each in fields(self)}
        for name in _TEXTS:
            row[name] = row[name][0] if len(row[name]) == 1 else row[name]
        for name in _EDITS:
            row[name] = [
                {"field": field, **asdict(edit), "score": round(edit.score, 4)}
                for field, edits in enumerate(row[name])
                for edit in edits
            ]
        return row

    @classmethod
    def from_line(cls, line: bytes) -> "Trial":
        row: dict[str, Any] = json.loads(line)
        for name in _TEXTS:
            row[name] = [row[name]] if isinstance(row[name], str) else row[name]
        for name in _EDITS:
            by_field: list[list[dict[str, Any]]] = [[] for _ in row["original"]]
            for edit in row[name]:
                by_field[edit.pop("field")].append(edit)
            row[name] = by_field
        return msgspec.convert(row, cls)


# A line holds these only where they differ from their defaults.
_SELDOM_SET = {
    f.name: f.default for f in fields(Trial) if f.default is not MISSING and f.name not in ("similarity", "ending")
}


def read_trials(path: Path) -> Iterator[Trial]:
    for number, line in finished_lines(path):
        try:
            yield Trial.from_line(line)
        except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
            raise InputError(f"{path}, line {number} is damaged: {error}") from error


def finished_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """A last line without its ending is still being written, or was cut off."""
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if line.strip() and line.endswith(b"\n"):
                yield number, line
