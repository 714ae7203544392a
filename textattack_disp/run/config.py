"""A whole run in one TOML file, whose keys are the options."""

import sys
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.options import OPTIONS
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.registry.options import split_options
from textattack_disp.run.naming import split_entries

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read_config(path: Path) -> dict[str, Any]:
    """A path in the file is meant from the file's folder, wherever the command is run."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    keys = [name for name in OPTIONS if name != "config"]
    values = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in keys:
            raise InputError(f"{path}: unknown key {key!r}; the keys are {', '.join(keys).replace('_', '-')}")
        if name in ("attacks", "defenses"):
            value = split_entries(value, path.parent)
        if kind := OPTIONS[name].metadata["path"]:
            ours = DEFENSES.own if name == "defenses" else ()
            value = str(path.parent / str(value)) if kind == "always" else _beside(value, path.parent, ours)
        values[name] = value
    return values


def _beside(value: Any, folder: Path, ours: tuple[str, ...]) -> Any:
    if isinstance(value, dict):
        return {name: _beside(item, folder, ours) for name, item in value.items()}
    if isinstance(value, list):
        return [_beside(item, folder, ours) for item in value]
    name = split_options(item := str(value))[0]
    exists = any((folder / part).exists() for part in (name, name.split(":")[0]))
    return str(folder / item) if exists and name not in ours else item
