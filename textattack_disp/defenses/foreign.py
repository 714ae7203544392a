"""Defences that others wrote: a function, or a subclass of `Defense`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from textattack_disp.defenses.base import Defense
from textattack_disp.defenses.rewriter import Rewriter
from textattack_disp.errors import InputError, describe, safe_cause
from textattack_disp.registry.options import check_options
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Restoration
from textattack_disp.victims.waiting import awaited


class FunctionDefense(Rewriter):
    """A function from a list of texts to a text for each, or None for one that it rejects."""

    is_local = False

    def __init__(self, function: Callable[[list[str]], Iterable[str | None]], name: str) -> None:
        self._function, self._name = function, name
        self.is_random = bool(getattr(getattr(function, "func", function), "is_random", False))

    def _restore(self, texts: list[str]) -> list[Restoration]:
        returned = awaited(self._function(list(texts)))
        results = list(returned) if isinstance(returned, Iterable) and not isinstance(returned, str) else []
        if len(results) != len(texts) or not all(isinstance(result, str | None) for result in results):
            raise InputError(
                f"the defence {self._name} must take a list of texts and return as many texts, or None to reject one"
            )
        return [
            Restoration(text, [], 1.0, rejected=True) if new is None else Restoration.of(text, edits_between(text, new))
            for text, new in zip(texts, results, strict=True)
        ]


def as_defense(found: Any, name: str, options: Mapping[str, Any]) -> Defense:
    """The options go to a function after the texts, or to a class as it is made."""
    if isinstance(found, Defense):
        if options:
            raise InputError(f"the defence {name} is already made, and takes no options; name its class")
        return found
    if isinstance(found, type) and issubclass(found, Defense):
        check_options(f"the defence {name}", found, options)
        try:
            return found(**options)
        except Exception as error:
            raise InputError(f"cannot make the defence {name}: {describe(error)}") from safe_cause(error)
    if not callable(found) or isinstance(found, type):
        raise InputError(f"the defence {name} is a {type(found).__name__}, not a function of texts or a Defense")
    check_options(f"the defence {name}", found, options, skip=1)
    return FunctionDefense(partial(found, **options) if options else found, name)
