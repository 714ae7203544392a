"""`audit` from Python, with the command's notices and progress."""

import logging
from typing import Any

from textattack_disp.cli.terminal import show_notices, showing_progress
from textattack_disp.run.api import benchmark


def audit(model: Any = None, data: Any = None, **options: Any) -> Any:
    """Attacks a model alone and behind the defences, and returns a `Run`. Print its `verdict`.

    It is `benchmark`, but says on standard error what it read, what it expects and how far it is.

    Args:
        model: As for `benchmark`. For a dictionary of several, the result is a `Ranking`.
        data: As for `benchmark`.
        **options: Any of `benchmark`'s.
    """
    if not logging.getLogger().handlers:
        show_notices()
    with showing_progress() as progress:
        return benchmark(model, data, **{"progress": progress} | options)
