"""Loads what a benchmark needs, checks it against the run folder, and runs the trials that the folder lacks."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from textattack_disp.data.columns import LabelColumnError
from textattack_disp.data.examples import Data, Example
from textattack_disp.data.labels import without_unlabelled
from textattack_disp.errors import StaleAnswersError
from textattack_disp.files import file_digest
from textattack_disp.options import Description
from textattack_disp.progress import Progress
from textattack_disp.report.page import write_report
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.record import Record
from textattack_disp.results.wording import counted
from textattack_disp.run.cluster import Cluster
from textattack_disp.run.forecast import Forecast
from textattack_disp.run.resuming import resume
from textattack_disp.run.sample import Sample, draw_cases, make_probe, read_labelled, warn_of_labels
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Finished, plan
from textattack_disp.text.printable import printable
from textattack_disp.user_code import user_file

if TYPE_CHECKING:
    from textattack_disp.run.victim import AuditedModel, FirstTexts
    from textattack_disp.run.worker import Worker

_LIBRARIES = ("textattack-disp", "textattack", "transformers", "torch")
_log = logging.getLogger(__name__)


def run_trials(setup: Setup, source: Any, folder: RunFolder, progress: Progress) -> None:
    """Ends with the summary and the report written."""
    earlier, options = folder.earlier_record(), setup.options
    cluster = Cluster(options.ray, options.workers) if options.ray else None
    for entry in (setup.model, *setup.attacks.values()):
        if isinstance(entry, str):
            user_file(entry.partition("(")[0] if entry.endswith(")") else entry)
    try:
        data = read_labelled(source, options, [options.head] if options.head else [])
    except LabelColumnError:
        data = None

    # The libraries behind these take seconds to import, so the quick checks come first.
    from textattack_disp.run.defenses import check_defense
    from textattack_disp.run.recipes import load_recipe
    from textattack_disp.run.worker import load_subject

    for name, entry in setup.defenses.items():
        check_defense(name, entry)
    # The traits decide the sample, and a worker then gives each recipe the rows that are left over.
    traits = {name: load_recipe(name, entry, {}, None).traits for name, entry in setup.attacks.items()}
    setup = _settled(replace(setup, traits=traits), earlier)
    subject = load_subject(setup)
    data = data or read_labelled(source, options, [options.head] if options.head else subject.heads)
    start = _Start(setup, source, data, subject, folder, cluster)
    try:
        try:
            start.run(earlier, progress)
        except StaleAnswersError:
            _log.warning("The cache held another model's answers, so the trials that used them are run again.")
            start.run(folder.earlier_record(), progress)
    finally:
        if subject.service:
            subject.service.cache.close()
            if setup.cache:
                start.count_sent()


class _Start:
    """One start of a run, which may be its first or resume it."""

    def __init__(
        self, setup: Setup, source: Any, data: Data, subject: "AuditedModel", folder: RunFolder, cluster: Cluster | None
    ) -> None:
        self._setup, self._source, self._data = setup, source, data
        self._subject, self._folder, self._cluster = subject, folder, cluster
        self._sent = 0

    def run(self, earlier: Record | None, progress: Progress) -> None:
        from textattack_disp.run.guarding import with_guard
        from textattack_disp.run.worker import Worker

        subject, folder, options = self._subject, self._folder, self._setup.options
        probe = make_probe(self._data, options, earlier.unstable.get("none") if earlier else None)
        began = perf_counter()
        subject.try_on(probe)
        probe_seconds = perf_counter() - began
        data = without_unlabelled(self._data, subject.victim.class_names, options.label_map)
        sample = draw_cases(data, subject, self._setup, earlier)
        setup = replace(self._setup, harmless=sample.harmless, target_class=sample.targeted_class)
        setup, guards, note = with_guard(setup, sample, subject, folder)
        worker = Worker(setup, probe, subject)
        _log.info("%s", "\n".join(filter(None, [data.describe(), note and printable(note)])))
        warn_of_labels(sample.cases, subject)
        record = replace(self._record(setup, worker, data, sample), guard_note=note)
        with folder.locked():
            # Another process may have written to the folder since it was first read.
            if earlier := folder.earlier_record():
                folder.drop_unfinished_lines()
                named = {name: self._setup.defenses[name] for name in setup.defenses}
                record = resume(folder, earlier, record, replace(setup, defenses=named), worker)
            folder.write_record(record)
            folder.drop_unfinished_lines()
            for path, guard in guards.items():
                guard.save(path)
            if subject.service and not subject.service.cache.path and not self._cluster:
                subject.service.cache.move_to(folder.answers)
            try:
                self._work(setup, worker, probe, probe_seconds, sample, progress)
            finally:
                self.count_sent()
                strays = Counter(record.stray_answers) + subject.stray_answers
                unstable = record.unstable | {name: True for name, differs in worker.unstable().items() if differs}
                folder.write_record(replace(record, stray_answers=dict(strays), unstable=unstable))
            write_report(folder, folder.write_summary())

    def count_sent(self, elsewhere: int = 0) -> None:
        total = self._subject.service.sent if self._subject.service else 0
        if (new := total - self._sent + elsewhere) and self._folder.path.is_dir():
            self._sent = total
            self._folder.count_sent(new)

    def _work(
        self,
        setup: Setup,
        worker: "Worker",
        probe: "FirstTexts",
        probe_seconds: float,
        sample: Sample,
        progress: Progress,
    ) -> None:
        tasks = plan(sample.cases, setup.cells, self._folder)
        missing = {(cell, number) for task in tasks for cell, lacking in task.missing.items() for number in lacking}
        total = len(sample.cases) * len(setup.cells)
        if done := total - len(missing):
            _log.info("%s", printable(f"Reusing {counted(done, 'trial')} from {self._folder.path}."))
        forecast = Forecast(setup, tasks, self._subject, probe_seconds)
        progress("trials", done, total, "")
        results: Iterator[Finished] = chain.from_iterable(map(worker.run, tasks))
        if self._cluster and tasks:
            probe = probe._replace(is_random=self._subject.victim.is_random)
            results = self._cluster.run(tasks, setup, probe, worker.fingerprints())
        try:
            for finished in results:
                self._folder.append(finished.cell, finished.trials, finished.seconds)
                self.count_sent(finished.sent)
                forecast.observe(finished)
                progress("trials", done := done + len(finished.trials), total, finished.cell.attack)
        except StaleAnswersError:
            self._folder.remove(lambda trial: (trial.cell, trial.example) in missing)
            raise

    def _record(self, setup: Setup, worker: "Worker", data: Data, sample: Sample) -> Record:
        from textattack_disp.run.defenses import is_no_defense

        subject, given = self._subject, self._setup
        described = {option.name: getattr(setup.options, option.name) for option in fields(Description)}
        described |= {"model": subject.name, "data": data.source, "head": subject.head, "defenses": (*setup.defenses,)}
        entries = (given.model, self._source, *given.attacks.values(), *given.defenses.values())
        is_renamed = any(name != entry for name, entry in (*given.attacks.items(), *given.defenses.items()))
        return Record(
            **described,
            class_names=tuple(subject.victim.class_names),
            classes=subject.class_count,
            attacked_class=sample.attacked_class,
            targeted_class=sample.targeted_class,
            examples=len(sample.cases),
            spared=sum(case.is_spared for case in sample.cases),
            rows=len(data.examples),
            attackable=sum(not case.is_spared for case in (*sample.cases, *sample.others)),
            read=data.describe(),
            cells=tuple(setup.cells),
            undefended=next((name for name, entry in setup.defenses.items() if is_no_defense(entry)), None),
            named_defenses=setup.options.defenses,
            from_objects=is_renamed or not all(isinstance(entry, str) for entry in entries),
            defense_precision=setup.defense_precision,
            attack_options={name: dict(recipe.options) for name, recipe in worker.recipes.items()},
            attack_needs={name: recipe.needs for name, recipe in worker.recipes.items()},
            model_revision=subject.revision,
            has_scores=subject.victim.has_scores,
            token_limit=subject.victim.token_limit,
            first_answers=tuple(subject.first_answers),
            score_leads=tuple(subject.leads),
            unstable=worker.unstable(),
            fingerprints={"data": _data_digest(self._source, data.examples), **worker.fingerprints()},
            versions={name: version(name) for name in _LIBRARIES},
        )


def _settled(setup: Setup, earlier: Record | None) -> Setup:
    """What the user left open goes on as the run began."""
    from textattack_disp.models.precision import check_precision, default_precision

    options = setup.options
    if earlier:
        is_use = options.similarity == "use" and earlier.similarity.startswith("https://tfhub.dev/")
        options = replace(
            options,
            precision=options.precision or earlier.precision,
            half=earlier.half if options.half == Description.half else options.half,
            similarity=earlier.similarity if is_use else options.similarity,
        )
    if options.precision:
        check_precision(options.precision)
    # Another machine may lack this one's int8.
    default = "fp32" if options.ray not in (None, "local") else default_precision()
    precision = options.precision or (earlier and earlier.defense_precision) or default
    return replace(setup, options=options, defense_precision=precision)


def _data_digest(source: Any, examples: Sequence[Example]) -> str:
    if isinstance(source, str) and Path(source).is_file():
        return file_digest(Path(source))
    digest = hashlib.sha256()
    for example in examples:
        digest.update(ascii((example.texts, example.label)).encode())
    return digest.hexdigest()
