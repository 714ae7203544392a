"""Labelled examples and plain texts, from files and hub data sets."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textattack_disp.data.columns import Columns, LabelColumnError, NoLabelsError
from textattack_disp.data.grid import SPILT
from textattack_disp.data.label_cells import flatten, is_missing, label_name, parse_label
from textattack_disp.data.sources import read_source, read_unlabelled, source_name
from textattack_disp.errors import InputError
from textattack_disp.text.limits import check_length
from textattack_disp.text.printable import printable

DEMO_FILE = Path(__file__).parent.parent / "shipped" / "demo-model-labelled.jsonl"

_USUAL_COLUMNS = Columns()
_CLASSES_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Example:
    index: int
    texts: tuple[str, ...]
    label: int | str
    label_name: str | None = None
    """The data set's own name for a numbered label."""
    written_label: Any = field(default=None, compare=False, repr=False)
    """The row's cell under `Data.written_label_column`, as it was: "Spam", "1.0", True or a list of heads."""


@dataclass(frozen=True)
class Data:
    """What was read.

    Args:
        examples: The labelled rows. Each keeps its place among all rows as its index.
        source: The file's, data set's or object's name.
        text_columns: The columns that the texts came from.
        label_column: The column that the labels came from, or the head that was looked for in lists of labels.
        left_out: The number of rows that are no examples, by cause.
        written_label_column: The column that the labels came from, even if it holds lists.
        spilt: The number of rows whose text was joined from several cells.
    """

    examples: list[Example]
    source: str = "the data"
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    left_out: Mapping[str, int] = field(default_factory=dict)
    written_label_column: str | None = None
    spilt: int = 0

    def describe(self) -> str:
        """One line with the rows, columns, classes and rows left out."""
        counts = Counter(str(example.label_name or example.label)[:30] for example in self.examples)
        classes = [f"{name} ({count:,})" for name, count in counts.most_common(_CLASSES_SHOWN)]
        if len(counts) > _CLASSES_SHOWN:
            classes.append(f"and {len(counts) - _CLASSES_SHOWN:,} more")
        left_out = ", ".join(f"{_rows(count)} {cause}" for cause, count in self.left_out.items())
        return printable(
            f"Read {_rows(len(self.examples))} from {self.source}: "
            f"text in {' and '.join(map(repr, self.text_columns))}, label in {self.label_column!r}; "
            f"{len(counts):,} {'class' if len(counts) == 1 else 'classes'}: {', '.join(classes)}; "
            + (f"joined the cells of {_rows(self.spilt)} {SPILT}; " if self.spilt else "")
            + (f"left out {left_out}." if left_out else "no row left out.")
        )


def read_data(source: Any, columns: Columns = _USUAL_COLUMNS, split: str | None = None) -> Data:
    """Read labelled examples. Rows without a label are left out, and counted.

    Args:
        source: A path, a hub data set's name, a DataFrame, a `datasets.Dataset`, or a list of (text, label).
        columns: Where the text and the label are, if not under their usual names.
        split: The split of a hub data set, or the sheet of a workbook.
    """
    name, found = source_name(source), read_source(source, columns, split)
    columns = found.columns
    rows: list[tuple[str, dict[str, Any]]] = []
    cells: list[Any] = []
    label_column, no_column = None, None
    for place, record in found.records:
        with at_place(place):
            text_columns = columns.find_texts(record)
        rows.append((place, {column: record[column] for column in text_columns}))
        try:
            label_column = columns.find_label(record)
            cells.append(record[label_column])
        except InputError as error:
            # In JSON a row without a label may simply lack the field.
            no_column = no_column or type(error)(f"{place}: {error}")
            if columns.could_be_label(record):
                raise type(error)(f"{place}: {error}") from error
            cells.append(None)
    if label_column is None:
        if isinstance(no_column, LabelColumnError):
            raise NoLabelsError(str(no_column)) from no_column
        raise no_column or InputError(f"{name} holds no examples")
    with at_place(f"{name}, column {label_column!r}"):
        labels, head = flatten(cells, columns.heads)

    examples, left_out = [], found.counts
    spilt = left_out.pop(SPILT, 0)
    for index, ((place, texts), label) in enumerate(zip(rows, labels, strict=True)):
        if is_missing(label):
            left_out["without a label"] += 1
        elif None in texts.values():
            left_out["without a text"] += 1
        else:
            with at_place(place):
                examples.append(
                    Example(index, checked_texts(texts), parse_label(label), label_name(label), cells[index])
                )
    if not examples:
        kind = NoLabelsError if all(map(is_missing, labels)) else InputError
        raise kind(f"{name} holds no examples: " + ", ".join(f"{_rows(n)} {why}" for why, n in left_out.items()))
    if not any(text.strip() for example in examples for text in example.texts):
        raise InputError(f"{name}: every text is empty; name another column with --text-column")
    if odd := next((example for example in examples if len(example.texts) != len(examples[0].texts)), None):
        raise InputError(f"{name} mixes single texts and pairs, first at example {odd.index}")
    text_columns = tuple(rows[examples[0].index][1])
    return Data(examples, name, text_columns, head or label_column, dict(left_out), label_column, spilt)


def read_examples(source: Any, columns: Columns = _USUAL_COLUMNS, split: str | None = None) -> list[Example]:
    """The examples of `read_data`."""
    return read_data(source, columns, split).examples


def read_texts(path: Path, columns: Columns = _USUAL_COLUMNS) -> Iterator[str]:
    """Every text of a file with columns, or every line of a plain text file. Labels are not read."""
    return (text for texts in read_inputs(path, columns) for text in texts)


def read_inputs(source: Any, columns: Columns = _USUAL_COLUMNS, split: str | None = None) -> Iterator[tuple[str, ...]]:
    """As `read_texts`, from any source, with each row's text or pair as a tuple."""
    found = read_unlabelled(source, columns, split)
    for place, record in found.records:
        with at_place(place):
            texts = checked_texts({name: record[name] for name in found.columns.find_texts(record)})
        yield texts
    for cause, count in found.counts.items():
        done = "Joined the cells of" if cause == SPILT else "Left out"
        logging.getLogger(__name__).warning("%s %s %s.", done, _rows(count), cause)


@contextmanager
def at_place(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error


def _rows(count: int) -> str:
    return f"{count:,} {'row' if count == 1 else 'rows'}"


def checked_texts(fields: dict[str, Any]) -> tuple[str, ...]:
    for name, text in fields.items():
        if not isinstance(text, str):
            raise InputError(f"'{name}' is not a string")
        check_length(text, f"'{name}'")
    return tuple(map(str, fields.values()))
