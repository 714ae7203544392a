"""Labelled examples and plain texts, from files and hub data sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from textattack_disp.data.arrow import read_hub_set, read_parquet
from textattack_disp.data.columns import Columns
from textattack_disp.data.delimited import read_delimited
from textattack_disp.data.files import Record, format_suffix, read_lines, read_records
from textattack_disp.errors import InputError
from textattack_disp.text.limits import check_length

DEMO_FILE = Path(__file__).parent.parent / "shipped" / "demo-model-labelled.jsonl"

_USUAL_COLUMNS = Columns()
_DELIMITED = (".csv", ".tsv", ".tab")
_SPREADSHEETS = (".xlsx", ".xls", ".ods")
_WITH_COLUMNS = (".jsonl", ".ndjson", ".json", ".parquet", *_DELIMITED, *_SPREADSHEETS)
_WHOLE_NUMBER = regex.compile(r"([+-]?[0-9]{1,9})(?:\.0{1,2})?")


@dataclass(frozen=True, slots=True)
class Example:
    index: int
    texts: tuple[str, ...]
    label: int | str
    label_name: str | None = None
    """The data set's own name for a numbered label."""


def read_examples(source: Path | str, columns: Columns = _USUAL_COLUMNS, split: str | None = None) -> list[Example]:
    """`source` is a file, or with a `split` a hub data set."""
    examples = []
    for index, (place, record) in enumerate(_records(source, columns, split)):
        try:
            texts, label = _texts(record, columns), record[columns.find_label(record)]
            examples.append(Example(index, texts, parse_label(label), getattr(label, "name", None)))
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
    if not examples:
        raise InputError(f"{source} holds no examples")
    if odd := next((example for example in examples if len(example.texts) != len(examples[0].texts)), None):
        raise InputError(f"{source} mixes single texts and pairs, first at example {odd.index}")
    return examples


def read_texts(path: Path, columns: Columns = _USUAL_COLUMNS) -> Iterator[str]:
    """Every text of a file with columns, or every line of a plain text file. Labels are not read."""
    if format_suffix(path) not in _WITH_COLUMNS:
        for number, line in read_lines(path):
            check_length(line, f"{path}, line {number}")
            yield line
        return
    for place, record in _records(path, columns, None):
        try:
            yield from _texts(record, columns)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error


def parse_label(label: Any) -> int | str:
    if isinstance(label, str) and label.strip():
        return int(number[1]) if (number := _WHOLE_NUMBER.fullmatch(label.strip())) else label.strip()
    if isinstance(label, int) or (isinstance(label, float) and label.is_integer()):
        return int(label)
    if label is None or isinstance(label, str):
        raise InputError("the label is empty")
    raise InputError(f"the label {str(label)[:40]} is neither a whole number nor a class name")


def _records(source: Path | str, columns: Columns, split: str | None) -> Iterator[Record]:
    path = Path(source)
    suffix = format_suffix(path)
    if split is not None:
        if path.is_file():
            raise InputError(f"{path} is a file, which has no splits")
        return read_hub_set(str(source), split)
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: no such file" + ("" if suffix else "; for a hub data set, add --split"))
    if suffix in _SPREADSHEETS:
        raise InputError(f"{path}: {suffix} files are not read; save the sheet as CSV in UTF-8")
    if suffix == ".parquet":
        return read_parquet(path)
    # Spreadsheets save tab-delimited text as .txt.
    if suffix in _DELIMITED or (suffix == ".txt" and not _starts_as_json(path)):
        return read_delimited(path, columns)
    return read_records(path)


def _starts_as_json(path: Path) -> bool:
    return next((line.lstrip() for _, line in read_lines(path) if line.strip()), "").startswith("{")


def _texts(record: dict[str, Any], columns: Columns) -> tuple[str, ...]:
    names = columns.find_texts(record)
    for name in names:
        if not isinstance(record[name], str):
            raise InputError(f"'{name}' is not a string")
        check_length(record[name], f"'{name}'")
    return tuple(record[name] for name in names)
