"""Users' models and defences may raise on some texts. One such text must not cost the others their results."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from textattack_disp.errors import UnreadableScoresError

Item = TypeVar("Item")
Result = TypeVar("Result")


def each_or_error(
    function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result | Exception]:
    try:
        return list(function(items))
    except UnreadableScoresError:
        raise
    except Exception as error:
        if len(items) == 1:
            return [error]
    return [result for item in items for result in each_or_error(function, [item])]
