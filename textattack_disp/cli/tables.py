"""A run's verdict and tables in the terminal, and its gate as an exit code."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table as Grid
from rich.text import Text
from typer import Exit

from textattack_disp.cli.terminal import console
from textattack_disp.report.tables import Table, headline_tables
from textattack_disp.report.verdict import Verdict
from textattack_disp.results.figures import Summary
from textattack_disp.text.printable import printable

# 1 is an error and 2 a wrong flag.
_GATE_FAILED = 3
_WIDEST_LINE = 110


def print_verdict(verdict: Verdict) -> None:
    _print_topic("Verdict", verdict.headline, "bold")
    print_tables(filter(None, [verdict.table]))
    for topic, text in verdict.below_table():
        _print_topic(topic, text, "yellow" if topic == "Warning" else "")
    if verdict.command:
        # On one line, so that it can be copied.
        console().print(f"  {verdict.command}", style="cyan")


def print_summary(summary: Summary) -> None:
    print_tables(headline_tables(summary))


def print_tables(tables: Iterable[Table]) -> None:
    out = console()
    if not out.is_terminal:
        out.width = 200
    for table in tables:
        shown = Grid(*table.header, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in shown.columns:
            column.overflow, column.no_wrap = "fold", False
        for row in table.rows:
            shown.add_row(*row)
        out.print(f"\n{table.title}", style="bold")
        out.print(shown, soft_wrap=False)
        out.print(table.caption, style="dim", soft_wrap=not out.is_terminal, width=min(out.width, _WIDEST_LINE))


def fail_gate(reasons: Sequence[str]) -> None:
    for reason in reasons:
        console(stderr=True).print(f"Failed: {printable(reason)}")
    if reasons:
        raise Exit(_GATE_FAILED)


def _print_topic(topic: str, text: str, style: str = "") -> None:
    out = console()
    line = Text.assemble("\n", (f"{topic}: ", "bold"), text, style=style)
    out.print(line, soft_wrap=not out.is_terminal, width=min(out.width, _WIDEST_LINE))
