"""`benchmark`, where names and options become a run."""

import hashlib
import inspect
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from itertools import count
from os import PathLike, fspath
from pathlib import Path
from typing import Any, overload

from textattack_disp.errors import InputError, OtherRunError
from textattack_disp.files import write_text
from textattack_disp.models.hub import check_folder
from textattack_disp.options import OPTIONS, PRESETS, Description, Options, checked
from textattack_disp.progress import Progress, no_progress
from textattack_disp.report.gate import check_gate, check_gate_options
from textattack_disp.report.run import Ranking, Run
from textattack_disp.results.folder import RunFolder, read_models, write_models
from textattack_disp.run.config import read_config
from textattack_disp.run.failures import refusing_to_exit
from textattack_disp.run.naming import by_name, name_of, split_entries
from textattack_disp.run.run import run_trials
from textattack_disp.run.setup import Setup
from textattack_disp.text.printable import printable
from textattack_disp.user_code import user_file

_RUNS = Path("runs")
_log = logging.getLogger(__name__)


@overload
def benchmark(model: Mapping[str, Any], data: Any = None, **options: Any) -> Ranking: ...
@overload
def benchmark(model: Any = None, data: Any = None, **options: Any) -> Run: ...
def benchmark(
    model: Any = None, data: Any = None, *, progress: Progress = no_progress, **options: Any
) -> Run | Ranking:
    """Attacks a classifier with and without defences, and returns a `Run`. The same call resumes a stopped run.

    `InputError` is raised for input that cannot be used, a lasting outage or a spent cap; finished trials are kept.
    `GateError` is raised if the run fails its gate, and its `run` has the results.

    Args:
        model: A hub name, a folder, `file.py:name`, or an object: a function of a list of texts that returns scores
            or classes, a scikit-learn or Hugging Face pipeline, a TextAttack wrapper, or (model, tokenizer).
            For a dictionary of several by their names, the result is a `Ranking`.
        data: A path, a hub name, a DataFrame, a `datasets.Dataset`, or a list of (text, label).
        progress: Called with a stage's name, the units done, the units in all, and a note.
        attacks: Names, recipe classes, or functions from a model wrapper to an attack; as a list, or as a dictionary
            from the names to show. A name may carry options, as in `evader(tries=10)`.
        defenses: Likewise names, `Defense` objects, or functions from texts to texts, with None to reject one.
    """
    if unknown := options.keys() - OPTIONS.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; the options are {', '.join(OPTIONS)}")
    given = read_config(Path(options["config"])) if options.get("config") else {}
    given |= {name: value for name, value in (("model", model), ("data", data)) if value is not None} | options
    given = PRESETS.get(str(given.get("preset")), {}) | given
    model, data = (fspath(v) if isinstance(v := given.pop(name, None), PathLike) else v for name in ("model", "data"))
    if model is None or data is None:
        raise InputError("give a model and data: --model and --data, arguments of those names, or a config file")

    attacks = by_name(split_entries(Options.attacks if given.get("attacks") is None else given["attacks"]), "attack")
    named = {} if given.get("defenses") is None else by_name(split_entries(given["defenses"]), "defence")
    chosen = checked(Options, given | {"attacks": list(attacks), "defenses": list(named)})
    check_gate_options(chosen)
    usual = by_name(["none", "mend"] if chosen.only_class is None else ["none", "mend", "guard"], "defence")
    models = by_name(model if isinstance(model, list | Mapping) else [model], "model")
    setups = {
        name: Setup(each, attacks, usual if given.get("defenses") is None else named, chosen)
        for name, each in models.items()
    }
    if len(setups) > 1 or isinstance(model, Mapping):
        result: Run | Ranking = _run_several(setups, data, chosen, progress)
    else:
        result = _run_one(next(iter(setups.values())), data, progress)
    check_gate(result, chosen, chosen.defenses)
    return result


_LATER = [option for name, option in OPTIONS.items() if name not in ("model", "data")]
benchmark.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        *list(inspect.signature(benchmark).parameters.values())[:-1],
        *(inspect.Parameter(o.name, inspect.Parameter.KEYWORD_ONLY, default=vars(Options())[o.name]) for o in _LATER),
    ]
)
benchmark.__doc__ = (benchmark.__doc__ or "").rstrip() + "".join(
    f"\n        {o.name}: {o.metadata['meaning']}" for o in _LATER if o.name not in ("attacks", "defenses")
)


def _run_one(setup: Setup, data: Any, progress: Progress) -> Run:
    options = setup.options
    unfinished = (RunFolder(path) for path in _default_places([setup], data) if not RunFolder(path).is_finished())
    for folder in [RunFolder(Path(options.out))] if options.out else unfinished:
        answers = Path(options.cache) if options.cache else folder.answers if options.max_queries else None
        try:
            with refusing_to_exit():
                run_trials(replace(setup, cache=answers), data, folder, progress)
            break
        except OtherRunError:
            if options.out:
                raise
        except BaseException:
            if folder.has_begun:
                _log.warning("%s", printable(f"Stopped. The same command resumes the run in {folder.path}"))
            raise
    return Run(folder.path)


def _run_several(setups: Mapping[str, Setup], data: Any, options: Options, progress: Progress) -> Ranking:
    """Each model has a run folder of its own, inside one that lists them."""
    if not setups:
        raise InputError("the dictionary of models is empty")
    for setup in setups.values():
        # A mistyped name should not wait for the audits before it.
        if isinstance(setup.model, str) and not user_file(setup.model):
            check_folder(setup.model)
    unfinished = (path for path in _default_places(list(setups.values()), data) if not _are_finished(path))
    path = Path(options.out) if options.out else next(unfinished)
    if RunFolder(path).has_begun:
        raise OtherRunError(f"{path} holds the run of a single model; choose a new folder")
    folders = read_models(path)
    for name in setups:
        slug = re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII)[-40:].strip(".-")
        folders.setdefault(name, RunFolder(path / f"{len(folders) + 1}-{slug}".rstrip("-")))
    write_models(path, {name: folder for name, folder in folders.items() if name in setups or folder.has_begun})
    for name, setup in setups.items():
        _log.info("%s", printable(f"Model: {name}"))
        own = replace(setup, options=replace(options, out=str(folders[name].path)))
        _run_one(own, data, lambda stage, *state, name=name: progress(f"{name}, {stage}", *state))
    ranking = Ranking(path)
    write_text(path / "report.html", ranking.to_html())
    return ranking


def _are_finished(path: Path) -> bool:
    return bool(folders := read_models(path)) and all(folder.is_finished() for folder in folders.values())


def _default_places(setups: list[Setup], data: Any) -> Iterator[Path]:
    """This command's folders. A finished run is never shown again, since its model may have changed."""
    options = setups[0].options
    deciding = [getattr(options, f.name) for f in fields(Description) if f.metadata["resume"] != "free"]
    command = [name_of(setup.model) for setup in setups], name_of(data), options.only_class, options.target_class
    mark = hashlib.sha256(ascii((command, deciding)).encode()).hexdigest()[:8]
    return (_RUNS / f"{mark}-{number}" for number in count(1))
