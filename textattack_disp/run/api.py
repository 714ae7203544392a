"""`benchmark`, where names and options become a run."""

import hashlib
import inspect
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from itertools import count
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any, ParamSpec

from textattack_disp.data.labels import parse_label_map
from textattack_disp.errors import InputError, OtherRunError
from textattack_disp.progress import Progress, no_progress
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.report.run import Run
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.gate import as_share, check_gate
from textattack_disp.run.cluster import Cluster
from textattack_disp.run.config import read_config
from textattack_disp.run.failures import refusing_to_exit
from textattack_disp.run.naming import by_name, name_of
from textattack_disp.run.run import run_trials
from textattack_disp.run.settings import Settings, Setup
from textattack_disp.text.printable import printable
from textattack_disp.victims.limits import Limits

Options = ParamSpec("Options")

_RUNS = Path("runs")


def _with_config(function: Callable[Options, Run]) -> Callable[Options, Run]:
    """Fills in what the caller left out from the file that `config` names."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Options.args, **options: Options.kwargs) -> Run:
        given = dict(signature.bind(*arguments, **options).arguments)
        if path := given.get("config"):
            given = (
                read_config(Path(path), [n for n in signature.parameters if n not in ("config", "progress")]) | given
            )
        return function(**given)  # type: ignore[call-arg]

    return call


@_with_config
def benchmark(
    model: Any = None,
    data: Any = None,
    *,
    attacks: Any = FIVE_ATTACKS,
    defenses: Any = ("none", "channel"),
    threat: str | Sequence[str] = "transfer",
    limit: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    config: str | Path | None = None,
    fail_under: float | None = None,
    split: str | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    label_map: Mapping[Any, Any] | str | None = None,
    encoding: str | None = None,
    scores: str | None = None,
    head: str | None = None,
    cutoff: float | None = None,
    only_class: str | int | None = None,
    half: str | None = None,
    draws: int = 5,
    query_budget: int | None = None,
    precision: str | None = None,
    similarity: str = "minilm",
    candidates: int = 50,
    perturbations: int = 1,
    autoencoder: str | Path | None = None,
    epsilon: float | None = None,
    surrogate: str | Path | None = None,
    retries: int = Limits.retries,
    timeout: float = Limits.timeout,
    rate: float | None = None,
    max_queries: int | None = None,
    batch_size: int | None = None,
    cache: str | Path | None = None,
    ray: str | None = None,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Run:
    """Attacks a classifier with and without defences. The same call resumes a run that was stopped.

    Args:
        model: A hub name, a folder, `file.py:name`, or an object: a function of a list of texts that returns scores
            or classes, a scikit-learn or Hugging Face pipeline, a TextAttack wrapper, or (model, tokenizer).
        data: A path, a hub name, a DataFrame, a `datasets.Dataset`, or a list of (text, label).
        attacks: Names, recipe classes, or functions from a model wrapper to an attack; as a list, or as a dictionary
            from the names to show. A name may carry options, as in `latent-pgd(epsilon=0.1)`.
        defenses: Likewise names, `Defense` objects, or functions from texts to texts, with None to reject one.
        threat: `transfer`, `adaptive`, or both.
        limit: The size of a seeded random sample of the rows.
        seed: Decides the sample and all draws.
        out: The run folder. Without it, this call's unfinished run in `runs/`, or else a new one there.
        config: A TOML file of these options. Arguments win over it.
        fail_under: A floor on each defence's worst-case accuracy, as a share or a percentage.
        split: The split of a hub data set.
        text_column: The column that holds the text; two for a pair.
        label_column: The column that holds the label.
        label_map: From the data's labels to the model's classes.
        encoding: The data file's encoding, if not UTF-8.
        scores: What the model returns, where the numbers leave a doubt: probabilities, logits, classes or values.
        head: For a multi-label model, the label to test. Without it, the one that the label column is named after.
        cutoff: The probability (0.5 by default), or a regression's value, above which a text is class 1.
        only_class: Attack the rows of this class alone. Clean figures still cover all rows.
        half: Which text of a pair may be changed: first, second (the default) or both.
        draws: How often a random model or defence judges each text.
        query_budget: The most queries that an attack has for one example.
        precision: fp32, bf16 or int8, for trained defences and for the victim while an attack searches.
        similarity: minilm, none, use, or a Universal Sentence Encoder's place.
        candidates: Copies that the `disp-*` attacks draw of a text.
        perturbations: Words that the `disp-*` attacks change in a copy.
        autoencoder: A trained autoencoder for the `latent-*` attacks.
        epsilon: A fixed epsilon for the `latent-*` attacks.
        surrogate: A classifier that lends the `latent-*` attacks its gradient.
        retries: How often a model function's failed call is tried again, with doubling waits.
        timeout: Seconds that a model function has for one call.
        rate: The most texts a second that a model function is sent.
        max_queries: The most texts that this call sends to a model function.
        batch_size: The most texts in one call of a model function.
        cache: A file for a model function's answers, which several runs can share.
        ray: `local` or a cluster's address, to spread the run over Ray.
        workers: The number of Ray workers.
        progress: Called with a stage's name, the units done, the units in all, and a note.

    Raises:
        InputError: For input that cannot be used, a lasting outage, or a spent cap. Finished trials are kept.
        GateError: If the run falls short of `fail_under`. Its `run` has the results.
    """
    if model is None or data is None:
        raise InputError("give a model and data, as arguments or in the config file")
    floor = None if fail_under is None else as_share(fail_under)
    settings = Settings(
        threats=list(by_name(threat, "threat model")),
        limit=limit,
        seed=seed,
        candidates=candidates,
        perturbations=perturbations,
        query_budget=query_budget,
        split=split,
        text_columns=[text_column] if isinstance(text_column, str) else list(text_column or ()),
        label_column=label_column,
        label_map=_pairs(label_map or {}),
        encoding=encoding,
        scores=scores,
        head=_text(head),
        cutoff=float(cutoff) if isinstance(cutoff, Real) else cutoff,
        only_class=_text(only_class),
        half=half,
        draws=draws,
        similarity=str(similarity),
        precision=precision,
        autoencoder=_text(autoencoder),
        epsilon=epsilon,
        surrogate=_text(surrogate),
    )
    limits = Limits(retries, timeout, rate, max_queries, batch_size)
    model, data = (fspath(given) if isinstance(given, PathLike) else given for given in (model, data))
    setup = Setup(model, by_name(attacks, "attack"), by_name(defenses, "defence"), settings, limits)
    if workers and not ray:
        raise InputError("--workers needs --ray local, or --ray ADDRESS")
    if ray and (rate or max_queries or cache):
        raise InputError("--rate, --max-queries and --cache hold for one process, so they cannot go with --ray")
    cluster = Cluster(ray, workers) if ray else None

    for folder in [RunFolder(Path(out))] if out else _default_folders(setup, data):
        answers = Path(cache) if cache else folder.answers if max_queries else None
        try:
            with refusing_to_exit():
                run_trials(replace(setup, cache=answers), data, folder, progress, cluster)
        except OtherRunError:
            if out:
                raise
            continue
        except BaseException:
            if folder.has_begun:
                notice = printable(f"Stopped. The same command resumes the run in {folder.path}")
                logging.getLogger(__name__).warning("%s", notice)
            raise
        break
    run = Run(folder.path)
    check_gate(run, floor)
    return run


def _default_folders(setup: Setup, data: Any) -> Iterator[RunFolder]:
    """Those of this command that are not finished. A finished run is never shown again: its model may have changed."""
    command = name_of(setup.model), name_of(data), list(setup.attacks), list(setup.defenses), setup.settings
    mark = hashlib.sha256(ascii(command).encode()).hexdigest()[:8]
    folders = (RunFolder(_RUNS / f"{mark}-{number}") for number in count(1))
    return (folder for folder in folders if not folder.is_finished())


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _pairs(given: Mapping[Any, Any] | str) -> dict[str, str]:
    return {str(k): str(v) for k, v in given.items()} if isinstance(given, Mapping) else parse_label_map(given)
