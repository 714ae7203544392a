"""CSV and TSV, as programs and spreadsheets write them."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from textattack_disp.data.columns import Columns
from textattack_disp.data.files import MAX_LINE_CHARACTERS, Line, format_suffix, raw_lines
from textattack_disp.data.grid import Rows, read_grid
from textattack_disp.data.header import MAX_TITLE_ROWS, Row, count_titles, find_header, is_value
from textattack_disp.data.spans import LINE_BREAK, Span
from textattack_disp.errors import InputError

_DELIMITERS = "\t,;|"
_LINES_CONSULTED = 200


class _Dialect(NamedTuple):
    delimiter: str
    is_padded: bool
    has_quoting: bool = True

    def rows(self, path: Path, lines: Iterable[Line]) -> Iterator[tuple[Row, list[Line]]]:
        """Each row that is not empty, with its lines."""
        taken: list[Line] = []

        def take(line: Line) -> str:
            taken.append(line)
            return line[2]

        quoting: Any = csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE
        options = {"delimiter": self.delimiter, "quoting": quoting, "skipinitialspace": self.is_padded}
        try:
            for cells in csv.reader(map(take, lines), strict=True, **options):
                if "".join(cells).strip():
                    texts = [LINE_BREAK.sub("\n", cell) for cell in cells] if len(taken) > 1 else cells
                    yield Row(taken[0][0], texts, partial(self._span, taken, cells, texts)), taken
                taken = []
        except csv.Error as error:
            raise InputError(f"{path}, line {taken[0][0]}: {error}; look for a stray or unclosed quote") from error

    def _span(self, lines: Sequence[Line], cells: Sequence[str], texts: Sequence[str], column: int) -> Span:
        raw, start, end = "".join(line for _, _, line in lines), 0, -1
        for cell in cells[: column + 1]:
            start = len(raw) - len(raw[end + 1 :].lstrip(" ")) if self.is_padded else end + 1
            end = start + len(cell) + (2 + cell.count('"') if self.has_quoting and raw.startswith('"', start) else 0)
        return Span(texts[column], lines[0][1] + start, lines[0][1] + end, self._spell)

    def _spell(self, text: str, old: str) -> str:
        if not self.has_quoting:
            return LINE_BREAK.sub(" ", text).replace(self.delimiter, " ")
        if text[:1] in '"' or old.startswith('"') or self.delimiter in text or LINE_BREAK.search(text):
            text = '"' + text.replace('"', '""') + '"'
        return text.replace("\n", ending[0]) if (ending := LINE_BREAK.search(old)) else text


def read_delimited(path: Path, columns: Columns) -> Rows:
    read = partial(raw_lines, path, columns.encoding)
    lines: Callable[[], Iterator[Line]] = read if path.is_file() else list(read()).__iter__
    top, place = list(islice(lines(), _LINES_CONSULTED)), f"{path}, line"
    delimiter, rows = _split_top(path, top, columns)
    if not rows:
        if any(line.strip(f"{delimiter} \r\n") for _, _, line in lines()):
            raise InputError(f"{path} starts with {_LINES_CONSULTED} empty lines")
        return Rows([], columns)
    first = rows[find_header(place, rows, columns) or 0].number - 1
    # Where the header has a space after each delimiter, the spaces are layout and not text.
    dialect = _Dialect(delimiter, 0 < top[first][2].count(f"{delimiter} ") == top[first][2].count(delimiter))
    if delimiter == "\t" and _has_stray_quotes(path, lambda: islice(lines(), first, None), dialect):
        dialect = dialect._replace(has_quoting=False)
    return read_grid(place, (row for row, _ in dialect.rows(path, islice(lines(), first, None))), columns, delimiter)


def is_table(path: Path, columns: Columns) -> bool:
    """Prose holds commas too. So a table has the usual names, or tabs, or a label at one end of its lines."""
    delimiter, rows = _split_top(path, list(islice(raw_lines(path, columns.encoding), _LINES_CONSULTED)), columns)
    known = [columns.count_known(row.cells) for row in rows[:MAX_TITLE_ROWS]]
    rows = rows[(titles := count_titles(rows)) :]
    split = [row for row in rows if row.filled > 1]
    if 2 in known or len(split) <= titles:
        return 2 in known
    if 2 * len(split) > len(rows) and (known[titles] or delimiter == "\t"):
        return True
    for end in (0, -1):
        labels = [row.cells[end].strip() for row in split[1:] or split if len(row.cells[end].split()) == 1]
        is_column = all(map(is_value, labels)) or 1 < len(set(labels)) <= len(labels) / 2
        if labels and is_column and len(labels) >= 0.9 * (len(rows) - 1):
            return True
    return False


def _split_top(path: Path, top: Sequence[Line], columns: Columns) -> tuple[str, list[Row]]:
    """By the delimiter that gives a text and a label column, or else by the one that splits most lines alike."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    expected = "," if format_suffix(path) == ".csv" else "\t"

    def split(number: int, line: str, delimiter: str) -> Row:
        """Each line alone, since a title may hold a stray quote."""
        return Row(number, next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), []))

    def merit(delimiter: str) -> tuple[Any, ...]:
        rows = splits[delimiter]
        known = [(columns.count_known(row.cells), -row.number) for row in rows[:MAX_TITLE_ROWS]]
        alike = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        names, position = max(known, default=(0, 0))
        if names == 2:
            return 2, position
        # A lone name over texts that hold semicolons is still one column.
        if known and known[0][0]:
            return 1, len(rows[0].cells) > 1, delimiter == expected
        share = max(alike.values(), default=0) / max(1, len(rows))
        return 0, share if share > 0.5 else 0, delimiter == expected

    splits = {d: [row for n, _, line in top if (row := split(n, line, d)).filled] for d in _DELIMITERS}
    return (best := max(splits, key=merit)), splits[best]


def _has_stray_quotes(path: Path, lines: Callable[[], Iterator[Line]], dialect: _Dialect) -> bool:
    """GLUE's files never quote, and their texts hold quotes that would join whole rows or fail to parse."""
    header = next(lines())[2]
    width = header.rstrip().count("\t")

    def is_whole(line: Line) -> bool:
        return not line[2].strip() or line[2].rstrip().count("\t") <= width <= line[2].count("\t")

    def joins_rows(taken: Sequence[Line]) -> bool:
        # Empty columns at the end of a row can make the last line of a quoted text look whole.
        is_cut = taken[0][2].count("\t") < min(header.count("\t"), taken[-1][2].count("\t"))
        return not is_cut and all(map(is_whole, taken))

    try:
        return any(len(taken) > 1 and joins_rows(taken) for _, taken in dialect.rows(path, lines()))
    except InputError:
        if all(map(is_whole, lines())):
            return True
        raise
