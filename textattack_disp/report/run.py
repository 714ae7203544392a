"""A run's results, in Python."""

from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textattack_disp.errors import InputError
from textattack_disp.report.exports import as_latex, as_markdown
from textattack_disp.report.tables import Table, all_tables, headline_tables, sent_line
from textattack_disp.report.verdict import Verdict, verdict_of
from textattack_disp.results.folder import RunFolder

if TYPE_CHECKING:
    from pandas import DataFrame


class Run:
    """What `benchmark` returns. In a notebook it shows as its verdict and tables.

    Args:
        path: A run folder, of this release or an earlier one.

    Attributes:
        path: The folder, which also holds `report.html`.
        summary: The settings and all figures, as in `summary.json`.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.summary: dict[str, Any] = RunFolder(self.path).summary()

    @cached_property
    def verdict(self) -> Verdict:
        """What the run shows, in plain words. Its `recommended` is the defence to use, or None."""
        return verdict_of(self.summary, self.path)

    @cached_property
    def trials(self) -> "DataFrame":
        """A row for each example under each attack, defence and threat model: `trials.jsonl`, with an `outcome`."""
        from pandas import DataFrame

        rows = [trial.to_row() | {"outcome": trial.outcome} for trial in RunFolder(self.path).trials()]
        return DataFrame(rows).astype({"prediction": "Int64", "clean_prediction": "Int64"} if rows else {})

    @property
    def table(self) -> "DataFrame":
        """A row for each threat model, attack and defence: its accuracy, clean and under attack, as shares."""
        from pandas import DataFrame

        keys = ["threat", "attack", "defense"]
        figures = ["n", "clean_accuracy", "attacked", "accuracy", "accuracy_interval", "queries", "errors"]
        return DataFrame(self.summary["cells"], columns=keys + figures).set_index(keys)

    def to_markdown(self) -> str:
        """The verdict and all the tables as Markdown."""
        return as_markdown(all_tables(self.summary), self.verdict.warnings, self.verdict.summed_up())

    def to_latex(self, title: str = "") -> str:
        """The tables as LaTeX, for the booktabs package, after any warnings.

        Args:
            title: Only the tables whose titles start with this, such as `Accuracy`.
        """
        tables = all_tables(self.summary)
        if not (chosen := [table for table in tables if table.title.casefold().startswith(title.casefold())]) and title:
            raise InputError(f"no table's title starts with {title!r}; they are {[table.title for table in tables]}")
        return as_latex(chosen, self.verdict.warnings)

    def __repr__(self) -> str:
        tables = [f"{t.title}\n{_frame(t).to_string(index=False)}\n{t.caption}" for t in headline_tables(self.summary)]
        return "\n\n".join([*self._remarks(), *tables])

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(remark)}</p>" for remark in self._remarks()]
        for table in headline_tables(self.summary):
            body = _frame(table).to_html(index=False)
            parts.append(f"<h4>{escape(table.title)}</h4>{body}<p><small>{escape(table.caption)}</small></p>")
        return f"<div class='tex2jax_ignore mathjax_ignore'>{''.join(parts)}</div>"

    def _remarks(self) -> list[str]:
        return [*str(self.verdict).split("\n"), *filter(None, [sent_line(self.summary)])]


def _frame(table: Table) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(table.rows, columns=table.header)
