"""A run's summary as tables for the terminal."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.table import Table

from textattack_disp.cli.terminal import console, printable

_THREATS = {
    "transfer": "the attacker queries the undefended model",
    "adaptive": "the attacker queries the defended model",
}
_OVERALL = {"mean": "mean_accuracy", "worst case": "worst_case_accuracy", "share recovered": "share_recovered"}


def print_summary(summary: Mapping[str, Any]) -> None:
    settings, out = summary["settings"], console()
    out.print(f"\nVictim: {printable(settings['model'])}\nData:   {printable(settings['data'])}")
    for threat in settings["threats"]:
        rows = [row for row in summary["defenses"] if row["threat"] == threat and row["n"]]
        cells = {(cell["attack"], cell["defense"]): cell for cell in summary["cells"] if cell["threat"] == threat}
        if not rows:
            continue
        table = Table("", *(printable(row["defense"]) for row in rows), box=box.SIMPLE_HEAD)
        for column in table.columns:
            column.overflow, column.no_wrap = "fold", False
        table.add_row("clean", *(_figure(row, "clean_accuracy") for row in rows), end_section=True)
        for attack in dict.fromkeys(attack for attack, _ in cells):
            figures = [_figure(cells.get((attack, row["defense"]), {}), "accuracy") for row in rows]
            table.add_row(printable(attack), *figures)
        table.add_section()
        for title, name in _OVERALL.items():
            if any(name in row for row in rows):
                table.add_row(title, *(_figure(row, name) for row in rows))
        sizes = sorted({cell["n"] for cell in cells.values()})
        out.print(f"\nThreat model: {threat} ({_THREATS[threat]})")
        out.print(f"Accuracy in % with 95% intervals, n = {', '.join(map(str, sizes))}")
        if not out.is_terminal:
            out.width = 200
        out.print(table, soft_wrap=False)
        if len({frozenset(row["attacks"]) for row in rows}) > 1:
            out.print("These defences did not all face the same attacks, so their last rows cannot be compared.")
        for (attack, defense), cell in cells.items():
            if cell["errors"]:
                out.print(
                    printable(f"{attack} against {defense} raised on {cell['errors']} examples, counted as wrong.")
                )


def _figure(figures: Mapping[str, Any], name: str) -> str:
    if figures.get(name) is None:
        return ""
    low, high = figures[f"{name}_interval"]
    return f"{100 * figures[name]:.1f} ({100 * low:.0f}, {100 * high:.0f})"
