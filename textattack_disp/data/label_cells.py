"""What a column of labels says: a class, none, or a list of a multi-label set's heads."""

import math
from collections.abc import Sequence
from typing import Any

import regex

from textattack_disp.data.columns import LabelColumnError, name_key
from textattack_disp.errors import InputError

Label = int | str

_WHOLE_NUMBER = regex.compile(r"([+-]?[0-9]{1,9})(?:\.0{1,2}|(?:\.0*)?[eE][+-]?0+)?")
# SNLI's dash, and how pandas, R, SQL and spreadsheets write a missing value. "None" and "NA" may be classes.
_NO_LABEL = frozenset({"", "-", "nan", "NaN", "<NA>", "NULL", "#N/A", "\\N"})
_WRITTEN_LIST = regex.compile(r"""\[\s*(?:(?:'([^']*)'|"([^"]*)"|([0-9]+))[,\s]*+)*\]""")
_SEPARATOR = regex.compile(r"\s*[,;|]\s*|(?<=\S)#(?=\S)")


def parse_label(label: Any) -> Label:
    if isinstance(label, str) and label.strip():
        return int(number[1]) if (number := _WHOLE_NUMBER.fullmatch(label.strip())) else label.strip()
    if isinstance(label, int) or (isinstance(label, float) and label.is_integer()):
        return int(label)
    if label is None or isinstance(label, str):
        raise InputError("the label is empty")
    raise InputError(f"the label {str(label)[:40]} is neither a whole number nor a class name")


def label_name(cell: Any) -> str | None:
    return str(cell).lower() if isinstance(cell, bool) else getattr(cell, "name", None)


def is_null(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def is_missing(cell: Any) -> bool:
    return cell.strip() in _NO_LABEL if isinstance(cell, str) else is_null(cell)


def flatten(cells: Sequence[Any], heads: Sequence[str]) -> tuple[Sequence[Any], str | None]:
    """One label a row, and the head that they are about if the cells were lists."""
    lists = [_as_list(cell) for cell in cells]
    head = name_key(heads[0]) if len(heads) == 1 else None
    if head and all(items is None for items in lists):
        # "joy,anger" is a list only where the head is a part: a class's name may hold a comma.
        parts = [_SEPARATOR.split(cell.strip()) if isinstance(cell, str) else None for cell in cells]
        if any(items and items[1:] for items in parts) and any(head in map(name_key, items or ()) for items in parts):
            lists = parts
    if all(items is None for items in lists):
        return cells, None
    rows = [
        items if items is not None or is_missing(cell) else [cell] for cell, items in zip(cells, lists, strict=True)
    ]
    is_single = not any(items and items[1:] for items in rows)
    if is_single and len({str(items[0]) for items in rows if items}) > 1:
        # Each row has one of several classes, so an empty list is a row that nobody has labelled yet.
        rows = [items or None for items in rows]
    if head is None:
        if not is_single or ([] in rows and any(rows)):
            raise LabelColumnError("each row has a list of labels; name the one to test with --head")
        return [items[0] if items else None for items in rows], None
    names = [None if items is None else [label_name(item) or str(item) for item in items] for items in rows]
    flags = [None if items is None else int(head in map(name_key, items)) for items in names]
    if not any(flags):
        seen = list(dict.fromkeys(name[:40] for items in names for name in items or ()))
        raise LabelColumnError(f"no row's list of labels has {heads[0]!r}; they hold {seen[:30]}")
    return flags, heads[0]


def _as_list(cell: Any) -> list[Any] | None:
    if isinstance(cell, list | tuple):
        return list(cell)
    if isinstance(cell, str) and (written := _WRITTEN_LIST.fullmatch(cell.strip())):
        return [item for group in (1, 2, 3) for item in written.captures(group)]
    return None
