"""What the tables share."""

from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.common import RESULTS
from textattack_disp.files import read_json_object
from textattack_disp.report.tables import Figures


def result(name: str) -> dict[str, Any]:
    return read_json_object(RESULTS / f"{name}.json")


def find(rows: Iterable[Figures], **wanted: str) -> Figures:
    return next((row for row in rows if all(row[key] == value for key, value in wanted.items())), {})


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))
