"""A run's verdict and tables in the terminal, and its gate as an exit code."""

from collections.abc import Iterable
from typing import Annotated

from rich import box
from rich.table import Table as Grid
from rich.text import Text
from typer import Exit, Option

from textattack_disp.cli.terminal import console
from textattack_disp.report.tables import Figures, Table, headline_tables, notes, sent_line
from textattack_disp.report.verdict import Verdict
from textattack_disp.results.gate import as_share, shortfalls
from textattack_disp.text.printable import printable

# 1 is an error and 2 a wrong flag.
_GATE_FAILED = 3
_WIDEST_LINE = 110

FailUnder = Annotated[
    float | None,
    Option(
        help="Exit with 3 if a defence's worst-case accuracy is under this: 0.7, or 70.",
        callback=lambda floor: None if floor is None else as_share(floor),
    ),
]


def print_verdict(verdict: Verdict) -> None:
    print_findings(verdict.summed_up(), verdict.warnings)
    _print_topic("Next", verdict.advice)
    if verdict.command:
        # On one line, so that it can be copied.
        console().print(f"  {verdict.command}", style="cyan")


def print_findings(findings: Iterable[tuple[str, str]], warnings: Iterable[str]) -> None:
    for topic, text in findings:
        _print_topic(topic, text, "bold" if topic == "Verdict" else "")
    for warning in warnings:
        _print_topic("Warning", warning, "yellow")


def print_summary(summary: Figures, *, with_warnings: bool = True) -> None:
    print_tables(headline_tables(summary))
    if sent := sent_line(summary):
        console().print(sent)
    print_findings([], notes(summary) if with_warnings else [])


def print_tables(tables: Iterable[Table]) -> None:
    out = console()
    if not out.is_terminal:
        out.width = 200
    for table in tables:
        shown = Grid(*table.header, box=box.SIMPLE_HEAD)
        for column in shown.columns:
            column.overflow, column.no_wrap = "fold", False
        for row in table.rows:
            shown.add_row(*row)
        out.print(f"\n{table.title}", style="bold")
        out.print(table.caption, soft_wrap=not out.is_terminal)
        out.print(shown, soft_wrap=False)


def apply_gate(summary: Figures, floor: float | None) -> None:
    if floor is not None and (reasons := shortfalls(summary, floor)):
        for reason in reasons:
            console(stderr=True).print(f"Failed: {printable(reason)}")
        raise Exit(_GATE_FAILED)


def _print_topic(topic: str, text: str, style: str = "") -> None:
    out = console()
    line = Text.assemble("\n", (f"{topic}: ", "bold"), text, style=style)
    out.print(line, soft_wrap=not out.is_terminal, width=min(out.width, _WIDEST_LINE))
