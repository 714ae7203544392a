"""Spreading a run's tasks over a Ray cluster."""

import gc
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textattack_disp.errors import InputError, describe, safe_cause
from textattack_disp.run.failures import refusing_to_exit
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Finished, Task

if TYPE_CHECKING:
    from textattack_disp.run.victim import FirstTexts

_RETRIES = 3


@dataclass(frozen=True)
class Cluster:
    """`address` is `local` to start one. By default there is a worker for each GPU, or for every two cores."""

    address: str
    workers: int | None = None

    def __post_init__(self) -> None:
        if find_spec("ray") is None:
            raise InputError("--ray needs: pip install 'textattack-disp[ray]'")

    def run(
        self, tasks: Sequence[Task], setup: Setup, probe: "FirstTexts", fingerprints: Mapping[str, str]
    ) -> Iterator[Finished]:
        """Results come in the tasks' order. A worker that dies is started again, and its task repeated."""
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        # Ray's workers otherwise run at a low priority, and all but stop on a busy machine.
        os.environ.setdefault("RAY_worker_niceness", "0")
        import ray
        from ray.exceptions import RayError, RayTaskError
        from ray.util import ActorPool

        local: dict[str, Any] = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        cleanup = ExitStack()
        try:
            # A session that the user has opened is used, and left open.
            if not ray.is_initialized():
                cleanup.callback(ray.shutdown)
                ray.init(self.address, logging_level=logging.ERROR, **(local if self.address == "local" else {}))
            nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
            count, options = share_out(nodes, len(tasks), self.workers)
            remote: Any = ray.remote(_RemoteWorker)
            actor = remote.options(max_restarts=-1, max_task_retries=_RETRIES, **options)
            workers = [actor.remote(Path.cwd(), setup, probe, fingerprints) for _ in range(count)]
            for worker in workers:
                cleanup.callback(ray.kill, worker)
            for finished in ActorPool(workers).map(lambda worker, task: worker.run.remote(task), list(tasks)):
                yield from finished
        except (RayError, ConnectionError) as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            raise InputError(f"the Ray cluster ({self.address}) failed: {describe(cause)}") from safe_cause(error)
        finally:
            cleanup.close()


def share_out(nodes: Sequence[Mapping[str, float]], tasks: int, wanted: int | None) -> tuple[int, dict[str, float]]:
    """How many workers there are, and what each asks for. A worker must fit on one node, or Ray waits for ever."""
    sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes if node.get("CPU", 0) >= 1]
    with_gpu = [(cores, gpus) for cores, gpus in sizes if gpus]
    sizes = with_gpu or sizes
    count = min(tasks, wanted or sum(min(cores, gpus) or max(1, cores // 2) for cores, gpus in sizes))
    for sharing in range(1, count + 1):
        for each in (2, 1):
            if sum(min(cores // each, gpus * sharing or cores) for cores, gpus in sizes) >= count:
                return count, {"num_cpus": each, "num_gpus": 10_000 // sharing / 10_000 if with_gpu else 0}
    where = "its nodes with a GPU have" if with_gpu else "the cluster has"
    raise InputError(f"{count or 1} workers were asked for, and {where} {sum(cores for cores, _ in sizes)} cores")


class _RemoteWorker:
    def __init__(self, folder: Path, setup: Setup, probe: "FirstTexts", fingerprints: Mapping[str, str]) -> None:
        # The setup's relative paths then mean the same here.
        with suppress(OSError):
            os.chdir(folder)
        self._arguments, self._fingerprints = (setup, probe), fingerprints
        self._worker: Any = None
        self._reported = 0

    def run(self, task: Task) -> list[Finished]:
        with refusing_to_exit():
            # Loaded here, because Ray hides the cause of an error in a constructor.
            self._worker = self._worker or self._load()
            first, *others = self._worker.run(task)
        before, self._reported = self._reported, getattr(self._worker.subject.service, "sent", 0)
        return [first._replace(sent=self._reported - before), *others]

    def _load(self) -> Any:
        # Importing and loading make millions of lasting objects.
        gc.set_threshold(100_000)
        from textattack_disp.run.worker import Worker

        worker = Worker(*self._arguments)
        if other := [k for k, mark in worker.fingerprints().items() if self._fingerprints.get(k, mark) != mark]:
            raise InputError(f"a worker's copy of the {other[0]} differs from this machine's")
        return worker
