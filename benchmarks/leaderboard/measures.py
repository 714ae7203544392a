"""How each column is measured."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

from benchmarks.common import PRECISION, data_file, ratio, sample_examples
from benchmarks.leaderboard.cells import Cell, as_cell
from benchmarks.leaderboard.plan import ATTACKS, FOLDER, REPLAYED, WORD_LEVEL, Row, Task
from textattack_disp import benchmark, load_defense
from textattack_disp.cli.terminal import showing_progress
from textattack_disp.data.files import read_records
from textattack_disp.models.encoder import forget_windows
from textattack_disp.results.counts import count
from textattack_disp.results.folder import RunFolder
from textattack_disp.victims.base import Victim
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim

_TIMED_BATCH = 8


def attacked(task: Task, column: str, model: str, defenses: Sequence[str], limit: int) -> list[Cell]:
    """One run for all the defences of a model, since `standard` then searches the bare model only once."""
    out = FOLDER / task.name / column / f"{model}-{limit}"
    with showing_progress() as progress:
        run = benchmark(
            task.model(model),
            data_file(task.test),
            attacks={column: ATTACKS[column]},
            defenses=defenses,
            threat="adaptive",
            limit=limit,
            head=task.head,
            only_class=task.only_class,
            precision=PRECISION,
            similarity="none",
            out=out,
            progress=progress,
        )
    trials, cells = list(RunFolder(out).trials()), []
    for defense in defenses:
        counts = {trial.example: count(trial) for trial in trials if trial.defense == defense}
        if any(found.errors for found in counts.values()):
            raise SystemExit(f"some trials of {defense} failed; see {out}")
        counts = {number: found for number, found in counts.items() if found.is_attacked}
        [summed] = [cell for cell in run.summary["cells"] if cell["defense"] == defense]
        outcomes = {number: (found.correct, 1) for number, found in counts.items()}
        more = {"queries": summed["queries"], "out_of_budget": sum(found.out_of_budget for found in counts.values())}
        cells.append(as_cell(outcomes, limit=limit, **more))
    return cells


def clean(task: Task, row: Row, limit: int) -> Cell:
    examples = sample_examples(task.test, limit)
    answers = _defended(task, row)([example.texts[0] for example in examples])
    outcomes = {e.index: (float(answer.label == e.label), 1) for e, answer in zip(examples, answers, strict=True)}
    labels = " ".join(str(example.label) for example in examples)
    return as_cell(outcomes, limit=limit, labels=labels, rejected=sum(answer.rejected for answer in answers))


def replay(task: Task, row: Row, limit: int, attacks: Sequence[str] | None = None) -> Cell:
    """Every attacked copy of `limit` sentences. A copy that is rejected counts as its original does."""
    copies: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for _, record in read_records(data_file(REPLAYED)):
        if attacks is None or record["attack"] in attacks:
            copies[record["original"]].append(record)
    chosen = random.Random(0).sample(list(copies), len(copies))[:limit]
    model, records = _defended(task, row), [record for original in chosen for record in copies[original]]
    right: defaultdict[str, float] = defaultdict(float)
    for record, answer in zip(records, model([record["perturbed"] for record in records]), strict=True):
        judged = model([record["original"]])[0] if answer.rejected else answer
        right[record["original"]] += judged.label == record["label"]
    return as_cell({number: (right[text], len(copies[text])) for number, text in enumerate(chosen)}, limit=limit)


def cost(task: Task, row: Row, limit: int) -> Cell:
    """The time for clean texts over the undefended victim's, batch by batch in turn."""
    texts = [example.texts[0] for example in sample_examples(task.test, 2 * limit)]
    models = _defended(task, row), _defended(task, Row("plain", "none", {}))
    for model in models:
        model(texts[limit:])
    seconds: tuple[list[float], list[float]] = [], []
    for start in range(0, limit, _TIMED_BATCH):
        for model, own in zip(models, seconds, strict=True):
            forget_windows()
            began = perf_counter()
            model(texts[start : start + _TIMED_BATCH])
            own.append(perf_counter() - began)
    return {"limit": limit} | ratio(*seconds)


def _defended(task: Task, row: Row) -> Victim:
    random.seed(0)
    victim = TransformerVictim.from_pretrained(task.model(row.model), ScoreOptions(head=task.head))
    defended: Victim = load_defense(row.defense, precision=PRECISION).wrap(victim)
    return defended


UNATTACKED: dict[str, Callable[[Task, Row, int], Cell]] = {
    "clean": clean,
    "replay": replay,
    "replay-words": lambda task, row, limit: replay(task, row, limit, WORD_LEVEL),
    "cost": cost,
}
