"""A lazy table of names, which other packages extend by entry points."""

from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from textattack_disp.errors import InputError, describe


class Registry:
    """Maps names to `module:object`. Our own names win over a plugin's."""

    def __init__(self, noun: str, group: str, entries: Mapping[str, str]) -> None:
        self.noun, self.group = noun, group
        self._entries = {name: EntryPoint(name, place, group) for name, place in entries.items()}
        self.own = tuple(entries)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.own, *(plugin.name for plugin in entry_points(group=self.group))]))

    def __contains__(self, name: object) -> bool:
        return name in self.own or name in list(self)

    def load(self, name: str) -> Any:
        try:
            return self._entry(name).load()
        except Exception as error:
            place = self._entry(name).value
            raise InputError(f"cannot load the {self.noun} {name} ({place}): {describe(error)}") from error

    def object_name(self, name: str) -> str:
        return self._entry(name).attr

    def plugin_version(self, name: str) -> str | None:
        """Changes with the package that supplies the entry. None for our own."""
        entry = self._entry(name)
        return None if name in self.own else f"{entry.value} {entry.dist.version if entry.dist else ''}"

    def _entry(self, name: str) -> EntryPoint:
        return self._entries.get(name) or entry_points(group=self.group)[name]
