"""Which reader a source needs."""

from collections.abc import Iterator
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import Any

import regex

from textattack_disp.data import sheets
from textattack_disp.data.arrow import read_hub_set, read_parquet
from textattack_disp.data.columns import Columns
from textattack_disp.data.delimited import is_table, read_delimited
from textattack_disp.data.files import format_suffix, read_records, read_text
from textattack_disp.data.grid import Rows
from textattack_disp.data.json_documents import flat_task, read_json
from textattack_disp.data.label_cells import is_null
from textattack_disp.data.labelled_lines import label_pattern, read_labelled_lines, read_plain_lines
from textattack_disp.data.objects import read_object
from textattack_disp.errors import InputError
from textattack_disp.text.limits import check_length

_START = 10_000
_DELIMITED = (".csv", ".tsv", ".tab")
_JSON_LINES = (".jsonl", ".ndjson")
_WITH_COLUMNS = (".json", ".parquet", *_JSON_LINES, *_DELIMITED, *sheets.SUFFIXES)
_JSON = regex.compile(r'\s*+(?:[\[{]\s*+)++"')
_OBJECT_LINES = regex.compile(r"\s*+\{[^\r\n]*\}[ \t]*+[\r\n]\s*+\{")


def source_name(source: Any) -> str:
    return str(source) if isinstance(source, str | PathLike) else f"the {type(source).__name__}"


def is_plain_lines(source: Any, columns: Columns) -> bool:
    """Whether `source` is a file with one text a line and nothing else. Neither its name nor its start says more."""
    path = Path(source if isinstance(source, str | PathLike) else ".")
    if columns.texts or columns.label or format_suffix(path) in _WITH_COLUMNS or path.is_dir() or not path.exists():
        return False
    if not (start := read_text(path, columns.encoding, _START) if path.is_file() else ""):
        return True
    return not (_JSON.match(start) or label_pattern(path, columns.encoding, start) or is_table(path, columns))


def read_unlabelled(source: Any, columns: Columns, split: str | None, *, locate: bool = False) -> Rows:
    if split is None and is_plain_lines(source, columns):
        return Rows(read_plain_lines(Path(source), columns.encoding), columns)
    return read_source(source, columns, split, locate=locate)


def read_source(source: Any, columns: Columns, split: str | None, *, locate: bool = False) -> Rows:
    """With `locate`, every text of a text file is `Located`."""
    if not isinstance(source, str | PathLike):
        return Rows(read_object(source, source_name(source), split), columns)
    path = Path(source)
    suffix = format_suffix(path)
    if not path.exists() or path.is_dir():
        if split is None:
            raise InputError(f"{path}: no such file" + ("" if suffix else "; for a hub data set, add --split"))
        return Rows(read_hub_set(str(source), split), columns)
    if suffix in sheets.SUFFIXES:
        return sheets.read_workbook(path, columns, split)
    # A pipe can be read only once, so its start cannot be looked at.
    may_peek = path.is_file() and suffix not in (".parquet", *_DELIMITED)
    start = read_text(path, columns.encoding, _START) if may_peek else ""
    # JSON Lines are often named .json, and an array .jsonl.
    is_lines = _OBJECT_LINES.match(start) or (suffix in _JSON_LINES and not start.lstrip().startswith("["))
    if not is_lines and (suffix in (".json", *_JSON_LINES) or _JSON.match(start)):
        return Rows(read_json(path, columns.encoding, split, locate=locate), columns)
    if split is not None:
        raise InputError(f"{path} is a file, which has no splits")
    if suffix == ".parquet":
        return Rows(read_parquet(path), columns)
    if is_lines or not (path.is_file() or suffix in _DELIMITED):
        return Rows(starmap(flat_task, read_records(path, columns.encoding, locate=locate)), columns)
    if pattern := label_pattern(path, columns.encoding, start):
        return Rows(read_labelled_lines(path, columns.encoding, pattern), columns)
    return read_delimited(path, columns)


def with_texts(found: Rows) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each record's place, its fields, and its checked texts by column. A text that is missing is None."""
    names: tuple[str, ...] = ()
    for place, record in found.records:
        try:
            names = found.columns.find_texts(record)
        except InputError as error:
            # Some programs write no field for a null.
            if not names or found.columns.could_be_text(record):
                raise InputError(f"{place}: {error}") from error
        cells = {name: record.get(name) for name in names}
        yield place, record, {k: None if is_null(v) else checked_text(v, f"{place}: {k!r}") for k, v in cells.items()}


def checked_text(cell: Any, place: str) -> str:
    if not isinstance(cell, str):
        raise InputError(f"{place} is not a string")
    check_length(cell, place)
    return cell
