"""textattack-disp restore"""

import gc
import io
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.text import Text
from typer import Argument, Option

from textattack_disp.cli.options import TextColumn
from textattack_disp.cli.terminal import console
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import read_inputs
from textattack_disp.data.rewriting import rewrite
from textattack_disp.errors import InputError
from textattack_disp.registry.defenses import DEFAULT_DEFENSE, RESTORING
from textattack_disp.text.edits import Restoration, invert
from textattack_disp.text.printable import printable

if TYPE_CHECKING:
    from textattack_disp.defenses.rewriter import Rewriter

_TEXTS_PER_BATCH = 64
_ROWS_PER_TASK = 500
_CHARACTERS_PER_BATCH = 1_000_000
_FILE_HELP = "CSV, TSV, JSON Lines, Parquet, or plain text with one text a line. Default: standard input."


def restore(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", show_default=False)] = None,
    input_file: Annotated[Path | None, Option("--input", help=_FILE_HELP)] = None,
    out: Annotated[Path | None, Option(help="Write --input again here, with its texts restored.")] = None,
    defense: Annotated[str, Option(help=f"{', '.join(RESTORING)}, a folder or file.py:name.")] = DEFAULT_DEFENSE,
    threshold: Annotated[float | None, Option(help="Edit only words scored above this, from 0 to 1.")] = None,
    protect: Annotated[list[str] | None, Option(help="Words never to edit; repeat, or separate by commas.")] = None,
    language: Annotated[str | None, Option(help="For mend: en (the default), es, fr, de or pt.")] = None,
    vocabulary: Annotated[Path | None, Option(help="For mend: a file of your own text to learn words from.")] = None,
    precision: Annotated[str | None, Option(help="fp32, bf16 or int8. Default: int8 on an x86 CPU.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Processes for --out. Default: one for each core.")] = None,
    text_column: TextColumn = None,
    split: Annotated[str | None, Option(help="The list in a JSON file, or the sheet of a workbook.")] = None,
    encoding: Annotated[str | None, Option(help="The input's encoding, if it is not UTF-8.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a text.")] = False,
) -> None:
    """Restore texts and show what was changed, or write a file again with its texts restored."""
    # Loading makes millions of lasting objects.
    gc.set_threshold(100_000)
    columns = Columns(tuple(text_column or ()), encoding=encoding)
    options = {name: value for name, value in {"language": language, "vocabulary": vocabulary}.items() if value}
    words = [word for entry in protect or [] for word in entry.split(",")]
    load = partial(_load, defense, threshold=threshold, protect=words, precision=precision, **options)
    if out:
        if texts or as_json or not input_file or str(input_file) == "-":
            raise InputError("--out writes a file again: give it --input FILE, and no texts or --json")
        counts: Counter[str] = Counter()
        rewrite(input_file, out, partial(_restored, load, defense, workers, counts), columns, split)
        changed = f"{counts['changed']:,} of {counts['texts']:,} texts changed."
        rejected = f" The defence rejects {counts['rejected']:,}; --json shows which." if counts["rejected"] else ""
        console(stderr=True).print(printable(f"Wrote {out}: {changed}{rejected}"))
        return

    is_piped = str(input_file) == "-" or not (texts or input_file)
    if is_piped and not input_file and (not sys.stdin or sys.stdin.isatty()):
        raise InputError("nothing to restore: give texts, or --input FILE, or pipe them in")
    rows = read_inputs(input_file, columns, split) if input_file else ()
    read = _piped_lines(encoding) if is_piped else chain.from_iterable(rows)
    # Whoever feeds a pipe may be waiting for each answer.
    batches = _batches(chain(texts or [], read), 1 if is_piped else _TEXTS_PER_BATCH)
    # Read ahead, so that a missing file is reported before the models load.
    first = list(islice(batches, 1))
    if is_piped and not first and not input_file:
        raise InputError("nothing to restore: give texts, or --input FILE, or pipe them in")
    loaded = load()
    for batch in chain(first, batches):
        for text, restoration in zip(batch, loaded.restore(batch), strict=True):
            if as_json:
                sys.stdout.write(json.dumps({"input": text, **asdict(restoration)}) + "\n")
            else:
                _show(restoration)
        sys.stdout.flush()


def _load(name: str, **options: Any) -> "Rewriter":
    from textattack_disp.defenses.loading import load_defense
    from textattack_disp.defenses.rewriter import as_rewriter

    return as_rewriter(load_defense(name, **options))


def _restored(
    load: Callable[[], "Rewriter"], name: str, workers: int | None, counts: Counter[str], texts: Iterator[str]
) -> Iterator[str]:
    from textattack_disp.defenses.mend.defense import Mend
    from textattack_disp.defenses.parallel import restore_batches
    from textattack_disp.defenses.rewriter import as_rewriter

    is_mend = isinstance(loaded := load(), Mend)
    # A defence with an encoder uses every core as it is, and somebody's own may not bear copying.
    workers = workers or (_cores() if is_mend or name == "sc" else 1)
    copy = partial(as_rewriter, loaded) if is_mend else load
    for batch in restore_batches(loaded, copy, _batches(texts, _ROWS_PER_TASK), workers):
        changed, rejected = sum(bool(each.edits) for each in batch), sum(each.rejected for each in batch)
        counts.update(texts=len(batch), changed=changed, rejected=rejected)
        yield from (each.text for each in batch)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _piped_lines(encoding: str | None) -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding=encoding or "utf-8-sig"):
            yield line.removesuffix("\n")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"standard input cannot be read ({error}); name its encoding with --encoding") from error


def _batches(items: Iterable[str], count: int) -> Iterator[list[str]]:
    """The items before a bad one still come out, and then its error."""
    batch: list[str] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += len(item)
            if len(batch) == count or size > _CHARACTERS_PER_BATCH:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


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
    if restoration.rejected:
        out.print("  rejected", style="bold")
    elif not restoration.edits:
        out.print("  no edits", style="dim")
