"""textattack-disp bench, and the demo that runs it on bundled sentences."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from textattack_disp.cli.config import read_config
from textattack_disp.cli.options import DATA_HELP, LabelColumn, Precision, Split, TextColumn
from textattack_disp.cli.tables import FailUnder, apply_gate, print_summary
from textattack_disp.cli.terminal import console, showing_progress
from textattack_disp.data.examples import DEMO_FILE
from textattack_disp.errors import InputError
from textattack_disp.hook import RECIPES
from textattack_disp.text.printable import printable

_FIVE_ATTACKS = ",".join(RECIPES)
_DEMO_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def bench(
    model: Annotated[str, Option(help="A Hugging Face classifier (a hub name or a folder), or file.py:name.")],
    data: Annotated[str, Option(help=DATA_HELP)],
    attacks: Annotated[str, Option(help="Our recipes, TextAttack's, or file.py:name; by commas.")] = _FIVE_ATTACKS,
    defenses: Annotated[
        str, Option(help="none, sc, disp, disp+sc, channel, folders (retrained victims too), file.py:name or plugins.")
    ] = "none,channel",
    threat: Annotated[str, Option(help="transfer, adaptive, or both by a comma.")] = "transfer",
    limit: Annotated[int | None, Option(min=1, help="Use a seeded random sample of this many rows.")] = None,
    seed: Annotated[int, Option(help="Decides the sample and the attacks' draws.")] = 0,
    out: Annotated[Path | None, Option(help="The run folder; a run there resumes. Default: new, in runs/.")] = None,
    config: Annotated[
        Path | None, Option(help="A TOML file that holds these options.", is_eager=True, callback=read_config)
    ] = None,
    fail_under: FailUnder = None,
    split: Split = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    label_map: Annotated[str, Option(help="The data's labels to the model's classes, as in bad=0,good=1.")] = "",
    scores: Annotated[str | None, Option(help="What the model returns: probabilities or logits.")] = None,
    query_budget: Annotated[int | None, Option(min=1, help="The most queries that an attack has an example.")] = None,
    precision: Precision = None,
    similarity: Annotated[str, Option(help="minilm, none, use, or a Universal Sentence Encoder's place.")] = "minilm",
    candidates: Annotated[int, Option(min=1, help="Copies that the disp-* attacks draw of a text.")] = 50,
    perturbations: Annotated[int, Option(min=1, help="Words that the disp-* attacks change in a copy.")] = 1,
    autoencoder: Annotated[str | None, Option(help="A trained autoencoder for the latent-* attacks.")] = None,
    epsilon: Annotated[float | None, Option(help="A fixed epsilon for the latent-* attacks.")] = None,
    surrogate: Annotated[str | None, Option(help="A classifier that lends the latent-* attacks its gradient.")] = None,
    ray: Annotated[str | None, Option(help="Spread the run over Ray: local, or a cluster's address.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Ray workers, each with a copy of the model.")] = None,
) -> None:
    """Attack a classifier with and without defences, print its accuracy, and write a report."""
    from textattack_disp.bench.cluster import Cluster
    from textattack_disp.bench.run import run_bench
    from textattack_disp.bench.settings import Settings

    settings = Settings(
        *(model, data, _names(attacks), _names(defenses), _names(threat), limit, seed, candidates, perturbations),
        query_budget=query_budget,
        split=split,
        text_columns=text_column or [],
        label_column=label_column,
        label_map=_pairs(label_map),
        scores=scores,
        similarity=similarity,
        precision=precision,
        autoencoder=autoencoder,
        epsilon=epsilon,
        surrogate=surrogate,
    )
    if workers and not ray:
        raise InputError("--workers needs --ray local, or --ray ADDRESS")
    out = out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    try:
        with showing_progress() as progress:
            summary = run_bench(settings, out, progress, Cluster(ray, workers) if ray else None)
    except (KeyboardInterrupt, OSError):
        if (out / "trials.jsonl").exists():
            console(stderr=True).print(printable(f"Stopped. To resume, run the same command with --out {out}"))
        raise
    print_summary(summary)
    console().print(printable(f"Trials and summary: {out}") + "\n" + printable(f"Report: {out / 'report.html'}"))
    apply_gate(summary, fail_under)


def demo(out: Annotated[Path | None, Option(help="The run folder. Default: a new one in runs/.")] = None) -> None:
    """Attack DistilBERT on a few bundled sentences, with and without defences."""
    console(stderr=True).print("The sentences are model-written and model-labelled, and too few to rank defences.")
    bench(_DEMO_MODEL, str(DEMO_FILE), defenses="none,disp,disp+sc,channel", out=out)


def _names(listed: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in listed.split(",") if name.strip()))


def _pairs(listed: str) -> dict[str, str]:
    pairs = [tuple(part.strip() for part in pair.rpartition("=")[::2]) for pair in _names(listed)]
    if not all(map(all, pairs)) or len({label.casefold() for label, _ in pairs}) < len(pairs):
        raise InputError(f"--label-map takes each label once, with its class, as in bad=0,good=1; not {listed!r}")
    return {label: target for label, target in pairs}  # noqa: C416
