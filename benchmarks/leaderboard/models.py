"""Training and loading the rows' models and guards."""

import gc
from functools import lru_cache
from typing import Any

from benchmarks.common import command, data_file
from benchmarks.evader_filters import word_tfidf
from benchmarks.leaderboard.plan import TFIDF, Task
from benchmarks.leaderboard.texts import labelled
from textattack_disp import fit_guard, load_defense
from textattack_disp.defenses.base import Defense
from textattack_disp.defenses.guard.defense import FILE as GUARD_FILE
from textattack_disp.files import file_digest, read_json_object
from textattack_disp.models.hub import folder_digest
from textattack_disp.models.precision import default_precision
from textattack_disp.victims.base import Victim
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.reduced import at_precision
from textattack_disp.victims.scores import ScoreOptions

# On a CPU, a transformer takes minutes for each thousand.
_GUARD_ROWS = 4000


def is_trained(task: Task, name: str) -> bool:
    """Training writes these files last."""
    return (task.folder(name) / (GUARD_FILE if name == "guard" else "config.json")).exists()


def train(task: Task, name: str) -> None:
    folder = task.folder(name)
    if name == "guard":
        assert task.blocked is not None
        rows = [(row.text, row.label) for row in labelled(task.train)[:_GUARD_ROWS]]
        fit_guard(at_precision(load_model(task, "victim"), precision(task)), rows, only_class=task.blocked).save(folder)
        return
    if name == "victim":
        start = ["train", "victim", f"--encoder={task.victim}"]
    else:
        start = ["harden", f"--model={_source(task, 'victim')}", "--audit-rows=0"]
    command(*start, f"--data={data_file(task.train)}", f"--out={folder}", *task.recipes[name])


def describe(task: Task, name: str) -> dict[str, Any]:
    """What a summary keeps of a trained folder, which is too large to commit."""
    folder = task.folder(name)
    if name == "guard":
        return {"digest": file_digest(folder / GUARD_FILE)[:16], **read_json_object(folder / GUARD_FILE)["fit"]}
    record = folder / "hardening.json"
    return {"digest": folder_digest(folder)} | (read_json_object(record)["training"] if record.exists() else {})


# Many workers share the memory, so each keeps one model and one defence.
@lru_cache(1)
def load_model(task: Task, name: str) -> Victim:
    gc.collect()
    model = word_tfidf(task.name) if task.victim == TFIDF else _source(task, name)
    return as_victim(model, ScoreOptions(head=task.head))


def precision(task: Task) -> str | None:
    """That at which a search follows a transformer: int8 on a CPU that has it."""
    return None if task.victim == TFIDF else default_precision()


@lru_cache(1)
def load_row_defense(task: Task, name: str) -> Defense:
    defense: Defense = load_defense(task.folder(name) if name == "guard" else name)
    return defense


def defended(task: Task, row: str) -> Victim:
    model, defense = task.split(row)
    return load_row_defense(task, defense).wrap(load_model(task, model))


def _source(task: Task, name: str) -> str:
    return str(task.folder(name)) if name in task.recipes else task.victim
