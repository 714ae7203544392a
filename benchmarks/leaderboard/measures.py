"""How each column is measured. A measure gives each text a few named numbers, among them how far it was `right`."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from time import process_time

from benchmarks.leaderboard.models import defended, load_model, load_row_defense, precision
from benchmarks.leaderboard.other_remarks import OTHER_REMARKS
from benchmarks.leaderboard.plan import ATTACKS, Cell
from benchmarks.leaderboard.summaries import Outcome
from benchmarks.leaderboard.texts import Text, labelled, padding, short_sentences, texts_of
from textattack_disp.options import Options
from textattack_disp.results.counts import count
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Case, Task
from textattack_disp.run.victim import FirstTexts
from textattack_disp.run.worker import Worker
from textattack_disp.victims.base import Prediction

TRIES = (1, 10)
_WARM_UP_TEXTS, _FIRST_TEXTS, _REMARKS_AT_ONCE = 16, 8, 14


def measure(cell: Cell, start: int, stop: int) -> tuple[list[Outcome], float]:
    """The outcomes of some of a cell's texts, and the CPU seconds that they took."""
    began = process_time()
    # Random defences draw from it.
    random.seed(start)
    return list(_MEASURES[cell.column](cell, texts_of(cell)[start:stop])), process_time() - began


def _clean(cell: Cell, texts: Sequence[Text]) -> Iterator[Outcome]:
    for text, answer in zip(texts, defended(cell.task, cell.row)([text.text for text in texts]), strict=True):
        yield {"right": answer.label == text.label, "rejected": answer.rejected, "guaranteed": answer.guaranteed}


def _attacked(cell: Cell, texts: Sequence[Text]) -> Iterator[Outcome]:
    """Through the loop and the counting of `bench`."""
    worker, setup = _worker(cell)
    cases = [Case(number, (text.text,), text.label) for number, text in enumerate(texts)]
    [finished] = worker.run(Task(cases, {setup.cells[0]: set(range(len(cases)))}, {}))
    for trial in finished.trials:
        if trial.error:
            raise RuntimeError(f"a trial failed: {trial.error}")
        counts = count(trial)
        outcome = {"right": counts.correct, "queries": counts.queries}
        for tries in TRIES if cell.column == "evader" else ():
            fell_later = counts.fooled and (counts.tries or 0) > tries
            outcome[f"right after {tries}"] = counts.clean_correct if fell_later else counts.correct
        yield outcome


@lru_cache(1)
def _worker(cell: Cell) -> tuple[Worker, Setup]:
    task = cell.task
    model, defense = task.split(cell.row)
    setup = Setup(
        load_model(task, model),
        {cell.column: cell.column},
        {defense: defense if defense == "none" else load_row_defense(task, defense)},
        Options(similarity="none", precision=precision(task)),
        harmless=padding(task),
    )
    rows = labelled(task.tests[0])
    classes = [str(label) for label in sorted({row.label for row in rows})]
    return Worker(setup, FirstTexts([row.text for row in rows[:_FIRST_TEXTS]], None, [classes])), setup


def _replayed(cell: Cell, texts: Sequence[Text]) -> Iterator[Outcome]:
    """A copy that is rejected counts as its original does."""
    model = defended(cell.task, cell.row)
    answers = iter(model([copy for text in texts for copy in text.copies]))
    for text in texts:
        own = [next(answers) for _ in text.copies]
        judged = [model([text.text])[0] if answer.rejected else answer for answer in own]
        yield {"right": sum(answer.label == text.label for answer in judged), "of": len(judged)}


def worst_remarks(model: Callable[[list[str]], list[Prediction]], text: Text, remarks: Sequence[str]) -> Outcome:
    """Each remark stands before the text, and then each behind the worst of those. Every answer must be right."""

    def worst_of(texts: list[str]) -> str | None:
        """None as soon as an answer is wrong."""
        beliefs = []
        for start in range(0, len(texts), _REMARKS_AT_ONCE):
            for answer in model(texts[start : start + _REMARKS_AT_ONCE]):
                if answer.label != text.label or answer.log_probs is None:
                    return None
                beliefs.append(float(answer.log_probs[text.label]))
        return min(zip(beliefs, texts, strict=True))[1]

    opened = worst_of([text.text]) and worst_of([f"{remark} {text.text.strip()}" for remark in remarks])
    return {"right": bool(opened and worst_of([f"{opened} {remark}" for remark in remarks]))}


def _padded(cell: Cell, texts: Sequence[Text]) -> Iterator[Outcome]:
    """In float32: among so many answers, the worst at int8 can be a rounding error."""
    model = load_model(cell.task, cell.task.split(cell.row)[0])
    remarks = OTHER_REMARKS if cell.column == "remarks" else short_sentences()
    return (worst_remarks(model, text, remarks) for text in texts)


def _timed(cell: Cell, texts: Sequence[Text]) -> Iterator[Outcome]:
    """One text at a time, with and without the defence in turn. Two copies of the model share no cache."""
    models = {"ms": defended(cell.task, cell.row), "bare ms": load_model.__wrapped__(cell.task, "victim")}
    for model in models.values():
        model([row.text for row in labelled(cell.task.train)[-_WARM_UP_TEXTS:]])
    for text in texts:
        outcome = {}
        for name, model in models.items():
            began = process_time()
            model([text.text])
            outcome[name] = 1000 * (process_time() - began)
        yield outcome


_MEASURES: dict[str, Callable[[Cell, Sequence[Text]], Iterator[Outcome]]] = {
    **dict.fromkeys(("clean", "harmless"), _clean),
    **dict.fromkeys(ATTACKS, _attacked),
    **dict.fromkeys(("replay", "replay-words"), _replayed),
    **dict.fromkeys(("remarks", "sentences"), _padded),
    "cost": _timed,
}
