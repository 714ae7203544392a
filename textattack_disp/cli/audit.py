"""textattack-disp audit, bench and demo"""

import gc
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from textattack_disp.cli.flags import given, with_flags
from textattack_disp.cli.tables import fail_gate, print_summary, print_verdict
from textattack_disp.cli.terminal import console, showing_progress
from textattack_disp.errors import InputError
from textattack_disp.hook import hush_textattack_import
from textattack_disp.options import Options
from textattack_disp.report.tables import sent_line
from textattack_disp.text.printable import printable

# `standard` is left out, since it needs models from the hub, and minutes where texts hold.
DEMO = {"only_class": "spam", "limit": 40, "attacks": "evader"}


@with_flags("model", "data", Options)
def audit(**flags: Any) -> None:
    """Say how easily a classifier is fooled, and whether a defence helps. Needs only --model and --data."""
    hush_textattack_import()
    _run_and_show(given(flags), with_tables=False)


@with_flags("model", "data", Options)
def bench(**flags: Any) -> None:
    """The same run as audit, with each attack's and each class's figures printed too."""
    _run_and_show(given(flags), with_tables=True)


def demo(out: Annotated[Path | None, Option(help="The run folder. Default: a new one in runs/.")] = None) -> None:
    """Audit a small spam filter, which falls to an evader and then holds behind a guard."""
    console(stderr=True).print("The demo takes under a minute. Its messages are model-written and model-labelled.")
    hush_textattack_import()
    from textattack_disp.demo import demo_filter

    model, rows = demo_filter()
    _run_and_show({"model": model, "data": rows, "out": out, **DEMO}, with_tables=False)


def _run_and_show(options: dict[str, Any], *, with_tables: bool) -> None:
    # Importing and loading make millions of lasting objects.
    gc.set_threshold(100_000)
    from textattack_disp.report.gate import GateError
    from textattack_disp.report.run import Ranking
    from textattack_disp.run.api import benchmark

    try:
        with showing_progress() as progress:
            result, reasons = benchmark(**options, progress=progress), []
    except GateError as error:
        result, reasons = error.run, error.reasons
    runs = result.runs if isinstance(result, Ranking) else {"": result}
    if with_tables:
        print_verdict(result.verdict)
    for name, run in runs.items():
        if with_tables:
            print_summary(run.figures)
        if sent := sent_line(run.figures):
            console().print(printable(f"{name}: {sent}" if name else sent))
    console().print(
        *map(printable, [f"Trials and summary: {result.path}", f"Report: {result.path / 'report.html'}"]), sep="\n"
    )
    if not with_tables:
        print_verdict(result.verdict)
    if unanswered := sum(run.figures.unanswered for run in runs.values()):
        raise InputError(f"{unanswered} of the trials got no answer; the same command tries them again")
    fail_gate(reasons)
