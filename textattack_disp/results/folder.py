"""A run folder. Trials are appended as they finish, so that the same command can resume or add cells."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.files import file_digest, read_json_object, sole_writer, write_json
from textattack_disp.results.trials import Cell, Trial, finished_lines, read_trials

FORMAT_VERSION = 2
FILES = ("settings.json", "trials.jsonl", "times.jsonl", "summary.json", "report.html")

# What version 1 could not set, as it behaved. Its trials lack the fields that `Trial` has defaults for.
_NEW_IN_VERSION_2: dict[str, Any] = {
    "query_budget": None,
    "split": None,
    "text_columns": [],
    "label_column": None,
    "label_map": {},
    "scores": None,
    "similarity": "minilm",
    "precision": "fp32",
    "defense_precision": "fp32",
}
_FIXED = ("limit", "seed", "candidates", "perturbations", *_NEW_IN_VERSION_2)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._settings, self._trials, self._times, self._summary, self.report = (path / name for name in FILES)

    @contextmanager
    def writing(self, settings: Mapping[str, Any]) -> Iterator[None]:
        with sole_writer(self.path):
            if self._settings.exists():
                settings = self._merged(settings)
            elif self._trials.exists() or self._summary.exists():
                raise InputError(f"{self.path} holds results but no settings.json; choose a new folder")
            write_json(self._settings, {"format_version": FORMAT_VERSION, **settings})
            for path in (self._trials, self._times):
                _drop_unfinished_line(path)
            yield

    def settings(self) -> dict[str, Any]:
        if not (self._settings.is_file() or self._summary.is_file()):
            raise InputError(f"{self.path} is not a run folder: it has no settings.json")
        stored = read_json_object(self._settings if self._settings.is_file() else self._summary)
        if (version := stored.pop("format_version", None)) not in (1, FORMAT_VERSION):
            raise InputError(f"{self.path} has format version {version!r}; this release reads 1 to {FORMAT_VERSION}")
        settings: dict[str, Any] = _NEW_IN_VERSION_2 | stored.get("settings", stored)
        if lacking := {"model", "data", "threats", "class_names"} - set(settings):
            raise InputError(f"the settings in {self.path} are damaged: they lack {min(lacking)!r}")
        return settings

    def earlier_settings(self) -> dict[str, Any] | None:
        return self.settings() if self._settings.is_file() else None

    def trials(self) -> Iterator[Trial]:
        return read_trials(self._trials)

    def append(self, cell: Cell, trials: Iterable[Trial], seconds: Mapping[str, float]) -> None:
        """Times are kept apart, so that the trials are the same however the run went."""
        with self._trials.open("a", encoding="utf-8", newline="") as file:
            file.writelines(trial.to_line() for trial in trials)
        with self._times.open("a", encoding="utf-8", newline="") as file:
            file.write(json.dumps({**cell._asdict(), **seconds}) + "\n")

    def summary(self) -> dict[str, Any]:
        """The stored summary if it is that of the present trials, or else a new one."""
        settings = self.settings()
        if not self._trials.is_file():
            raise InputError(f"{self.path} has no trials.jsonl")
        current = {"format_version": FORMAT_VERSION, "settings": settings, "trials_sha256": file_digest(self._trials)}
        try:
            stored = read_json_object(self._summary)
        except (FileNotFoundError, InputError):
            stored = {}
        if all(stored.get(key) == value for key, value in current.items()):
            return stored

        from textattack_disp.results.summary import summarise

        return current | summarise(self.trials(), settings, self._seconds())

    def write_summary(self) -> dict[str, Any]:
        write_json(self._summary, summary := self.summary())
        return summary

    def _seconds(self) -> dict[Cell, Counter[str]]:
        totals: dict[Cell, Counter[str]] = {}
        for number, line in finished_lines(self._times) if self._times.exists() else ():
            try:
                row = json.loads(line)
                totals.setdefault(Cell(*map(row.pop, Cell._fields)), Counter()).update(row)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise InputError(f"{self._times}, line {number} is damaged; deleting it loses only times") from error
        return totals

    def _merged(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The folder's settings with any new attacks, defences and threat models. Nothing else may differ."""
        earlier, merged = self.settings(), json.loads(json.dumps(settings))
        for key in ("attacks", "defenses", "threats"):
            merged[key] = list(dict.fromkeys([*earlier.get(key, []), *settings[key]]))
        for key in ("fingerprints", "unstable"):
            merged[key] = {**earlier.get(key, {}), **settings[key]}
        changed = [key for key in _FIXED if earlier.get(key) != merged[key]]
        changed += [
            key for key, value in earlier.get("fingerprints", {}).items() if merged["fingerprints"][key] != value
        ]
        if changed:
            raise InputError(f"{self.path} holds a run that differs in {', '.join(changed)}; choose a new folder")
        return dict(merged)


def _drop_unfinished_line(path: Path) -> None:
    with path.open("a+b") as file:
        file.seek(0)
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
