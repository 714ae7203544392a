"""A whole run in one TOML file, whose keys are bench's options."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.registry.options import split_list, split_options

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAY_BE_PATHS = ("model", "data", "autoencoder", "surrogate", "similarity")


def read_config(path: Path, options: Sequence[str]) -> dict[str, Any]:
    """A path in the file is meant from the file's folder, wherever the command is run."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    values = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in options:
            raise InputError(f"{path}: unknown key {key!r}; the keys are {', '.join(options).replace('_', '-')}")
        if name in ("attacks", "defenses"):
            items = [part for item in (value if isinstance(value, list) else [value]) for part in split_list(str(item))]
            ours = DEFENSES.own if name == "defenses" else ()
            value = [item if split_options(item)[0] in ours else _beside(item, path.parent) for item in items]
        elif name in _MAY_BE_PATHS:
            value = _beside(str(value), path.parent)
        values[name] = str(path.parent / str(value)) if name in ("out", "cache") else value
    return values


def _beside(item: str, folder: Path) -> str:
    name = split_options(item)[0]
    return str(folder / item) if any((folder / part).exists() for part in (name, name.split(":")[0])) else item
