"""textattack-disp train"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from textattack_disp.cli.options import DATA_HELP, LabelColumn, Split, TextColumn
from textattack_disp.cli.terminal import console, showing_progress
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import Example, read_data, read_texts
from textattack_disp.errors import InputError
from textattack_disp.install import IS_LITE
from textattack_disp.text.printable import printable

train = Typer(
    help="Train a defence, an autoencoder or a victim. The same command resumes a stopped run.", no_args_is_help=True
)

_USE_DEFENSE = "Use it with --defense {0}, or load_defense({0!r})."


def _checked_epochs(epochs: float) -> float:
    if not 0 < epochs < float("inf"):
        raise InputError(f"the number of epochs must be above 0, not {epochs}")
    return epochs


Data = Annotated[list[Path], Option(help="A file of texts, as for restore --input. May be repeated.")]
Out = Annotated[Path, Option(help="The folder for the result and its checkpoints.")]
Weights = Annotated[list[float] | None, Option(help="How often each --data is drawn from, in the same order.")]
Steps = Annotated[int, Option(min=1, help="Batches of about 768 tokens.")]
LabelledData = Annotated[str, Option(help=DATA_HELP)]
Epochs = Annotated[float, Option(help="Passes over the data.", callback=_checked_epochs)]
Seed = Annotated[int, Option(help="Decides the draws and the first weights.")]
Encoding = Annotated[str | None, Option(help="The files' encoding, if it is not UTF-8.")]


def _in_full_install(command: Callable[..., None]) -> Callable[..., None]:
    return command if IS_LITE else train.command()(command)


@train.command()
def mend(
    data: Data,
    out: Annotated[Path, Option(help="The folder for the result.")],
    language: Annotated[str, Option(help="en, es, fr, de or pt.")] = "en",
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Teach mend your names and jargon, from your own text or a list of words."""
    from textattack_disp.defenses.mend.defense import Mend
    from textattack_disp.defenses.mend.teaching import learn_words, save_words

    columns = Columns(tuple(text_column or ()), encoding=encoding)
    words = learn_words((text for path in data for text in read_texts(path, columns)), Mend(language).language)
    save_words(out, language, words)
    console().print(printable(f"Learnt {len(words):,} words. {_USE_DEFENSE.format(str(out))}"))


@train.command()
def guard(
    model: Annotated[str, Option(help="The filter: a hub name, a folder or file.py:name.")],
    data: LabelledData,
    only_class: Annotated[str, Option(help="The class to block.")],
    out: Annotated[Path, Option(help="The folder for the result. It will hold words from the data.")],
    false_positives: Annotated[float, Option(help="The share of harmless texts that the guard may add.")] = 0.01,
    head: Annotated[str | None, Option(help="For a multi-label model, the label to judge.")] = None,
    cutoff: Annotated[float | None, Option(help="The score above which a text is class 1.")] = None,
    scores: Annotated[str | None, Option(help="What it returns: probabilities, logits, classes or values.")] = None,
    max_queries: Annotated[int | None, Option(help="The most texts to ask the model about.")] = None,
    label_map: Annotated[str | None, Option(help="The model's class for each label, as in ham=0,spam=1.")] = None,
    seed: Seed = 0,
    split: Split = None,
    text_column: Annotated[str | None, Option(help="The column that holds the text.")] = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Fit a guard that stands beside your filter, and whose evidence no padding can lower."""
    from textattack_disp.defenses.guard.defense import check_folder
    from textattack_disp.defenses.guard.fitting import fit_guard

    check_folder(out)
    fitted = fit_guard(
        model,
        data,
        only_class=only_class,
        false_positives=false_positives,
        head=head,
        cutoff=cutoff,
        scores=scores,
        max_queries=max_queries,
        text_column=text_column,
        label_column=label_column,
        label_map=label_map,
        encoding=encoding,
        split=split,
        seed=seed,
    )
    fitted.save(out)
    console().print(printable(str(fitted.fitted)))
    console().print(printable(f"Saved. Use it with --defenses {out}, or load_defense({str(out)!r}).wrap(model)."))


@_in_full_install
def disp(
    data: Data,
    out: Out,
    weight: Weights = None,
    encoder: Annotated[str | None, Option(help="A BERT-like hub model or folder. Default: DistilBERT.")] = None,
    vectors: Annotated[Path | None, Option(help="Word vectors in word2vec or fastText text format.")] = None,
    steps: Steps = 2000,
    all_weights: Annotated[
        bool, Option("--all-weights", help="Train both encoders whole, as the paper does, and not through adapters.")
    ] = False,
    seed: Seed = 0,
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Train DISP's discriminator and embedding estimator."""
    from textattack_disp.models.hub import DISTILBERT, Source
    from textattack_disp.training.corpus import read_corpora

    corpora = read_corpora(data, weight or [], Columns(tuple(text_column or ()), encoding=encoding))

    from textattack_disp.papers.disp.training import train_disp

    source = Source(encoder) if encoder else DISTILBERT
    with showing_progress() as progress:
        figures = train_disp(
            corpora,
            out,
            encoder=source,
            vectors_file=vectors,
            steps=steps,
            seed=seed,
            all_weights=all_weights,
            progress=progress,
        )
    _report(figures, _USE_DEFENSE.format(str(out)))


@_in_full_install
def channel(
    data: Data,
    out: Out,
    weight: Weights = None,
    start: Annotated[Path | None, Option(help="A trained channel folder to adapt. Default: the shipped one.")] = None,
    encoder: Annotated[str | None, Option(help="Train from scratch on this masked LM, a hub name or folder.")] = None,
    vectors: Annotated[Path | None, Option(help="More word vectors to draw substitutes from, as text.")] = None,
    steps: Steps = 500,
    seed: Seed = 0,
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Adapt channel to your own text, or train it from scratch."""
    from textattack_disp.models.hub import Source
    from textattack_disp.papers.artifact import SHIPPED, Artifact
    from textattack_disp.training.corpus import read_corpora

    if start and encoder:
        raise InputError("give --start or --encoder, not both")
    corpora = read_corpora(data, weight or [], Columns(tuple(text_column or ()), encoding=encoding))

    from textattack_disp.papers.channel.training import train_channel

    origin = Source(encoder) if encoder else Artifact.open(start or SHIPPED / "channel")
    with showing_progress() as progress:
        figures = train_channel(
            corpora, out, start=origin, vectors_file=vectors, steps=steps, seed=seed, progress=progress
        )
    _report(figures, _USE_DEFENSE.format(str(out)))


@_in_full_install
def autoencoder(
    data: LabelledData,
    out: Out,
    encoder: Annotated[str | None, Option(help="A BERT-like hub model or folder. Default: a two-layer BERT.")] = None,
    width: Annotated[int, Option(min=1, help="The width of z and of the decoder. The paper has 512.")] = 256,
    vocabulary: Annotated[int, Option(min=1, help="The decoder writes this many of the commonest tokens.")] = 6000,
    max_tokens: Annotated[int, Option(min=4, max=512, help="Longer texts are cut.")] = 32,
    class_weight: Annotated[float, Option(min=0, help="The weight of the latent classifier's loss.")] = 1.0,
    epochs: Epochs = 3,
    seed: Seed = 0,
    split: Split = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Train the sentence autoencoder for latent-fgsm and latent-pgd."""
    from textattack_disp.models.hub import TINY_BERT, Source

    examples = _examples(data, Columns(tuple(text_column or ()), label_column, encoding), split)

    from textattack_disp.papers.latent.training import Shape, train_autoencoder

    source, shape = Source(encoder) if encoder else TINY_BERT, Shape(width, vocabulary, max_tokens)
    with showing_progress() as progress:
        figures = train_autoencoder(
            examples, out, source, shape, class_weight=class_weight, epochs=epochs, seed=seed, progress=progress
        )
    _report(figures, f"Use it with bench --autoencoder {out}.")


@_in_full_install
def victim(
    data: LabelledData,
    out: Out,
    encoder: Annotated[str | None, Option(help="Fine-tune this hub model or folder. Default: train an LSTM.")] = None,
    method: Annotated[str, Option(help="With --encoder: plain, ada or at.")] = "plain",
    learning_rate: Annotated[float | None, Option(help="With --encoder. Default: 3e-5 for BERT-base.")] = None,
    max_tokens: Annotated[int, Option(min=4, help="Longer texts are cut.")] = 256,
    epochs: Epochs = 3,
    seed: Seed = 0,
    split: Split = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Train a classifier to attack: a hub encoder, or the latent attack paper's LSTM."""
    from textattack_disp.models.hub import DISTILBERT, Source

    if not encoder and (method != "plain" or learning_rate is not None):
        raise InputError("--method and --learning-rate need --encoder")
    examples = _examples(data, Columns(tuple(text_column or ()), label_column, encoding), split)

    from textattack_disp.papers.fine_tuning import Tuning, fine_tune
    from textattack_disp.papers.lstm_victim import train_lstm

    with showing_progress() as progress:
        if encoder:
            tuning = Tuning(method, epochs, max_tokens, learning_rate)
            figures = fine_tune(examples, out, Source(encoder), tuning, seed, progress)
        else:
            figures = train_lstm(
                examples, out, DISTILBERT, max_tokens=max_tokens, epochs=epochs, seed=seed, progress=progress
            )
    _report(figures, f"Use it with bench --model {out}.")


def _examples(source: str, columns: Columns, split: str | None) -> list[Example]:
    data = read_data(source, columns, split)
    console(stderr=True).print(data.describe())
    return data.examples


def _report(figures: Mapping[str, Any], usage: str) -> None:
    lines = ["Measured on held-out text:"]
    lines += [f"  {name.replace('_', ' ')}: {value}" for name, value in figures.items()]
    for line in (*lines, f"Saved. {usage}"):
        console().print(printable(line))
