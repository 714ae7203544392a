"""One committed summary for each task. It keeps each text's outcome and no text, so it is all that resuming needs."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from benchmarks import common
from benchmarks.leaderboard.plan import ATTACKS, Cell, Task
from textattack_disp import load_defense
from textattack_disp.files import read_json_object, write_json
from textattack_disp.registry.attacks import ATTACKS as RECIPES
from textattack_disp.registry.defenses import DEFENSES

Outcome = Mapping[str, float]


class Summary:
    """Opening it drops the cells of an outdated attack or defence, and those that the plan no longer has."""

    def __init__(self, task: Task) -> None:
        self.task, self._path = task, common.RESULTS / f"leaderboard-{task.name}.json"
        stored = read_json_object(self._path) if self._path.exists() else {"trained": {}, "rows": {}}
        self.trained: dict[str, dict[str, Any]] = stored["trained"]
        self._cells: dict[Cell, dict[str, Any]] = {
            cell: found
            for cell in task.cells()
            if (found := stored["rows"].get(cell.row, {}).get(cell.column)) and found["versions"] == versions(cell)
        }

    def outcomes(self, cell: Cell) -> list[Outcome]:
        """In the order of the cell's texts."""
        series = self._cells.get(cell, {}).get("outcomes", {})
        rows = zip(*(map(float, numbers.split()) for numbers in series.values()), strict=True)
        return [dict(zip(series, row, strict=True)) for row in rows]

    def extend(self, cell: Cell, outcomes: Sequence[Outcome], seconds: float) -> None:
        rows = [*self.outcomes(cell), *outcomes]
        self._cells[cell] = {
            "versions": versions(cell),
            "seconds": round(self.seconds(cell) + seconds, 1),
            "outcomes": {name: " ".join(f"{row[name]:.4g}" for row in rows) for name in rows[0]},
        }

    def seconds(self, cell: Cell) -> float:
        return float(self._cells.get(cell, {}).get("seconds", 0))

    def forget(self, cell: Cell) -> None:
        self._cells.pop(cell, None)

    def note_trained(self, name: str, description: dict[str, Any]) -> None:
        """Training goes by the clock, so a model that was trained again is another one, and its cells must go."""
        if self.trained.get(name, {}).get("digest") != description["digest"]:
            self._cells = {c: found for c, found in self._cells.items() if name not in self.task.trained_for(c.row)}
        self.trained[name] = description

    def save(self) -> None:
        rows: dict[str, dict[str, Any]] = {}
        for cell in filter(self._cells.__contains__, self.task.cells()):
            rows.setdefault(cell.row, {})[cell.column] = self._cells[cell]
        about = {"victim": self.task.victim, "data": self.task.tests, "trained": self.trained}
        write_json(self._path, about | {"rows": rows})


def versions(cell: Cell) -> dict[str, str]:
    attack = {"attack": str(getattr(RECIPES.load(cell.column), "version", 1))} if cell.column in ATTACKS else {}
    return attack | {"defense": _defense_version(cell.task.split(cell.row)[1])}


@cache
def _defense_version(name: str) -> str:
    """Without loading a neural network."""
    from textattack_disp.defenses.guard import defense as guard
    from textattack_disp.papers.artifact import SHIPPED, Artifact

    match name:
        case "guard":
            return f"{guard._VERSION} {_defense_version('mend')}"
        case "channel":
            return f"{Artifact.open(SHIPPED / name).fingerprint} {_defense_version('mend')}"
        case "disp" | "disp+sc":
            return Artifact.open(SHIPPED / "disp").fingerprint
        case "mend" | "doubt":
            return str(load_defense(name).fingerprint)
    return str(getattr(DEFENSES.load(name), "fingerprint", None) or 1)
