"""Objects from the user's own Python files, named as `file.py:name`."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError, describe, safe_cause
from textattack_disp.files import file_digest


def user_file(spec: str) -> Path | None:
    """The file of a `file.py:name`, or None if `spec` has another form."""
    path = Path(spec.rpartition(":")[0])
    if path.suffix != ".py":
        if spec.endswith(".py"):
            raise InputError(f"say which object of the file is meant, as in {spec}:name")
        return None
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return path


def load_object(path: Path, spec: str) -> Any:
    """A file is run once, however many of its objects are used. It can import the files beside it."""
    key = f"_textattack_disp_{file_digest(path)[:16]}_{hash(path.resolve()) & 0xFFFFFFFF:x}"
    if key not in sys.modules:
        module_spec = importlib.util.spec_from_file_location(key, path.resolve())
        assert module_spec is not None and module_spec.loader is not None
        sys.modules[key] = importlib.util.module_from_spec(module_spec)
        if (folder := str(path.resolve().parent)) not in sys.path:
            sys.path.append(folder)
        try:
            module_spec.loader.exec_module(sys.modules[key])
        except (Exception, SystemExit) as error:
            del sys.modules[key]
            raise InputError(f"{path} failed as it was run: {describe(error)}") from safe_cause(error)
    if not hasattr(sys.modules[key], name := spec.rpartition(":")[2]):
        raise InputError(f"{path} has nothing named {name!r}")
    return getattr(sys.modules[key], name)
