"""Trains what an experiment lacks, runs it, and saves its summary."""

from dataclasses import replace
from typing import Any

from benchmarks.common import data_file, save_result
from benchmarks.paper import ideal_parts
from benchmarks.paper.experiments import Run
from benchmarks.paper.models import FOLDER, Model
from textattack_disp import TransformerWrapper, benchmark
from textattack_disp.cli.tables import print_summary
from textattack_disp.cli.terminal import showing_progress
from textattack_disp.models.precision import default_precision
from textattack_disp.papers.artifact import SHIPPED, Artifact
from textattack_disp.papers.disp.defense import Disp
from textattack_disp.results.figures import as_json
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.summary import summarise

# Trials with ideal parts carry no edits of their own, so only their accuracy means anything.
_KEPT = ("attack", "defense", "threat", "n", "accuracy", "mean_accuracy", "share_recovered")


def carry_out(run: Run) -> None:
    models = {model.name: model.train() for model in run.models}
    if run.attacked_in:
        _borrow_attacks(RunFolder(FOLDER / run.attacked_in), RunFolder(FOLDER / run.name))
    options = {
        "preset": "paper",
        "defenses": run.defenses,
        "precision": default_precision(),
        "similarity": "none",
        **run.options,
    }
    with showing_progress() as progress:
        found = benchmark(run.victim.folder, data_file(run.data), **options, out=FOLDER / run.name, progress=progress)
    summary = found.summary
    print_summary(found.figures)
    summary["settings"]["data"] = run.data
    summary["models"] = models
    if run.dissected:
        summary["ideal_parts"] = _dissect(RunFolder(FOLDER / run.name), run.disp)
    save_result(f"paper-{run.name}", summary)


def _borrow_attacks(source: RunFolder, target: RunFolder) -> None:
    """`bench` reads attacked texts from the undefended trials, and refuses them if they are another victim's."""
    if (record := source.earlier_record()) and not target.earlier_record():
        fingerprints = {name: record.fingerprints[name] for name in ("data", "model")}
        cells = tuple(cell for cell in record.cells if cell.defense == "none")
        with target.locked():
            target.write_record(replace(record, defenses=("none",), cells=cells, fingerprints=fingerprints))
            for trial in source.trials():
                if trial.defense == "none":
                    target.append(trial.cell, [trial], {})


def _dissect(folder: RunFolder, disp: Model | None) -> dict[str, Any]:
    row, weights = (str(disp.folder), disp.folder) if disp else ("disp", SHIPPED / "disp")
    settings, artifact = folder.record(), Artifact.open(weights)
    stored = list(folder.trials())
    undefended, defended = ([t for t in stored if t.defense == name] for name in ("none", row))
    victim = TransformerWrapper.from_pretrained(settings.model)
    trials = [*undefended, *ideal_parts.with_true_words(undefended, defended)]
    defense = Disp.load(artifact, settings.precision or "fp32")
    assert isinstance(defense, Disp)
    for name, fill in ideal_parts.fillers(defense, artifact.encoder).items():
        trials += ideal_parts.with_true_places(undefended, victim, name, fill)
    trials += ideal_parts.with_random_deletions(undefended, victim)
    summary = as_json(summarise(trials, settings, {}))
    return {
        part: [{key: row[key] for key in row if key.removesuffix("_interval") in _KEPT} for row in summary[part]]
        for part in ("cells", "defenses")
    }
