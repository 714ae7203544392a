"""Loads what a benchmark needs, checks it against the run folder, and runs the trials that the folder lacks."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from textattack_disp.data.columns import LabelColumnError
from textattack_disp.data.examples import Data, Example
from textattack_disp.data.labels import without_unlabelled
from textattack_disp.files import file_digest
from textattack_disp.progress import Progress
from textattack_disp.report.page import write_report
from textattack_disp.results.folder import RunFolder
from textattack_disp.run.cluster import Cluster
from textattack_disp.run.forecast import Forecast
from textattack_disp.run.sample import draw_cases, make_probe, read_labelled
from textattack_disp.run.settings import Settings, Setup
from textattack_disp.run.tasks import Finished, plan
from textattack_disp.user_code import user_file

if TYPE_CHECKING:
    from textattack_disp.run.victim import Subject
    from textattack_disp.run.worker import Worker

_LIBRARIES = ("textattack-disp", "textattack", "transformers", "torch")


def run_trials(setup: Setup, source: Any, folder: RunFolder, progress: Progress, cluster: Cluster | None) -> None:
    """Ends with the summary and the report written."""
    earlier = folder.earlier_settings() or {}
    for entry in (setup.model, *setup.attacks.values()):
        if isinstance(entry, str):
            user_file(entry.partition("(")[0] if entry.endswith(")") else entry)
    try:
        data = read_labelled(source, setup.settings, [setup.settings.head] if setup.settings.head else [])
    except LabelColumnError:
        data = None

    # The libraries behind these take seconds to import, so the quick checks come first.
    from textattack_disp.run.defenses import check_defense
    from textattack_disp.run.victim import Subject
    from textattack_disp.run.worker import Worker

    for name, entry in setup.defenses.items():
        check_defense(name, entry)
    setup = replace(setup, settings=_settled(setup.settings, earlier, cluster))
    settings, subject = setup.settings, Subject(setup.model, setup.reading, setup.limits, setup.cache)
    data = data or read_labelled(source, settings, [settings.head] if settings.head else subject.heads)
    probe = make_probe(data, settings, earlier)
    sent = _SentCounter(subject, folder)
    try:
        began = perf_counter()
        subject.try_on(probe)
        probe_seconds = perf_counter() - began
        data = without_unlabelled(data, subject.victim.class_names, settings.label_map)
        worker = Worker(setup, probe, subject)
        cases, only_class = draw_cases(data, subject, settings)
        logging.getLogger(__name__).info(data.describe())
        record = _record(setup, worker, data, _data_digest(source, settings, data.examples))
        entries = (setup.model, source, *setup.attacks.values(), *setup.defenses.values())
        record["from_objects"] = not all(isinstance(entry, str) for entry in entries)
        with folder.writing(record | {"examples": len(cases), "only_class": only_class}):
            if subject.service and not subject.service.cache.path and not cluster:
                subject.service.cache.move_to(folder.answers)
            folder.drop_errors(setup.cells)
            tasks = plan(cases, setup.cells, folder)
            total = len(cases) * len(setup.cells)
            done = total - sum(len(lacking) for task in tasks for lacking in task.missing.values())
            forecast = Forecast(setup, tasks, subject, probe_seconds)
            progress("trials", done, total, "")
            results: Iterator[Finished] = chain.from_iterable(map(worker.run, tasks))
            if cluster and tasks:
                probe = probe._replace(is_random=subject.victim.is_random)
                results = cluster.run(tasks, setup, probe, worker.fingerprints())
                del worker
            try:
                for finished in results:
                    folder.append(finished.cell, finished.trials, finished.seconds)
                    sent.record(finished.sent)
                    forecast.observe(finished)
                    progress("trials", done := done + len(finished.trials), total, finished.cell.attack)
            finally:
                sent.record()
            write_report(folder, folder.write_summary())
    finally:
        if subject.service:
            subject.service.cache.close()
            if setup.cache:
                sent.record()


class _SentCounter:
    def __init__(self, subject: "Subject", folder: RunFolder) -> None:
        self._subject, self._folder, self._recorded = subject, folder, 0

    def record(self, elsewhere: int = 0) -> None:
        total = self._subject.service.sent if self._subject.service else 0
        if (new := total - self._recorded + elsewhere) and self._folder.path.is_dir():
            self._recorded = total
            self._folder.count_sent(new)


def _settled(settings: Settings, earlier: dict[str, Any], cluster: Cluster | None) -> Settings:
    """What the user left open goes on as the run began."""
    from textattack_disp.models.precision import check_precision, default_precision

    precision = settings.precision or earlier.get("precision")
    if precision:
        check_precision(precision)
    # Another machine may lack this one's int8.
    default = "fp32" if cluster and cluster.address != "local" else default_precision()
    if settings.similarity == "use" and earlier.get("similarity", "").startswith("https://tfhub.dev/"):
        settings = replace(settings, similarity=earlier["similarity"])
    return replace(
        settings,
        precision=precision,
        defense_precision=precision or earlier.get("defense_precision") or default,
        half=settings.half or earlier.get("half", "second"),
    )


def _record(setup: Setup, worker: "Worker", data: Data, digest: str) -> dict[str, Any]:
    subject = worker.subject
    return {
        "model": subject.name,
        "data": data.source,
        "attacks": list(setup.attacks),
        "defenses": list(setup.defenses),
        **asdict(setup.settings),
        "head": subject.head,
        "cells": setup.cells,
        "attack_options": {name: recipe.options for name, recipe in worker.recipes.items()},
        "attack_needs": {name: recipe.needs for name, recipe in worker.recipes.items()},
        "read": data.describe(),
        "rows": len(data.examples),
        "limits": asdict(setup.limits) | {"cache": setup.cache and str(setup.cache)},
        "model_revision": subject.revision,
        "class_names": subject.victim.class_names,
        "classes": subject.class_count,
        "has_scores": subject.victim.has_scores,
        "first_answers": subject.first_answers,
        "score_leads": subject.leads,
        "unstable": worker.unstable(),
        "fingerprints": {"data": digest, **worker.fingerprints()},
        "versions": {name: version(name) for name in _LIBRARIES},
    }


def _data_digest(source: Any, settings: Settings, examples: Sequence[Example]) -> str:
    if isinstance(source, str) and Path(source).is_file():
        return file_digest(Path(source))
    digest = hashlib.sha256()
    for example in examples:
        digest.update(ascii((example.texts, example.label)).encode())
    return digest.hexdigest()
