"""Which row of a table is its header, if any is."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

import regex

from textattack_disp.data.columns import Columns
from textattack_disp.data.spans import Span
from textattack_disp.errors import InputError

MAX_TITLE_ROWS = 20
ROWS_CONSULTED = 2_000
_VALUE = regex.compile(r"\s*(?:[+-]?[0-9]+(?:[.,][0-9]+)?|true|false)\s*", regex.IGNORECASE)


class Row(NamedTuple):
    number: int
    """Its first line, from 1."""
    cells: list[str]
    span: Callable[[int], Span] | None = None
    """Where a column's cell stands, in a text file."""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def width(self) -> int:
        """Without the empty cells at its end."""
        return max((place for place, cell in enumerate(self.cells, start=1) if cell.strip()), default=0)

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


def find_header(place: str, rows: Sequence[Row], columns: Columns) -> int | None:
    try:
        at = named_header(rows, columns)
    except InputError as error:
        raise InputError(f"{place.rpartition(',')[0]}: {error}") from error
    return _unnamed_header(rows, columns) if at is None else at


def named_header(rows: Sequence[Row], columns: Columns) -> int | None:
    """The position of the row that holds the names we look for."""
    known = [columns.count_known(row.cells) for row in rows[:MAX_TITLE_ROWS]]
    if 2 in known:
        return known.index(2)
    # One usual name is weak evidence: a title may hold it, and so may a text of one word.
    top = [0, *takewhile(lambda at: not _is_data(rows, at - 1) or rows[at - 1].filled == 1, range(1, len(known)))]
    found = [at for at in top[: len(known)] if known[at] and not (at and _is_data(rows, at))]
    if found[:1] == [0] and _is_data(rows, 0) and not _heads_values(rows, 0):
        found.pop(0)
    if len(found) > 1:
        found = [at for at in found if rows[at].filled > 1] or found[:1]
        found = [at for at in found if _heads_values(rows, at)][:1] or found
    if len(found) > 1 and not columns.has_plain_text_name(rows[found[0]].cells):
        first, second = (rows[at].number for at in found[:2])
        raise InputError(f"rows {first} and {second} could both be the header; name the column with --text-column")
    return found[0] if found else None


def count_titles(rows: Sequence[Row]) -> int:
    return next((at for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if row.filled > 1), 0)


def _unnamed_header(rows: Sequence[Row], columns: Columns) -> int | None:
    """The position of a header whose names mean nothing to us. None if the first full row is data."""
    at = count_titles(rows)
    cells = [cell.strip() for cell in rows[at].cells if cell.strip()]
    # pandas numbers the columns that have no names.
    if len(cells) > 1 and cells == list(map(str, range(len(cells)))):
        return at
    if _is_data(rows, at):
        return None
    if _heads_values(rows, at):
        return at
    if any(text.isdecimal() for text in columns.texts):
        return None
    return None if any(map(is_sentence, cells)) else at


def is_sentence(cell: str) -> bool:
    return len(cell.split()) > 2 or cell.endswith((".", "!"))


def is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def _is_data(rows: Sequence[Row], at: int) -> bool:
    """A name is no number, and does not come again in its column."""
    others = [row for row in rows[:ROWS_CONSULTED] if row.cells != rows[at].cells]
    return any(
        is_value(cell) or any(row.cell(column) == cell for row in others)
        for column, cell in enumerate(map(str.strip, rows[at].cells))
        if cell
    )


def _heads_values(rows: Sequence[Row], at: int) -> bool:
    """Whether one of its cells stands above a column of numbers, or of a few classes, and is none of them."""
    for column, name in enumerate(map(str.strip, rows[at].cells)):
        below = Counter(filter(None, (row.cell(column) for row in rows[at + 1 : ROWS_CONSULTED])))
        is_column = below and (all(map(is_value, below)) or (len(below) > 1 and min(below.values()) > 1))
        if is_column and name and not is_value(name) and name not in below:
            return True
    return False
