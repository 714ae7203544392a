"""Users' models and defences may raise on some texts. One such text must not cost the others their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from textattack_disp.errors import RunStoppedError, redact

Item = TypeVar("Item")
Result = TypeVar("Result")


def each_or_error(
    function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result | Exception]:
    try:
        return list(function(items)) if items else []
    except RunStoppedError:
        raise
    except Exception as error:
        if len(items) == 1:
            return [error]
    return [result for item in items for result in each_or_error(function, [item])]


@contextmanager
def refusing_to_exit() -> Iterator[None]:
    """Or a `sys.exit(0)` in the user's code would pass for a run that went well."""
    try:
        yield
    except SystemExit as stop:
        raise RunStoppedError(redact(f"the model, a defence or an attack called sys.exit({stop.code!r})")) from None
