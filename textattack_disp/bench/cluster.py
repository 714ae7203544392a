"""Spreading a run's tasks over a Ray cluster."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from textattack_disp.bench.settings import Settings
from textattack_disp.bench.tasks import Finished, Task
from textattack_disp.errors import InputError, describe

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
        self, tasks: Sequence[Task], settings: Settings, trial_texts: Any, fingerprints: Mapping[str, str]
    ) -> Iterator[Finished]:
        """Results come in the tasks' order. A worker that dies is started again, and its task repeated."""
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        # Ray's workers otherwise run at a low priority, and all but stop on a busy machine.
        os.environ.setdefault("RAY_worker_niceness", "0")
        import ray
        from ray.exceptions import RayError, RayTaskError
        from ray.util import ActorPool

        local: dict[str, Any] = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        try:
            ray.init(self.address, logging_level=logging.ERROR, **(local if self.address == "local" else {}))
            resources = ray.cluster_resources()
            cores, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
            count = min(len(tasks), self.workers or gpus or max(1, cores // 2))
            if count > cores:
                raise InputError(f"{count} workers were asked for, and the cluster has {cores} cores")
            options = {"num_cpus": min(2, cores // count), "num_gpus": int(gpus >= count)}
            remote: Any = ray.remote(_RemoteWorker)
            actor = remote.options(max_restarts=-1, max_task_retries=_RETRIES, **options)
            pool = ActorPool([actor.remote(Path.cwd(), settings, trial_texts, fingerprints) for _ in range(count)])
            for finished in pool.map(lambda worker, task: worker.run.remote(task), list(tasks)):
                yield from finished
        except (RayError, ConnectionError) as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            raise InputError(f"the Ray cluster ({self.address}) failed: {describe(cause)}") from error
        finally:
            ray.shutdown()


class _RemoteWorker:
    def __init__(self, folder: Path, settings: Settings, trial_texts: Any, fingerprints: Mapping[str, str]) -> None:
        # The settings' relative paths then mean the same here.
        with suppress(OSError):
            os.chdir(folder)
        self._arguments, self._fingerprints = (settings, trial_texts), fingerprints
        self._worker: Any = None

    def run(self, task: Task) -> list[Finished]:
        # Loaded here, because Ray hides the cause of an error in a constructor.
        if self._worker is None:
            from textattack_disp.bench.worker import Worker

            worker = Worker(*self._arguments)
            if other := [k for k, mark in worker.fingerprints().items() if self._fingerprints.get(k, mark) != mark]:
                raise InputError(f"a worker's copy of the {other[0]} differs from this machine's")
            self._worker = worker
        return list(self._worker.run(task))
