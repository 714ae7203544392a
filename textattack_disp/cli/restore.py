"""textattack-disp restore"""

import gc
import json
import sys
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from textattack_disp.cli.options import TextColumn
from textattack_disp.cli.terminal import console
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import read_texts
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Restoration, invert
from textattack_disp.text.printable import printable

_TEXTS_PER_BATCH = 64


def restore(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", show_default=False)] = None,
    input_file: Annotated[
        Path | None, Option("--input", help="CSV, TSV, JSON Lines, Parquet, or plain text with one text a line.")
    ] = None,
    defense: Annotated[str, Option(help="none, sc, disp, disp+sc, channel, a folder or file.py:name.")] = "channel",
    threshold: Annotated[float | None, Option(help="Edit only words scored above this, from 0 to 1.")] = None,
    protect: Annotated[list[str] | None, Option(help="Words never to edit; repeat, or separate by commas.")] = None,
    precision: Annotated[str | None, Option(help="fp32, bf16 or int8. Default: int8 on an x86 CPU.")] = None,
    text_column: TextColumn = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a text.")] = False,
) -> None:
    """Restore texts and show what was changed."""
    if not texts and not input_file:
        raise InputError("nothing to restore: give texts, or --input FILE")
    pending = chain(texts or [], read_texts(input_file, Columns(tuple(text_column or ()))) if input_file else [])
    # Read ahead, so that a missing file is reported before the models load.
    batch = list(islice(pending, _TEXTS_PER_BATCH))

    if defense in ("channel", "disp", "disp+sc"):
        _start_quickly()
    from textattack_disp.defenses.loading import load_defense

    loaded = load_defense(defense, threshold=threshold, protect=protect or [], precision=precision)
    while batch:
        for text, restoration in zip(batch, loaded.restore(batch), strict=True):
            if as_json:
                sys.stdout.write(json.dumps({"input": text, **asdict(restoration)}) + "\n")
            else:
                _show(restoration)
        batch = list(islice(pending, _TEXTS_PER_BATCH))


def _start_quickly() -> None:
    """Loading makes millions of lasting objects, and transformers imports any optional library that it can find."""
    gc.set_threshold(100_000)
    unused = [name for name in ("sklearn", "scipy", "tensorflow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    try:
        import transformers  # noqa: F401
    finally:
        for name in unused:
            del sys.modules[name]


def _show(restoration: Restoration) -> None:
    line, position = Text(), 0
    for span in invert(restoration.edits):
        line.append(printable(restoration.text[position : span.start]))
        line.append(printable(span.before), style="bold green")
        position = span.end
    out = console()
    out.print(line.append(printable(restoration.text[position:])))
    for edit in restoration.edits:
        out.print(printable(f"  {edit.start}-{edit.end}: {edit.before} -> {edit.after} ({edit.score:.2f})"))
    if not restoration.edits:
        out.print("  no edits", style="dim")
