"""From rows of cells, of a delimited file or a sheet, to records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from statistics import mode

import regex

from textattack_disp.data.columns import Columns
from textattack_disp.data.files import Record
from textattack_disp.data.header import ROWS_CONSULTED, Row, count_titles, find_header, is_sentence, is_value
from textattack_disp.data.spans import located
from textattack_disp.errors import InputError

SPILT = "whose text spilt into nameless columns"
_TOTAL = regex.compile(r"(?:grand |sub-?)?(?:totals?|sum|count|(average|mean)):?", regex.IGNORECASE)
_WHOLE_NUMBER = regex.compile(r"([+-]?[0-9]{1,15})(?:[.,]0+)?")


@dataclass(frozen=True)
class Rows:
    """A source's records, and the choice of columns in those records' names."""

    records: Iterable[Record]
    columns: Columns
    counts: Counter[str] = field(default_factory=Counter)
    """The rows that were no records, by cause, and those that `SPILT`. Complete once the records are read."""


def read_grid(place: str, rows: Iterable[Row], columns: Columns, delimiter: str = "") -> Rows:
    """`rows` are not empty, and only the first of them are kept in memory. `place` ends in the word for a row."""
    top = list(islice(rest := iter(rows), ROWS_CONSULTED))
    if (at := find_header(place, top, columns)) is None:
        header, body = None, top[count_titles(top) :]
        counts = +Counter({"above the table": len(top) - len(body)})
        names = [f"column {number}" for number in range(1, mode(row.width for row in body) + 1)]
        columns = _by_number(_by_content(place, body, len(names), columns), names)
    else:
        header, body, counts = top[at], top[at + 1 :], Counter()
        names = [name.strip() for name in header.cells[: header.width]]
        columns = _by_number(_beside_label(body, names, columns), names)
    try:
        texts = [names.index(name) for name in columns.find_texts(names)]
        if len({name for name in names if name}) < sum(map(bool, names)) and columns.could_be_label(names):
            columns.find_label(names)
    except InputError as error:
        where = f"{place} {header.number} (the header)" if header else f"{place} {top[0].number} (no header)"
        raise type(error)(f"{where}: {error}") from error
    label, last, room = None, len(names) - 1, len(names)
    with suppress(InputError):
        label = names.index(columns.find_label(names))
    # A nameless column that most rows fill is a column, and not the end of a text.
    if header and delimiter.strip() and last in texts and 2 * sum(row.width > room for row in body) <= len(body):
        room = len(header.cells)

    def records() -> Iterator[Record]:
        for row in _data_rows(chain(body, rest), header, texts[0], label, counts):
            width = row.width if len(row.cells) > len(names) else len(row.cells)
            if len(row.cells) < len(names) or width > room:
                advice = f"; a text that holds {delimiter!r} or a line break needs quotes" if delimiter else ""
                raise InputError(f"{place} {row.number}: {_misfit(row, header, len(names))}{advice}")
            if width > len(names):
                counts[SPILT] += 1
            record = dict(zip(names, row.cells, strict=False))
            for column in texts:
                if row.span:
                    spans = list(map(row.span, range(column, width if column == last < width else column + 1)))
                    record[names[column]] = located(delimiter.join(span.text for span in spans), *spans)
            yield f"{place} {row.number}", record

    return Rows(records(), columns, counts)


def _data_rows(
    rows: Iterable[Row], header: Row | None, text: int, label: int | None, counts: Counter[str]
) -> Iterator[Row]:
    """Without the header's repeats, and without totals at the end."""
    totals: list[Row] = []
    total = highest = 0
    for row in rows:
        cell = "" if label is None else row.cell(label)
        number = int(match[1]) if (match := _WHOLE_NUMBER.fullmatch(cell)) else None
        first, *others = filter(None, map(str.strip, row.cells))
        word = row.cell(text) in ("", first) and _TOTAL.fullmatch(first)
        # "average" is a review too. Beside a label, and not the column's total, it is an example.
        is_sum = word and not word[1] and number and (number == total or number > highest)
        is_example = row.cell(text) and cell and (not cell[-1].isdecimal() if number is None else not is_sum)
        if header and row.cells == header.cells:
            counts["repeating the header"] += 1
        elif word and not is_example and any(map(is_value, others)):
            totals.append(row)
        else:
            yield from (*totals, row)
            totals.clear()
            total, highest = total + (number or 0), max(highest, number or 0)
    counts.update("with a total" for _ in totals)


def _misfit(row: Row, header: Row | None, width: int) -> str:
    cells = f"{len(row.cells)} {'cell' if len(row.cells) == 1 else 'cells'}"
    if header is None:
        return f"{cells} where most rows have {width}, and the file has no header"
    if width < row.width <= len(header.cells):
        return (
            f"{row.cell(row.width - 1)[:40]!r} stands in column {row.width} of {len(header.cells)}, "
            "which has no name in the header"
        )
    return f"{cells} under a header of {len(header.cells)}"


def _by_number(columns: Columns, names: Sequence[str]) -> Columns:
    """A number that is no column's name counts columns from 1."""

    def name(choice: str) -> str:
        if choice in names or not choice.isdecimal():
            return choice
        if not 1 <= int(choice) <= len(names):
            raise InputError(f"there is no column {choice}: the columns are numbered from 1 to {len(names)}")
        return names[int(choice) - 1]

    return replace(columns, texts=tuple(map(name, columns.texts)), label=columns.label and name(columns.label))


def _is_wordy(rows: Sequence[Row], column: int) -> bool:
    return 2 * sum(" " in row.cell(column) for row in rows) > len(rows)


def _beside_label(rows: Sequence[Row], names: Sequence[str], columns: Columns) -> Columns:
    """Of two columns with no usual name, the one that holds sentences is the text."""
    if (
        columns.texts
        or len(names) != 2
        or not all(names)
        or any(map(is_sentence, names))
        or columns.could_be_text(names)
    ):
        return columns
    wordy = [column for column in (0, 1) if _is_wordy(rows, column)]
    if len(wordy) != 1 or columns.could_be_label([names[wordy[0]]]):
        return columns
    return replace(columns, texts=(names[wordy[0]],), label=columns.label or names[1 - wordy[0]])


def _by_content(place: str, rows: Sequence[Row], width: int, columns: Columns) -> Columns:
    """Without a header, only a text beside a label is beyond doubt."""
    numbers = [str(number) for number in range(1, width + 1)]
    chosen = [*columns.texts, *filter(None, [columns.label])]
    texts, label = columns.texts, columns.label
    if not texts and len(rest := [number for number in numbers if number != label]) == 1:
        texts = tuple(rest)
    elif not texts and width == 2:
        wordy = [n for n in numbers if _is_wordy(rows, int(n) - 1)]
        worded = [n for n in numbers if not all(is_value(row.cell(int(n) - 1) or "0") for row in rows)]
        texts = tuple(next((found for found in (worded, wordy) if len(found) == 1), ()))
    if not label and len(rest := [number for number in numbers if number not in texts]) == 1:
        label = rest[0]
    if not texts or not all(choice.isdecimal() for choice in chosen):
        first = ", ".join(f"{number}: {rows[0].cell(int(number) - 1)[:30]!r}" for number in numbers[:10])
        raise InputError(
            f"{place} {rows[0].number}: this file has no header, and its columns start with {first}. "
            "Give them by number, as in --text-column 2 --label-column 1"
        )
    return replace(columns, texts=texts, label=label)
