"""Names for the live objects that a notebook passes."""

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


def by_name(given: Any, noun: str) -> dict[str, Any]:
    """`given` is one entry, names with commas between, a list, or a dictionary from the names to use."""
    if isinstance(given, Mapping):
        entries = [(str(name), entry) for name, entry in given.items()]
    else:
        listed = split_list(given) if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
        entries = [(name_of(entry), entry) for entry in listed]
    named: dict[str, Any] = {}
    for name, entry in entries:
        if named.setdefault(name, entry := str(entry) if isinstance(entry, Path) else entry) != entry:
            raise InputError(f"two {noun}s are named {name}; pass a dictionary that gives each its own name")
    return named
