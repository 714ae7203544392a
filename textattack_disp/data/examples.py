"""Labelled examples and plain texts, from files and hub data sets."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textattack_disp.data.columns import Columns, LabelColumnError, NoLabelsError
from textattack_disp.data.grid import SPILT
from textattack_disp.data.label_cells import flatten, is_missing, label_name, parse_label
from textattack_disp.data.sources import read_source, read_unlabelled, source_name, with_texts
from textattack_disp.errors import InputError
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
    """What was read. Each example keeps its place among all the rows as its index."""

    examples: list[Example]
    source: str = "the data"
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    """The column that the labels came from, or the head that was looked for in lists of labels."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """The number of rows that are no examples, by cause."""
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
    rows: list[tuple[str, dict[str, Any], Any]] = []
    label_column, no_column = None, None
    for place, record, fields in with_texts(found):
        try:
            cell = record[label_column := found.columns.find_label(record)]
        except InputError as error:
            # In JSON a row without a label may simply lack the field.
            kind = NoLabelsError if isinstance(error, LabelColumnError) else InputError
            cell, no_column = None, no_column or kind(f"{place}: {error}")
            if found.columns.could_be_label(record):
                raise type(error)(f"{place}: {error}") from error
        rows.append((place, {key: text if text is None else str(text) for key, text in fields.items()}, cell))
    if label_column is None:
        raise no_column or InputError(f"{name} holds no examples")

    examples, left_out, place = [], found.counts, f"{name}, column {label_column!r}"
    spilt = left_out.pop(SPILT, 0)
    try:
        labels, head = flatten([cell for *_, cell in rows], columns.heads)
        for index, label in enumerate(labels):
            place, fields, cell = rows[index]
            if is_missing(label) or None in fields.values():
                left_out["without a label" if is_missing(label) else "without a text"] += 1
            else:
                examples.append(Example(index, tuple(fields.values()), parse_label(label), label_name(label), cell))
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error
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
    for *_, texts in with_texts(found):
        if None in texts.values():
            found.counts["without a text"] += 1
        else:
            yield tuple(map(str, texts.values()))
    for cause, count in found.counts.items():
        done = "Joined the cells of" if cause == SPILT else "Left out"
        logging.getLogger(__name__).warning("%s %s %s.", done, _rows(count), cause)


def _rows(count: int) -> str:
    return f"{count:,} {'row' if count == 1 else 'rows'}"
