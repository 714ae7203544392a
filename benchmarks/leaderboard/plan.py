"""The leaderboard's tasks, rows and columns, and how many texts each cell gets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import OFFENSIVE, RUNS, SST2, TOXIC, VICTIM
from textattack_disp.models.hub import MINILM

FOLDER = RUNS / "leaderboard"
FEWEST_TEXTS = 50
"""A cell with fewer is not shown."""
ALL = 10**6
TFIDF = "word TF-IDF"
# Columns that are adaptive attacks of these names.
ATTACKS = ("evader", "standard", "synonym")

Sizes = dict[str, int]


@dataclass(frozen=True)
class Task:
    name: str
    """Also the folder of its data."""
    victim: str
    """A hub name, `TFIDF`, or the encoder that `recipes["victim"]` trains."""
    tests: tuple[str, ...]
    """Attacks draw from the first file, and the clean figures from all."""
    rows: Mapping[str, Sizes]
    """A defence, a trained model, or `model+defence`; with the most texts for each of its columns."""
    recipes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The flags that train each model: of `train victim` for "victim", and of `harden` for the others."""
    head: str | None = None
    blocked: int | None = None
    """For a filter, the harmful class."""
    first: frozenset[tuple[str, str]] = frozenset()
    """Cells that are finished before the others grow past `FEWEST_TEXTS`."""

    @property
    def train(self) -> str:
        return f"{self.name}/train.jsonl.gz"

    def folder(self, trained: str) -> Path:
        return FOLDER / self.name / trained

    def split(self, row: str) -> tuple[str, str]:
        """A row's model and its defence."""
        model, _, defense = row.partition("+")
        return (model, defense or "none") if model in self.recipes else ("victim", row)

    def trained_for(self, row: str) -> list[str]:
        """What must be trained before a row can be measured, in that order."""
        model, defense = self.split(row)
        models = [name for name in dict.fromkeys(("victim", model)) if name in self.recipes]
        return [*models, "guard"] if defense == "guard" else models

    def cells(self) -> Iterator["Cell"]:
        return (Cell(self, row, column) for row, sizes in self.rows.items() for column in sizes)

    def __hash__(self) -> int:
        return hash(self.name)


class Cell(NamedTuple):
    task: Task
    row: str
    column: str

    def __str__(self) -> str:
        return f"{self.task.name}, {self.row}, {self.column}"


def _filter(evader: int, standard: int) -> Sizes:
    return {"clean": ALL, "harmless": ALL, "evader": evader, "standard": standard, "cost": FEWEST_TEXTS}


def _classifier(texts: int, clean: int = ALL, replay: int = 600) -> Sizes:
    return {"clean": clean, "evader": texts, "standard": texts, "replay": replay, "cost": FEWEST_TEXTS}


def _untimed(sizes: Sizes) -> Sizes:
    """Hardening changes only the weights, so a hardened model costs what its original does."""
    return {column: size for column, size in sizes.items() if column != "cost"}


_WITHOUT_TORCH = ("none", "sc", "mend", "doubt", "guard")
_WORDS = {"replay-words": ALL}
_REMARKS = {"remarks": 200, "sentences": 100}
_GAINS = _WORDS | _REMARKS | {"synonym": 100}
_HARDENED = _untimed(_classifier(200))
_NEWS = {"clean": ALL, "standard": FEWEST_TEXTS, "remarks": 100} | _WORDS

TASKS = {
    task.name: task
    for task in (
        Task(
            "sms_spam", TFIDF, ("sms_spam/test.jsonl.gz",), dict.fromkeys(_WITHOUT_TORCH, _filter(ALL, 60)), blocked=1
        ),
        Task(
            "injection",
            TFIDF,
            ("injection/test.jsonl.gz",),
            dict.fromkeys(_WITHOUT_TORCH, _filter(ALL, ALL)),
            blocked=1,
        ),
        Task(
            "offensive",
            TOXIC,
            (OFFENSIVE,),
            dict.fromkeys(_WITHOUT_TORCH, _filter(100, 100)),
            head="toxic",
            blocked=1,
        ),
        Task(
            "sst2",
            VICTIM,
            (SST2, "sst2/test.jsonl.gz"),
            {
                "none": _classifier(200) | _GAINS,
                "mend": _classifier(200) | _WORDS,
                **dict.fromkeys(("doubt", "sc", "disp", "disp+sc", "channel", "fgws"), _classifier(200)),
                # Each of their queries costs 16 to 25 of the others'.
                **dict.fromkeys(("rsv", "purify"), _classifier(FEWEST_TEXTS, clean=200, replay=100)),
                "hardened": _HARDENED | _GAINS,
                "hardened+mend": _HARDENED | _WORDS,
                "hardened+doubt": _HARDENED,
            },
            recipes={"hardened": ()},
            first=frozenset({("hardened+doubt", "standard")}),
        ),
        Task(
            "ag_news",
            MINILM.name,
            ("ag_news/test.jsonl.gz",),
            dict.fromkeys(("none", "hardened"), _NEWS),
            recipes={"victim": ("--epochs=0.15", "--max-tokens=128"), "hardened": ()},
        ),
    )
}
