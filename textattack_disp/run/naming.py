"""Names for the live objects that a notebook passes."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from types import MethodType
from typing import Any

from textattack_disp.errors import InputError, redact
from textattack_disp.registry.options import split_list, with_options

_PLAIN = (str, int, float, bool)


def name_of(found: Any) -> str:
    if isinstance(found, str | Path):
        return str(found)
    if loaded_as := getattr(found, "loaded_as", None):
        return str(loaded_as.name)
    if isinstance(found, partial):
        options = {key: value if isinstance(value, _PLAIN) else name_of(value) for key, value in found.keywords.items()}
        return redact(with_options(name_of(found.func), options))
    if isinstance(found, MethodType) and found.__name__ == "build":
        return name_of(found.__self__)
    model = found[0] if isinstance(found, tuple) and found else getattr(found, "model", None)
    return str(getattr(model, "name_or_path", None) or getattr(found, "__name__", type(found).__name__))


def split_entries(given: Any, folder: Path = Path()) -> Any:
    """One entry, or any number of them with or without commas between, as a list. A dictionary stays as it is."""
    if isinstance(given, Mapping):
        return given
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [entry for item in items for entry in (split_list(item) if _may_split(item, folder) else [item])]


def _may_split(item: Any, folder: Path) -> bool:
    """The commas in the name of a file or folder that exists are part of it, as in `a,b+mend` or `a,b.py:name`."""
    if not isinstance(item, str):
        return False
    paths = [item[: mark.start()] for mark in re.finditer(r"[+:(]|$", item)]
    return not any("," in path and os.path.exists(folder / path) for path in paths)  # noqa: PTH110


def by_name(given: Iterable[Any], noun: str) -> dict[str, Any]:
    """`given` is a list, or a dictionary from the names to use."""
    if isinstance(given, Mapping):
        entries = [(str(name), entry) for name, entry in given.items()]
    else:
        entries = [(name_of(entry), entry) for entry in given]
    named: dict[str, Any] = {}
    for name, entry in entries:
        if named.setdefault(name, entry := str(entry) if isinstance(entry, Path) else entry) != entry:
            raise InputError(f"two {noun}s are named {name}; pass a dictionary that gives each its own name")
    return named
