"""textattack-disp train"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from textattack_disp.cli.terminal import console, printable, showing_progress
from textattack_disp.errors import InputError

train = Typer(help="Train a defence on unlabelled text. The same command resumes a stopped run.", no_args_is_help=True)

Data = Annotated[list[Path], Option(help="JSON Lines, or plain text with one text a line; gzip too. May be repeated.")]
Out = Annotated[Path, Option(help="The folder for the trained defence and its checkpoints.")]
Weights = Annotated[list[float] | None, Option(help="How often each --data is drawn from, in the same order.")]
Steps = Annotated[int, Option(min=1, help="Batches of about 768 tokens.")]
Seed = Annotated[int, Option(help="Decides the draws and the first weights.")]


@train.command()
def disp(
    data: Data,
    out: Out,
    weight: Weights = None,
    encoder: Annotated[str | None, Option(help="A BERT-like hub model or folder. Default: DistilBERT.")] = None,
    vectors: Annotated[Path | None, Option(help="Word vectors in word2vec or fastText text format.")] = None,
    steps: Steps = 2000,
    seed: Seed = 0,
) -> None:
    """Train DISP's discriminator and embedding estimator."""
    from textattack_disp.models.hub import DISTILBERT, Source
    from textattack_disp.training.corpus import read_corpora

    corpora = read_corpora(data, weight or [])

    from textattack_disp.training.disp import train_disp

    source = Source(encoder) if encoder else DISTILBERT
    with showing_progress() as progress:
        figures = train_disp(
            corpora, out, encoder=source, vectors_file=vectors, steps=steps, seed=seed, progress=progress
        )
    _report(out, figures)


@train.command()
def channel(
    data: Data,
    out: Out,
    weight: Weights = None,
    start: Annotated[Path | None, Option(help="A trained channel folder to adapt. Default: the shipped one.")] = None,
    encoder: Annotated[str | None, Option(help="Train from scratch on this masked LM, a hub name or folder.")] = None,
    vectors: Annotated[Path | None, Option(help="More word vectors to draw substitutes from, as text.")] = None,
    steps: Steps = 500,
    seed: Seed = 0,
) -> None:
    """Adapt channel to your own text, or train it from scratch."""
    from textattack_disp.defenses.artifact import SHIPPED, Artifact
    from textattack_disp.models.hub import Source
    from textattack_disp.training.corpus import read_corpora

    if start and encoder:
        raise InputError("give --start or --encoder, not both")
    corpora = read_corpora(data, weight or [])

    from textattack_disp.training.channel import train_channel

    origin = Source(encoder) if encoder else Artifact.open(start or SHIPPED / "channel")
    with showing_progress() as progress:
        figures = train_channel(
            corpora, out, start=origin, vectors_file=vectors, steps=steps, seed=seed, progress=progress
        )
    _report(out, figures)


def _report(out: Path, figures: Mapping[str, Any]) -> None:
    lines = ["Measured on the held-out tenth of the text:"]
    lines += [f"  {name.replace('_', ' ')}: {value}" for name, value in figures.items()]
    for line in (*lines, f"Saved. Use it with --defense {out}, or load_defense({str(out)!r})."):
        console().print(printable(line))
