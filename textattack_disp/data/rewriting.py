"""Writing a file again with other texts, and everything else as it was."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from textattack_disp.data import sheets
from textattack_disp.data.arrow import parquet_batches
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import at_place, checked_texts
from textattack_disp.data.files import format_suffix, opener
from textattack_disp.data.sources import read_unlabelled
from textattack_disp.data.spans import Span
from textattack_disp.errors import InputError
from textattack_disp.files import replacing

_BLOCK = 1 << 20


class Part(NamedTuple):
    """Some of a file: its texts, and what writes that part with others in their place."""

    texts: list[str]
    write: Callable[[list[str]], object]


@contextmanager
def rewriting(path: Path, out: Path, columns: Columns, split: str | None = None) -> Iterator[Iterator[Part]]:
    """The parts of `path`, each to be written in turn. `out` appears only if the block finishes, and may be `path`."""
    suffix = format_suffix(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file" + ("; save a pipe as a file first" if path.is_fifo() else ""))
    if suffix in sheets.SUFFIXES:
        raise InputError(f"{path}: a workbook cannot be written again; save the sheet as CSV")
    if out.suffix and format_suffix(out) != suffix:
        raise InputError(f"{out} will have the format of {path.name}, so its name must end in {suffix or 'no suffix'}")
    found = read_unlabelled(path, columns, split, locate=True)
    with replacing(out) as scratch, opener(out)(scratch, "wb") as raw:
        if suffix == ".parquet":
            from pyarrow import parquet

            with parquet.ParquetWriter(raw, next(batches := parquet_batches(path)).schema) as writer:
                yield (_batch(str(path), batch, columns, writer) for batch in batches)
            return
        spans: Iterable[Span] = chain.from_iterable(_spans(*record, found.columns) for record in found.records)
        if isinstance(found.records, list):
            # A JSON document is in memory anyway, and may hold its texts column by column.
            spans = sorted(spans, key=lambda span: span.start)
        encoding = columns.encoding or "utf-8"
        with (
            opener(path)(path, "rt", encoding=encoding, newline="") as source,
            io.TextIOWrapper(raw, encoding, "backslashreplace", newline="") as target,
        ):
            yield _spliced(spans, source, target)
            target.writelines(iter(partial(source.read, _BLOCK), ""))


def _has_text(cell: Any) -> bool:
    return not isinstance(cell, int | float | None)


def _spans(place: str, record: dict[str, Any], columns: Columns) -> list[Span]:
    with at_place(place):
        checked_texts(texts := {name: record[name] for name in columns.find_texts(record) if _has_text(record[name])})
    return sorted((span for text in texts.values() for span in text.spans), key=lambda span: span.start)


def _spliced(spans: Iterable[Span], source: IO[str], target: IO[str]) -> Iterator[Part]:
    position = 0

    def write(span: Span, texts: list[str]) -> None:
        nonlocal position
        if texts != [span.text]:
            target.writelines(source.read(min(_BLOCK, span.start - at)) for at in range(position, span.start, _BLOCK))
            target.write(span.spell(texts[0], source.read(span.end - span.start)))
            position = span.end

    return (Part([span.text], partial(write, span)) for span in spans)


def _batch(place: str, batch: Any, columns: Columns, writer: Any) -> Part:
    import pyarrow as arrow

    def write(texts: list[str]) -> None:
        supply, arrays = iter(texts), dict(enumerate(batch.columns))
        for name, cells in old.items():
            at = batch.schema.get_field_index(name)
            arrays[at] = arrow.array([next(supply) if _has_text(cell) else cell for cell in cells], arrays[at].type)
        writer.write_batch(arrow.record_batch(list(arrays.values()), schema=batch.schema))

    with at_place(place):
        old = {name: batch.column(name).to_pylist() for name in columns.find_texts(batch.schema.names)}
        return Part([checked_texts({name: cell})[0] for name in old for cell in old[name] if _has_text(cell)], write)
