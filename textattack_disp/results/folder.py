"""A run folder. Trials are appended as they finish, so that the same command can resume or add cells."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from msgspec import Struct, ValidationError, convert, structs

from textattack_disp.errors import InputError, OtherRunError
from textattack_disp.files import file_digest, read_json_object, replacing, sole_writer, write_json, write_text
from textattack_disp.results.figures import Summary, as_json, summary_from_json
from textattack_disp.results.record import FORMAT_VERSION, Record, read_record
from textattack_disp.results.trials import Cell, Trial, finished_lines, read_trials

FILES = (
    "settings.json",
    "trials.jsonl",
    "times.jsonl",
    "summary.json",
    "report.html",
    "answers.sqlite",
    "outdated.jsonl",
)
MODELS = "models.json"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._settings, self._trials, self._times, self._summary, *others = (path / name for name in FILES)
        self.report, self.answers, self._outdated = others
        self.guard = path / "guard"

    @property
    def has_begun(self) -> bool:
        return self._settings.exists() or self.answers.exists()

    def is_finished(self) -> bool:
        return self._trials.is_file() and self._summary.is_file() and self.summary().complete

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder, and keeps other writers out."""
        with ExitStack() as stack:
            try:
                stack.enter_context(sole_writer(self.path))
            except InputError as error:
                raise OtherRunError(str(error)) from None
            if (self.path / MODELS).exists():
                raise OtherRunError(f"{self.path} holds an audit of several models; choose a new folder")
            if not self._settings.exists() and (self._trials.exists() or self._summary.exists()):
                raise OtherRunError(f"{self.path} holds results but no settings.json; choose a new folder")
            yield

    def record(self) -> Record:
        if not (self._settings.is_file() or self._summary.is_file()):
            raise InputError(f"{self.path} is not a run folder: it has no settings.json")
        record = read_record(read_json_object(self._settings if self._settings.is_file() else self._summary), self.path)
        if not record.cells and self._trials.is_file():
            # They were not recorded before format version 3.
            return replace(record, cells=tuple(dict.fromkeys(trial.cell for trial in self.trials())))
        return record

    def earlier_record(self) -> Record | None:
        return self.record() if self._settings.is_file() else None

    def write_record(self, record: Record) -> None:
        write_json(self._settings, {"format_version": FORMAT_VERSION, **as_json(record)})

    def drop_unfinished_lines(self) -> None:
        """Makes the files, if they are not there yet."""
        for path in (self._trials, self._times):
            with path.open("a+b") as file:
                file.seek(0)
                file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))

    def trials(self) -> Iterator[Trial]:
        return read_trials(self._trials)

    def append(self, cell: Cell, trials: Iterable[Trial], seconds: Mapping[str, float]) -> None:
        """Times are kept apart, so that the trials are the same however the run went."""
        with self._trials.open("a", encoding="utf-8", newline="") as file:
            file.writelines(trial.to_line() for trial in trials)
        with self._times.open("a", encoding="utf-8", newline="") as file:
            file.write(json.dumps({**cell._asdict(), **seconds}) + "\n")

    def count_sent(self, texts: int) -> None:
        with self._times.open("a", encoding="utf-8", newline="") as file:
            file.write(json.dumps({"sent": texts}) + "\n")

    def remove(self, is_unwanted: Callable[[Trial], object], *, keep: bool = False) -> int:
        """Takes trials out, so that they are run again. With `keep`, they move to outdated.jsonl."""
        lines = zip(finished_lines(self._trials), self.trials(), strict=True)
        unwanted = {number: (line, trial.cell) for (number, line), trial in lines if is_unwanted(trial)}
        if unwanted and keep:
            with self._outdated.open("ab") as file:
                file.writelines(line for line, _ in unwanted.values())
            self._forget_times({cell for _, cell in unwanted.values()})
        if unwanted:
            with replacing(self._trials) as scratch, scratch.open("wb") as file:
                file.writelines(line for number, line in finished_lines(self._trials) if number not in unwanted)
        return len(unwanted)

    def summary(self) -> Summary:
        """The stored summary if it is that of the present trials, or else a new one."""
        record = self.record()
        if not self._trials.is_file():
            raise InputError(f"{self.path} has no trials.jsonl")
        seconds, sent = self._costs()
        marks = {"format_version": FORMAT_VERSION, "trials_sha256": file_digest(self._trials), "texts_sent": sent}
        with suppress(FileNotFoundError, ValueError, TypeError):
            stored = read_json_object(self._summary)
            if all(stored.get(key) == value for key, value in (marks | {"settings": as_json(record)}).items()):
                return summary_from_json(stored)

        from textattack_disp.results.summary import summarise

        return structs.replace(summarise(self.trials(), record, seconds), **marks)

    def write_summary(self) -> Summary:
        write_json(self._summary, as_json(summary := self.summary()))
        return summary

    def _forget_times(self, cells: set[Cell]) -> None:
        seconds, sent = self._costs()
        rows = [{**cell._asdict(), **totals} for cell, totals in seconds.items() if cell not in cells]
        write_text(self._times, "".join(json.dumps(row) + "\n" for row in [*rows, {"sent": sent or 0}]))

    def _costs(self) -> tuple[dict[Cell, Counter[str]], int | None]:
        """Each cell's seconds, and the texts sent to a model function."""
        totals: dict[Cell, Counter[str]] = {}
        sent = 0
        for number, line in finished_lines(self._times) if self._times.exists() else ():
            try:
                if "sent" in (row := json.loads(line)):
                    sent += row["sent"]
                else:
                    totals.setdefault(Cell(*map(row.pop, Cell._fields)), Counter()).update(row)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise InputError(f"{self._times}, line {number} is damaged; deleting it loses only times") from error
        return totals, sent or None


class _Models(Struct):
    format_version: Literal[1]
    models: dict[str, str]


def read_models(path: Path) -> dict[str, RunFolder]:
    """The run folder of each model, if `path` holds an audit of several."""
    if not (path / MODELS).is_file():
        return {}
    try:
        return {
            name: RunFolder(path / own)
            for name, own in convert(read_json_object(path / MODELS), _Models).models.items()
        }
    except ValidationError as error:
        raise InputError(f"{path / MODELS} is damaged, or of a later release: {error}") from error


def write_models(path: Path, folders: Mapping[str, RunFolder]) -> None:
    path.mkdir(parents=True, exist_ok=True)
    write_json(path / MODELS, as_json(_Models(1, {name: folder.path.name for name, folder in folders.items()})))
