"""How long jobs report progress, whoever shows it."""

from collections.abc import Callable

# The stage's name, the units done, the units in all, and a short note.
Progress = Callable[[str, int, int, str], None]


def no_progress(stage: str, done: int, total: int, note: str) -> None:
    pass
