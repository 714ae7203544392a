"""Writing a file again with other texts, and everything else as it was."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, tee
from pathlib import Path
from typing import IO

from textattack_disp.data import sheets
from textattack_disp.data.arrow import parquet_batches
from textattack_disp.data.columns import Columns
from textattack_disp.data.files import format_suffix, opener
from textattack_disp.data.grid import Rows
from textattack_disp.data.sources import checked_text, read_unlabelled, with_texts
from textattack_disp.data.spans import Span
from textattack_disp.errors import InputError
from textattack_disp.files import replacing

_BLOCK = 1 << 20

# Gives a text for each text, in order. It may read ahead.
Change = Callable[[Iterator[str]], Iterator[str]]


def rewrite(path: Path, out: Path, change: Change, columns: Columns, split: str | None = None) -> None:
    """`out` appears only once it is complete, and may be `path`."""
    if not path.is_file():
        raise InputError(f"{path}: no such file" + ("; save a pipe as a file first" if path.is_fifo() else ""))
    if (suffix := format_suffix(path)) in sheets.SUFFIXES:
        raise InputError(f"{path}: a workbook cannot be written again; save the sheet as CSV")
    if out.suffix and format_suffix(out) != suffix:
        raise InputError(f"{out} will have the format of {path.name}, so its name must end in {suffix or 'no suffix'}")
    found, encoding = read_unlabelled(path, columns, split, locate=True), columns.encoding or "utf-8"
    with replacing(out) as scratch, opener(out)(scratch, "wb") as raw:
        if suffix == ".parquet":
            return _rewrite_parquet(path, raw, change, columns)
        spans, ahead = tee(_spans(found))
        with (
            opener(path)(path, "rt", encoding=encoding, newline="") as source,
            io.TextIOWrapper(raw, encoding, "backslashreplace", newline="") as target,
        ):
            done = 0
            for text, span in zip(change(span.text for span in ahead), spans, strict=True):
                if text != span.text:
                    target.writelines(source.read(min(_BLOCK, left)) for left in range(span.start - done, 0, -_BLOCK))
                    target.write(span.spell(text, source.read(span.end - span.start)))
                    done = span.end
            target.writelines(iter(partial(source.read, _BLOCK), ""))


def _spans(found: Rows) -> Iterator[Span]:
    rows = ([span for text in texts.values() if text for span in text.spans] for *_, texts in with_texts(found))
    # A JSON document is in memory anyway, and may hold its texts column by column.
    for spans in [list(chain(*rows))] if isinstance(found.records, list) else rows:
        yield from sorted(spans, key=lambda span: span.start)


def _rewrite_parquet(path: Path, raw: IO[bytes], change: Change, columns: Columns) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    schema = next(batches := parquet_batches(path)).schema
    names = list(columns.find_texts(schema.names))
    cells = (cell for batch in parquet_batches(path, names) for name in names for cell in batch[name].to_pylist())
    new = change(checked_text(cell, f"{path}: {names[-1]!r}") for cell in cells if cell)
    with parquet.ParquetWriter(raw, schema) as writer:
        for batch in batches:
            arrays = batch.columns
            for at in map(schema.get_field_index, names):
                arrays[at] = arrow.array([cell and next(new) for cell in batch[at].to_pylist()], batch[at].type)
            writer.write_batch(arrow.record_batch(arrays, schema=schema))
