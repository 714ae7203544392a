"""A run folder. Trials are appended as they finish, so that the same command can resume or add cells."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.files import read_json_object, sole_writer, write_json
from textattack_disp.results.summary import summarise
from textattack_disp.results.trials import Trial, read_trials

FORMAT_VERSION = 1


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._trials, self._settings = path / "trials.jsonl", path / "settings.json"

    @contextmanager
    def writing(self, settings: Mapping[str, Any]) -> Iterator[None]:
        with sole_writer(self.path):
            if self._settings.exists():
                settings = self._merged(settings)
                self._drop_unfinished_line()
            elif self._trials.exists() or (self.path / "summary.json").exists():
                raise InputError(f"{self.path} holds results but no settings.json; choose a new folder")
            write_json(self._settings, {"format_version": FORMAT_VERSION, **settings})
            self._trials.touch()
            yield

    def trials(self) -> Iterator[Trial]:
        return read_trials(self._trials)

    def append(self, trials: Iterable[Trial]) -> None:
        with self._trials.open("a", encoding="utf-8", newline="") as file:
            file.writelines(trial.to_line() for trial in trials)

    def write_summary(self) -> dict[str, Any]:
        settings = read_json_object(self._settings)
        summary = {"format_version": settings.pop("format_version"), "settings": settings, **summarise(self.trials())}
        write_json(self.path / "summary.json", summary)
        return summary

    def _merged(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The folder's settings with any new attacks, defences and threat models. Nothing else may differ."""
        earlier = read_json_object(self._settings)
        if (version := earlier.pop("format_version", None)) != FORMAT_VERSION:
            raise InputError(f"{self.path} has format version {version!r}; this release reads {FORMAT_VERSION}")
        merged = dict(settings)
        for key in ("attacks", "defenses", "threats"):
            merged[key] = list(dict.fromkeys([*earlier.get(key, []), *settings[key]]))
        merged["fingerprints"] = {**earlier.get("fingerprints", {}), **settings["fingerprints"]}
        changed = [key for key in ("limit", "seed", "candidates", "perturbations") if earlier.get(key) != merged[key]]
        changed += [
            key for key, value in earlier.get("fingerprints", {}).items() if merged["fingerprints"][key] != value
        ]
        if changed:
            raise InputError(f"{self.path} holds a run that differs in {', '.join(changed)}; choose a new folder")
        return merged

    def _drop_unfinished_line(self) -> None:
        if self._trials.exists():
            with self._trials.open("r+b") as file:
                file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
