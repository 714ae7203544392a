"""Writing to a terminal: users' text as text, and progress."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from textattack_disp.progress import Progress
from textattack_disp.text.printable import printable

_SECONDS_BETWEEN_LINES = 20


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def show_notices() -> None:
    logger = logging.getLogger("textattack_disp")
    logger.setLevel(logging.INFO)
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Bars on a terminal; in a log, a line now and then."""
    errors = console(stderr=True)
    columns = (
        *bars.Progress.get_default_columns(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
    )
    tasks: dict[str, bars.TaskID] = {}
    printed_at = time.monotonic()

    with bars.Progress(*columns, console=errors, disable=not errors.is_terminal) as display:

        def report(stage: str, done: int, total: int, note: str) -> None:
            nonlocal printed_at
            is_new = stage not in tasks
            if is_new:
                tasks[stage] = display.add_task(stage, total=total, completed=done, note="")
            display.update(tasks[stage], completed=done, total=total, note=printable(note))
            if display.disable and (is_new or done == total or time.monotonic() - printed_at > _SECONDS_BETWEEN_LINES):
                errors.print(f"{stage}: {done}/{total} {printable(note)}".rstrip())
                printed_at = time.monotonic()

        yield report
