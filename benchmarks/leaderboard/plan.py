"""The leaderboard's tasks, rows and columns, and how many examples each cell gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from benchmarks.common import OFFENSIVE, RUNS, SST2, TOXIC, VICTIM, data_file, harden_if_missing, train_if_missing
from benchmarks.other_remarks import other_remarks_attack
from benchmarks.other_synonyms import counter_fitted_attack

FOLDER = RUNS / "leaderboard"
REPLAYED = "perturbed/adversarial_sst2.jsonl.gz"
WORD_LEVEL = ("textfooler", "pwws")
# All adaptive.
ATTACKS: dict[str, Any] = {
    "standard": "standard",
    "synonym": "synonym",
    "counter-fitted": counter_fitted_attack,
    "other-remarks": other_remarks_attack,
    "textfooler-style": "textfooler-style",
}
_AT_EPOCHS = 0.08


class Row(NamedTuple):
    model: str
    """plain, at or hardened."""
    defense: str
    sizes: Mapping[str, int]
    """Its columns, and the size of the seeded sample for each."""


@dataclass(frozen=True)
class Task:
    name: str
    victim: str
    train: str
    test: str
    minutes: int
    rows: Mapping[str, Row]
    head: str | None = None
    only_class: int | None = None

    def model(self, kind: str) -> str:
        """Trains it if it is missing."""
        folder = FOLDER / self.name / "models" / kind
        if kind == "at":
            flags = ["--encoder", self.victim, "--method", "at", f"--epochs={_AT_EPOCHS}"]
            train_if_missing(folder / "config.json", "victim", "--data", data_file(self.train), *flags)
        elif kind == "hardened":
            harden_if_missing(folder, self.victim, self.train, self.minutes, self.head)
        return self.victim if kind == "plain" else str(folder)


_FULL = {"clean": 872, "standard": 200, "synonym": 200, "replay": 200, "cost": 96}
# Each of their queries costs 16 to 25 of the others'.
_VOTING = {"clean": 100, "standard": 12, "synonym": 12, "textfooler-style": 12, "replay": 20, "cost": 16}
_WORDS = {"replay-words": 1200}
_UNSEEN = {"counter-fitted": 200}
_REMARKS = {"other-remarks": 200}
_SCORE_BASED = {"textfooler-style": 100}
_MODERATION = {"clean": 860, "standard": 55}

TASKS = {
    task.name: task
    for task in (
        Task(
            "sst2",
            VICTIM,
            "sst2/train.jsonl.gz",
            SST2,
            minutes=30,
            rows={
                "none": Row("plain", "none", _FULL | _WORDS | _UNSEEN | _REMARKS | _SCORE_BASED),
                **{name: Row("plain", name, _FULL) for name in ("sc", "disp", "disp+sc", "channel")},
                "mend": Row("plain", "mend", _FULL | _WORDS),
                "fgws": Row("plain", "fgws", _FULL | _SCORE_BASED),
                "rsv": Row("plain", "rsv", _VOTING),
                "purify": Row("plain", "purify", _VOTING),
                "AT": Row("at", "none", _FULL),
                "hardened": Row("hardened", "none", _FULL | _WORDS | _UNSEEN),
                "hardened+mend": Row("hardened", "mend", _FULL | _WORDS | _REMARKS),
            },
        ),
        Task(
            "moderation",
            TOXIC,
            "offensive/train.jsonl.gz",
            OFFENSIVE,
            minutes=6,
            rows={
                "none": Row("plain", "none", _MODERATION),
                "mend": Row("plain", "mend", _MODERATION),
                "hardened": Row("hardened", "none", _MODERATION),
            },
            head="toxic",
            only_class=1,
        ),
    )
}
