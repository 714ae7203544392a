"""Checks a benchmark's settings, loads what it needs, and runs the trials that its folder lacks."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from textattack_disp.bench.cluster import Cluster
from textattack_disp.bench.rows import row_fingerprint
from textattack_disp.bench.settings import Settings
from textattack_disp.bench.tasks import Case, Finished, plan
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import Example, read_examples
from textattack_disp.data.labels import class_numbers
from textattack_disp.defenses.loading import default_precision
from textattack_disp.files import file_digest
from textattack_disp.models.precision import check_precision
from textattack_disp.progress import Progress, no_progress
from textattack_disp.results.checks import near_chance
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.report import write_report
from textattack_disp.user_code import user_file

_TRIAL_TEXTS = 24


def run_bench(
    settings: Settings, out: Path, progress: Progress = no_progress, cluster: Cluster | None = None
) -> dict[str, Any]:
    """Returns the summary, which is also written to `out` with the report."""
    examples = read_examples(
        settings.data, Columns(tuple(settings.text_columns), settings.label_column), settings.split
    )
    for name in settings.defenses:
        row_fingerprint(name)
    for name in (settings.model, *settings.attacks):
        user_file(name)
    folder = RunFolder(out)
    if settings.precision is None and (earlier := folder.earlier_settings()):
        # A resumed run goes on as it began. Format version 1 knew only fp32.
        settings = replace(settings, precision=earlier["precision"])
    if settings.precision:
        check_precision(settings.precision)

    # TextAttack takes seconds to import, so the quick checks come first.
    from textattack_disp.bench.worker import Worker

    sample = settings.sample(examples)
    # From all over the sample, since a file may be sorted by label.
    tried = sample[:: max(1, len(sample) // _TRIAL_TEXTS)][:_TRIAL_TEXTS]
    trial_texts = [example.texts for example in tried]
    worker = Worker(settings, trial_texts)
    victim = worker.victim
    classes = class_numbers(examples, victim.class_names, settings.label_map)
    right = [int(victim.scores[e.texts].argmax()) == classes[e.label] for e in tried if e.texts in victim.scores]
    # A long run should not end before the user hears of it.
    if len(sample) > 4 * _TRIAL_TEXTS and (doubt := near_chance(sum(right), len(right), len(victim.class_names))):
        logging.getLogger(__name__).warning("Warning: %s", doubt)

    record = {
        **asdict(settings),
        "data": str(settings.data),
        "defense_precision": settings.precision or default_precision(),
        "examples": len(sample),
        "model_revision": victim.revision,
        "class_names": victim.class_names,
        "score_leads": victim.leads,
        "unstable": worker.unstable(),
        "fingerprints": {"data": _data_digest(settings, examples), **worker.fingerprints()},
        "versions": {name: version(name) for name in ("textattack-disp", "textattack", "transformers", "torch")},
    }
    cases = [Case(example.index, example.texts, classes[example.label]) for example in sample]
    with folder.writing(record):
        tasks = plan(cases, settings.cells, folder)
        total = len(cases) * len(settings.cells)
        done = total - sum(len(lacking) for task in tasks for lacking in task.missing.values())
        progress("trials", done, total, "")
        results: Iterator[Finished] = chain.from_iterable(map(worker.run, tasks))
        if cluster and tasks:
            results = cluster.run(tasks, settings, trial_texts, record["fingerprints"])
            del worker, victim
        for cell, trials, seconds in results:
            folder.append(cell, trials, seconds)
            progress("trials", done := done + len(trials), total, cell.attack)
        summary = folder.write_summary()
        write_report(folder, summary)
    return summary


def _data_digest(settings: Settings, examples: Sequence[Example]) -> str:
    if settings.split is None:
        return file_digest(Path(settings.data))
    digest = hashlib.sha256()
    for example in examples:
        digest.update(ascii((example.texts, example.label)).encode())
    return digest.hexdigest()
