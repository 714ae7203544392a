"""A whole run in one TOML file, whose keys are bench's options."""

import sys
from pathlib import Path
from typing import Any

from typer import Context

from textattack_disp.defenses.names import NAMES
from textattack_disp.errors import InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAY_BE_PATHS = ("model", "data", "attacks", "defenses", "autoencoder", "surrogate", "similarity")
_REPEATED = ("text_column",)


def read_config(context: Context, path: Path | None) -> Path | None:
    """Makes the file's values the command's defaults, so that flags win over them."""
    if path is None:
        return None
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    options = [str(option.name) for option in context.command.params if option.name != "config"]
    context.default_map = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in options:
            raise InputError(f"{path}: unknown key {key!r}; the keys are {', '.join(options).replace('_', '-')}")
        context.default_map[name] = _as_option(name, value, path.parent)
    return path


def _as_option(name: str, value: Any, folder: Path) -> str | list[str]:
    if isinstance(value, dict):
        value = [f"{label}={target}" for label, target in value.items()]
    values = [str(item) for item in (value if isinstance(value, list) else [value])]
    if name in ("attacks", "defenses"):
        values = [part.strip() for item in values for part in item.split(",")]
    # A path is meant from the file's folder, wherever the command is run.
    if name == "out" or name in _MAY_BE_PATHS:
        values = [str(folder / item) if name == "out" or _is_beside(name, item, folder) else item for item in values]
    return values if name in _REPEATED else ",".join(values)


def _is_beside(name: str, item: str, folder: Path) -> bool:
    return not (name == "defenses" and item in NAMES) and any((folder / p).exists() for p in (item, item.split(":")[0]))
