"""textattack-disp bench, and the demo that runs it on bundled sentences."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from textattack_disp.cli.tables import print_summary
from textattack_disp.cli.terminal import console, printable, showing_progress
from textattack_disp.data.examples import DEMO_FILE
from textattack_disp.hook import RECIPES

_FIVE_ATTACKS = ",".join(RECIPES)
_DEMO_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def bench(
    model: Annotated[str, Option(help="A Hugging Face classifier: a hub name or a folder.")],
    data: Annotated[Path, Option(help="JSON Lines with 'text' and 'label'; gzip too.")],
    attacks: Annotated[str, Option(help="Our recipes, TextAttack's, or file.py:name; by commas.")] = _FIVE_ATTACKS,
    defenses: Annotated[str, Option(help="none, sc, disp, disp+sc, channel, or folders; by commas.")] = "none,channel",
    threat: Annotated[str, Option(help="transfer, adaptive, or both by a comma.")] = "transfer",
    limit: Annotated[int | None, Option(min=1, help="Use a seeded random sample of this many rows.")] = None,
    seed: Annotated[int, Option(help="Decides the sample and the attacks' draws.")] = 0,
    candidates: Annotated[int, Option(min=1, help="Copies that the disp-* attacks draw of a text.")] = 50,
    perturbations: Annotated[int, Option(min=1, help="Words that the disp-* attacks change in a copy.")] = 1,
    out: Annotated[
        Path | None, Option(help="The run folder; a run there resumes. Default: a new one in runs/.")
    ] = None,
) -> None:
    """Attack a classifier with and without defences, and print its accuracy."""
    from textattack_disp.bench.run import run_bench
    from textattack_disp.bench.settings import Settings

    settings = Settings(
        model, data, _names(attacks), _names(defenses), _names(threat), limit, seed, candidates, perturbations
    )
    out = out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    with showing_progress() as progress:
        summary = run_bench(settings, out, progress)
    print_summary(summary)
    console().print(f"Trials and summary: {printable(str(out))}")


def demo(out: Annotated[Path | None, Option(help="The run folder. Default: a new one in runs/.")] = None) -> None:
    """Attack DistilBERT on a few bundled sentences, with and without defences."""
    console(stderr=True).print("The sentences are model-written and model-labelled, and too few to rank defences.")
    bench(_DEMO_MODEL, DEMO_FILE, defenses="none,disp,disp+sc,channel", out=out)


def _names(listed: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in listed.split(",") if name.strip()))
