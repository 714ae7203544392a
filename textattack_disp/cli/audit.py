"""textattack-disp audit, and the demo that runs it on bundled sentences."""

from inspect import signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from textattack_disp.cli.bench import bench, run_and_show
from textattack_disp.cli.terminal import console
from textattack_disp.data.examples import DEMO_FILE
from textattack_disp.hook import hush_textattack_import
from textattack_disp.report.next_step import AUDIT

_DEMO_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def audit(**options: Any) -> None:
    """Say how easily a classifier is fooled, and whether a defence helps. Needs only --model and --data."""
    hush_textattack_import()
    run_and_show(options, with_tables=False)


# bench's options, with the preset as their defaults.
_OPTIONS = [each.replace(default=AUDIT.get(name, each.default)) for name, each in signature(bench).parameters.items()]
audit.__signature__ = signature(bench).replace(parameters=_OPTIONS)  # type: ignore[attr-defined]
audit.__annotations__ = bench.__annotations__


def demo(out: Annotated[Path | None, Option(help="The run folder. Default: a new one in runs/.")] = None) -> None:
    """Audit DistilBERT on a few bundled sentences."""
    console(stderr=True).print("The demo takes about a minute. Its sentences are model-written and model-labelled.")
    audit(model=_DEMO_MODEL, data=DEMO_FILE, out=out, **AUDIT)
