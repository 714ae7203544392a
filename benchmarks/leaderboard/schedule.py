"""Cuts the missing part of each cell into shards, and hands them to the workers, the most wanted first."""

import multiprocessing
import traceback
from collections import Counter
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from itertools import pairwise
from time import monotonic, sleep
from typing import Any, Literal, NamedTuple

from benchmarks.leaderboard import models
from benchmarks.leaderboard.plan import ATTACKS, FEWEST_TEXTS, Cell, Task
from benchmarks.leaderboard.summaries import Outcome, Summary
from benchmarks.leaderboard.texts import texts_of

Untrained = Literal["train", "wait", "skip"]

# Each divides FEWEST_TEXTS, or is a multiple of it.
_SHARD_TEXTS = {"standard": 5, "synonym": 10, "evader": 10, "remarks": 100, "sentences": 100}
_PLAIN_SHARD_TEXTS = 1000
_ATTEMPTS, _POLL_SECONDS = 2, 2


class Shard(NamedTuple):
    cell: Cell
    start: int
    stop: int

    @property
    def round(self) -> float:
        """Every cell gets enough texts to be shown, and then they grow evenly."""
        cell = self.cell
        if cell.column not in ATTACKS or self.start < FEWEST_TEXTS:
            return 0
        return 0.5 if (cell.row, cell.column) in cell.task.first else self.start // FEWEST_TEXTS


class Training(NamedTuple):
    task: Task
    name: str


class Worker:
    """One process, so that it can stay with the model and the defence that it has loaded."""

    def __init__(self, *, is_own_process: bool) -> None:
        # A forked process cannot use CUDA.
        context = multiprocessing.get_context("spawn")
        self.executor: Executor = ProcessPoolExecutor(1, context) if is_own_process else ThreadPoolExecutor(1)
        self.row: tuple[Task, str] | None = None
        # It imports the heavy libraries while the schedule is made. Two threads that import TextAttack would clash.
        if is_own_process:
            self.executor.submit(_prepare)


def _prepare() -> None:
    import_module("benchmarks.leaderboard.measures")


def _do(job: Shard | Training) -> Any:
    if isinstance(job, Training):
        return models.train(*job)
    from benchmarks.leaderboard.measures import measure

    return measure(*job)


class Schedule:
    def __init__(self, cells: Collection[Cell], untrained: Untrained, limit: int | None, *, again: bool) -> None:
        self._cells, self._untrained, self._limit = cells, untrained, limit
        self.summaries = {task: Summary(task) for task in dict.fromkeys(cell.task for cell in cells)}
        self.failed: set[Cell | Training] = set()
        self._trained: set[Training] = set()
        self._running: dict[Future[Any], tuple[Worker, Shard | Training]] = {}
        self._early: dict[tuple[Cell, int], tuple[list[Outcome], float]] = {}
        self._attempts: Counter[Shard | Training] = Counter()
        for cell in cells if again else ():
            self.summaries[cell.task].forget(cell)
        self._waiting = {cell: self._missing(cell) for cell in cells}

    def run(self, workers: list[Worker], deadline: float) -> None:
        """A cell that the deadline cuts short keeps its first texts, up to the first that is not finished."""
        idle = list(workers)
        while monotonic() < deadline:
            self._look_for_models()
            while idle and (job := self._next(idle[-1])):
                worker = idle.pop()
                self._running[worker.executor.submit(_do, job)] = worker, job
            if self._running:
                idle += map(self._finish, wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done)
            elif self._untrained == "wait" and any(not self._is_lost(c) for c, left in self._waiting.items() if left):
                sleep(_POLL_SECONDS)
            else:
                break

    def report(self) -> str:
        lines = []
        for cell in self._cells:
            summary, note = self.summaries[cell.task], " FAILED" * self._is_lost(cell)
            done = len(summary.outcomes(cell))
            lines.append(f"{cell}: {done} of {len(texts_of(cell))} texts, {summary.seconds(cell):.0f} s{note}")
        return "\n".join(lines)

    def _missing(self, cell: Cell) -> list[Shard]:
        done, size = len(self.summaries[cell.task].outcomes(cell)), len(texts_of(cell)[: self._limit])
        step = _SHARD_TEXTS.get(cell.column, _PLAIN_SHARD_TEXTS)
        cuts = sorted({done, size, *range(0, size, step)})
        return [Shard(cell, *ends) for ends in pairwise(cuts) if ends[0] >= done and done < size]

    def _needs(self, cell: Cell) -> list[Training]:
        needed = (Training(cell.task, name) for name in cell.task.trained_for(cell.row))
        return [training for training in needed if training not in self._trained]

    def _is_lost(self, cell: Cell) -> bool:
        return not self.failed.isdisjoint([cell, *self._needs(cell)])

    def _look_for_models(self) -> None:
        for training in {training for cell in self._cells for training in self._needs(cell)}:
            if models.is_trained(*training):
                self._trained.add(training)
                self.summaries[training.task].note_trained(training.name, models.describe(*training))
                for cell in self._cells:
                    if cell.task == training.task and training.name in cell.task.trained_for(cell.row):
                        self._waiting[cell] = self._missing(cell)

    def _next(self, worker: Worker) -> Shard | Training | None:
        running = [job for _, job in self._running.values()]
        ready = []
        for cell, shards in self._waiting.items():
            if not shards or self._is_lost(cell):
                continue
            if not (needs := self._needs(cell)):
                ready.append(shards[0])
            elif needs[0] not in running and (self._untrained == "train" or needs[0].name == "guard"):
                return needs[0]
        if not ready:
            return None
        crowds = Counter(other.row for other, _ in self._running.values())

        def order(shard: Shard) -> tuple[float, ...]:
            row = shard.cell.task, shard.cell.row
            return shard.round, row != worker.row, crowds[row], shard.cell.column in ATTACKS, shard.start

        chosen = min(ready, key=order)
        worker.row = chosen.cell.task, chosen.cell.row
        return self._waiting[chosen.cell].pop(0)

    def _finish(self, future: Future[Any]) -> Worker:
        worker, job = self._running.pop(future)
        if error := future.exception():
            print(f"{job.cell if isinstance(job, Shard) else job.name} failed:", flush=True)
            traceback.print_exception(error)
            # A shared GPU can run out of memory for a moment.
            self._attempts[job] += 1
            if self._attempts[job] == _ATTEMPTS:
                self.failed.add(job.cell if isinstance(job, Shard) else job)
            elif isinstance(job, Shard):
                self._waiting[job.cell].insert(0, job)
            return Worker(is_own_process=True) if isinstance(error, BrokenProcessPool) else worker
        if isinstance(job, Shard):
            summary = self.summaries[job.cell.task]
            self._early[job.cell, job.start] = future.result()
            while found := self._early.pop((job.cell, len(summary.outcomes(job.cell))), None):
                summary.extend(job.cell, *found)
            summary.save()
        return worker
