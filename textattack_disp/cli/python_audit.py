"""`audit` from Python, with the command's notices and progress."""

import logging
from inspect import signature
from pathlib import Path
from typing import Any

from textattack_disp.cli.terminal import show_notices, showing_progress
from textattack_disp.report.next_step import AUDIT
from textattack_disp.report.run import Run
from textattack_disp.run.api import benchmark
from textattack_disp.run.config import read_config


def audit(model: Any = None, data: Any = None, **options: Any) -> Run:
    """Runs `standard` on 100 of the rows, against the model alone and behind `mend`. Print the run's `verdict`.

    What it read, what it expects and its progress go to standard error.

    Args:
        model: As for `benchmark`.
        data: As for `benchmark`.
        **options: Any of `benchmark`'s. These, and a `config` file, win over the preset.
    """
    path = options.get("config")
    configured = read_config(Path(path), list(signature(benchmark).parameters)) if path else {}
    given = {name: value for name, value in (("model", model), ("data", data)) if value is not None}
    preset = {name: value for name, value in AUDIT.items() if name not in configured}
    if not logging.getLogger().handlers:
        show_notices()
    with showing_progress() as progress:
        options.setdefault("progress", progress)
        return benchmark(**preset | given | options)
