"""textattack-disp bench"""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from textattack_disp.cli.options import DATA_HELP, LabelColumn, Precision, Split, TextColumn
from textattack_disp.cli.tables import FailUnder, apply_gate, print_summary, print_verdict
from textattack_disp.cli.terminal import console, showing_progress
from textattack_disp.errors import InputError
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.report.tables import sent_line
from textattack_disp.text.printable import printable
from textattack_disp.victims.limits import Limits

_FIVE_ATTACKS = ",".join(FIVE_ATTACKS)
_DEFENSES_HELP = (
    f"{', '.join(DEFENSES.own)}, folders, file.py:name or plugins; by commas. "
    "A hardened model's folder stands in the victim's place, and FOLDER+mend behind mend."
)


def _config_as_defaults(context: Context, path: Path | None) -> None:
    """So that flags win over the file."""
    if path is None:
        return
    from textattack_disp.run.config import read_config

    context.default_map = {}
    for name, value in read_config(path, [str(o.name) for o in context.command.params if o.name != "config"]).items():
        listed = [f"{label}={target}" for label, target in value.items()] if isinstance(value, dict) else value
        values = list(map(str, listed if isinstance(listed, list) else [listed]))
        context.default_map[name] = values if name == "text_column" else ",".join(values)


def bench(
    model: Annotated[str, Option(help="A Hugging Face classifier (a hub name or a folder), or file.py:name.")],
    data: Annotated[str, Option(help=DATA_HELP)],
    attacks: Annotated[
        str, Option(help="Our recipes, TextAttack's, or file.py:name; by commas. Options: 'latent-pgd(epsilon=0.1)'.")
    ] = _FIVE_ATTACKS,
    defenses: Annotated[str, Option(help=_DEFENSES_HELP)] = "none,channel",
    threat: Annotated[str, Option(help="transfer, adaptive, or both by a comma.")] = "transfer",
    limit: Annotated[int | None, Option(min=1, help="Use a seeded random sample of this many rows.")] = None,
    seed: Annotated[int, Option(help="Decides the sample and the attacks' draws.")] = 0,
    out: Annotated[Path | None, Option(help="The run folder; a run there resumes. Default: in runs/.")] = None,
    config: Annotated[
        Path | None, Option(help="A TOML file that holds these options.", is_eager=True, callback=_config_as_defaults)
    ] = None,
    fail_under: FailUnder = None,
    split: Split = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    label_map: Annotated[str, Option(help="The data's labels to the model's classes, as in bad=0,good=1.")] = "",
    encoding: Annotated[str | None, Option(help="The data file's encoding, if not UTF-8.")] = None,
    scores: Annotated[str | None, Option(help="The model's outputs: probabilities, logits, classes or values.")] = None,
    head: Annotated[str | None, Option(help="The label of a multi-label model that is tested.")] = None,
    cutoff: Annotated[float | None, Option(help="The score above which a text is class 1. Default: 0.5.")] = None,
    only_class: Annotated[str | None, Option(help="Attack this class alone; clean figures cover all rows.")] = None,
    half: Annotated[str | None, Option(help="Which text of a pair may change: first, second or both.")] = None,
    draws: Annotated[int, Option(min=1, help="How often a random model or defence judges each text.")] = 5,
    query_budget: Annotated[int | None, Option(min=1, help="The most queries that an attack has an example.")] = None,
    precision: Precision = None,
    similarity: Annotated[str, Option(help="minilm, none, use, or a Universal Sentence Encoder's place.")] = "minilm",
    candidates: Annotated[int, Option(min=1, help="Copies that the disp-* attacks draw of a text.")] = 50,
    perturbations: Annotated[int, Option(min=1, help="Words that the disp-* attacks change in a copy.")] = 1,
    autoencoder: Annotated[str | None, Option(help="A trained autoencoder for the latent-* attacks.")] = None,
    epsilon: Annotated[float | None, Option(help="A fixed epsilon for the latent-* attacks.")] = None,
    surrogate: Annotated[str | None, Option(help="A classifier that lends the latent-* attacks its gradient.")] = None,
    retries: Annotated[
        int, Option(min=0, help="How often a model function's failed call is tried again.")
    ] = Limits.retries,
    timeout: Annotated[float, Option(help="Seconds that a model function has for one call.")] = Limits.timeout,
    rate: Annotated[float | None, Option(help="The most texts a second that a model function is sent.")] = None,
    max_queries: Annotated[int | None, Option(min=1, help="Stop once this many texts were sent to it.")] = None,
    batch_size: Annotated[int | None, Option(min=1, help="The most texts in one call of a model function.")] = None,
    cache: Annotated[Path | None, Option(help="A file for its answers, so that no text is sent twice.")] = None,
    ray: Annotated[str | None, Option(help="Spread the run over Ray: local, or a cluster's address.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Ray workers, each with a copy of the model.")] = None,
) -> None:
    """Attack a classifier with the attacks and defences of your choice, print its accuracy, and write a report."""
    run_and_show(locals(), with_tables=True)


def run_and_show(options: dict[str, Any], *, with_tables: bool) -> None:
    from textattack_disp.run.api import benchmark

    # The file is in the options already, and the gate comes after the output.
    chosen = {name: value for name, value in options.items() if name not in ("config", "fail_under")}
    with showing_progress() as progress:
        run = benchmark(**chosen, progress=progress)
    if with_tables:
        print_verdict(run.verdict)
        print_summary(run.summary, with_warnings=False)
    elif sent := sent_line(run.summary):
        console().print(sent)
    console().print(
        printable(f"Trials and summary: {run.path}"), printable(f"Report: {run.path / 'report.html'}"), sep="\n"
    )
    if not with_tables:
        print_verdict(run.verdict)
    if run.summary["unanswered"]:
        raise InputError(f"{run.summary['unanswered']} of the trials got no answer; the same command tries them again")
    apply_gate(run.summary, options.get("fail_under"))
