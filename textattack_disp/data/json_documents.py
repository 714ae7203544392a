"""A file that is one JSON value: an array of rows, an object of columns, or an object around an array."""

from pathlib import Path
from typing import Any

from textattack_disp.data.files import Record, parse_json, read_text
from textattack_disp.data.objects import read_item
from textattack_disp.errors import InputError


def read_json(path: Path, encoding: str | None, split: str | None, *, locate: bool) -> list[Record]:
    text = read_text(path, encoding)
    rows = _rows(path, parse_json(path, text, 1, 0 if locate else None), split) if text.strip() else []
    items = ({"text": row} if isinstance(row, str) else row for row in rows)
    return [flat_task(*read_item(item, f"{path}, item {number}")) for number, item in enumerate(items)]


def flat_task(place: str, fields: dict[str, Any]) -> Record:
    """A task of Label Studio becomes its data and the choices that its annotators agree on. Other records stay."""
    if not isinstance(fields.get("data"), dict) or not isinstance(fields.get("annotations", 0), list):
        return place, fields
    try:
        votes = {
            tuple(sorted(choice for result in each["result"] for choice in result.get("value", {}).get("choices", ())))
            for each in fields["annotations"]
            if not each.get("was_cancelled")
        }
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{place}: its annotations are not as Label Studio writes them") from error
    return place, fields["data"] | {"label": list(votes.pop()) if len(votes) == 1 else None}


def _rows(path: Path, document: Any, split: str | None) -> list[Any]:
    if not isinstance(document, dict | list):
        raise InputError(f"{path}: expected a JSON array of objects, or one object a line")
    fields = document if isinstance(document, dict) else {}
    arrays = {key: rows for key, rows in fields.items() if isinstance(rows, list) and rows and type(rows[0]) is dict}
    if split in arrays:
        return arrays[split]
    if split is not None and not arrays:
        raise InputError(f"{path} is a file, which has no splits")
    if split is not None or len(arrays) > 1:
        raise InputError(f"{path} holds the lists {', '.join(arrays)}; choose one with --split")
    if isinstance(document, list):
        return document
    if arrays and not any(key.lower() in ("text", "sentence") for key in fields):
        return next(iter(arrays.values()))
    if {"columns", "data"} <= fields.keys() and all(isinstance(row, list) for row in fields["data"]):
        return [dict(zip(map(str, fields["columns"]), row, strict=False)) for row in fields["data"]]
    if fields and all(isinstance(column, dict | list) for column in fields.values()):
        columns = {key: dict(enumerate(cells)) if isinstance(cells, list) else cells for key, cells in fields.items()}
        first, *others = columns.values()
        if any(other.keys() != first.keys() for other in others):
            raise InputError(f"{path}: its columns differ in length")
        return [{key: cells[row] for key, cells in columns.items()} for row in first]
    return [fields]
