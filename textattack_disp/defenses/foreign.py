"""Defences that others wrote: a function in a file, or another package's entry point."""

from collections.abc import Callable, Iterable
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from textattack_disp.defenses.base import Defense
from textattack_disp.errors import InputError, describe
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Restoration

ENTRY_POINT_GROUP = "textattack_disp.defenses"


class FunctionDefense(Defense):
    """A function from a list of texts to a list of texts. Its edits are found by comparing the two."""

    def __init__(self, function: Callable[[list[str]], Iterable[str]], name: str) -> None:
        self._function, self._name = function, name

    def _restore(self, texts: list[str]) -> list[Restoration]:
        returned = self._function(list(texts))
        results = list(returned) if isinstance(returned, Iterable) and not isinstance(returned, str) else []
        if len(results) != len(texts) or not all(isinstance(result, str) for result in results):
            raise InputError(f"the defence {self._name} must take a list of texts and return as many texts")
        return [Restoration.of(text, edits_between(text, new)) for text, new in zip(texts, results, strict=True)]


def as_defense(found: Any, name: str) -> Defense:
    if isinstance(found, Defense):
        return found
    if not callable(found) or isinstance(found, type):
        raise InputError(f"the defence {name} is a {type(found).__name__}, not a function from texts to texts")
    return FunctionDefense(found, name)


def find_plugin(name: str) -> EntryPoint | None:
    return next(iter(entry_points(group=ENTRY_POINT_GROUP, name=name)), None)


def load_plugin(plugin: EntryPoint) -> Defense:
    try:
        found = plugin.load()
    except Exception as error:
        raise InputError(f"cannot load the defence {plugin.name} ({plugin.value}): {describe(error)}") from error
    return as_defense(found, plugin.name)
