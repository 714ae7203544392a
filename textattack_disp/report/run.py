"""A run's results, in Python."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textattack_disp.errors import InputError
from textattack_disp.report.comparison import Comparison, compare
from textattack_disp.report.exports import as_latex, as_markdown
from textattack_disp.report.page import comparison_page, notebook_page, report_page
from textattack_disp.report.tables import Table, all_tables, sent_line
from textattack_disp.report.verdict import Verdict, verdict_of
from textattack_disp.results.figures import as_json
from textattack_disp.results.folder import RunFolder, read_models
from textattack_disp.results.statistics import flat

if TYPE_CHECKING:
    from pandas import DataFrame


class _Results:
    path: Path
    verdict: Verdict
    tables: Sequence[Table]

    def to_markdown(self) -> str:
        """The verdict and all the tables as Markdown."""
        return as_markdown(self.tables, self.verdict.warnings, self.verdict.summed_up())

    def to_latex(self, title: str = "") -> str:
        """The tables as LaTeX, for the booktabs package, after any warnings.

        Args:
            title: Only the tables whose titles start with this, such as `Accuracy`.
        """
        chosen = [table for table in self.tables if table.title.casefold().startswith(title.casefold())]
        if title and not chosen:
            raise InputError(f"no table's title starts with {title!r}; they are {[t.title for t in self.tables]}")
        return as_latex(chosen, self.verdict.warnings)

    def __repr__(self) -> str:
        return str(self.verdict)

    def _repr_html_(self) -> str:
        return notebook_page(self.verdict)


class Run(_Results):
    """What `benchmark` returns. In a notebook it shows as its verdict.

    Args:
        path: A run folder, of this release or an earlier one.

    Attributes:
        path: The folder, which also holds `report.html`.
        verdict: What the run shows, in plain words. Its `recommended` is the defence to use, or None.
        figures: The settings and all figures, as typed objects.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.figures = RunFolder(self.path).summary()
        self.verdict, self.tables = verdict_of(self.figures, self.path), all_tables(self.figures)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The settings and all figures, as in `summary.json`."""
        return dict(as_json(self.figures))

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

    def to_html(self) -> str:
        """The page that `report.html` holds."""
        return report_page(RunFolder(self.path), self.figures)

    def __repr__(self) -> str:
        return "\n".join(filter(None, [sent_line(self.figures), str(self.verdict)]))


class Ranking(_Results, Mapping[str, Run]):
    """What `benchmark` returns for several models: a dictionary of their runs, with a verdict that ranks them.

    Args:
        path: The folder of an audit of several models.
        *later: To compare stored runs instead, the run folders that are held against `path`.
    """

    def __init__(self, path: str | Path, *later: str | Path) -> None:
        self.path = Path(later[-1] if later else path)
        folders = {str(each): RunFolder(Path(each)) for each in (path, *later)} if later else read_models(self.path)
        if not folders:
            raise InputError(f"{path} holds no audit of several models")
        self.runs = {name: Run(folder.path) for name, folder in folders.items()}
        summaries = {name: run.figures for name, run in self.runs.items()}
        self._comparison: Comparison = compare(folders, summaries, with_first=bool(later))
        self.verdict, self.tables = self._comparison.verdict, self._comparison.tables

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The `ranking`, best first, and each of the `models`' own summaries."""
        ranking = [
            {"model": place.name, "rank": place.rank, "tied_with": place.tied_with}
            | {
                key: value
                for name, figure in (
                    *{"mean": place.score, "clean": place.clean, "false_positive_rate": place.false_positives}.items(),
                    *place.levels.items(),
                )
                for key, value in flat(name, figure).items()
            }
            for place in self._comparison.standings[0].places
        ]
        return {"ranking": ranking, "models": {name: run.summary for name, run in self.runs.items()}}

    @property
    def table(self) -> "DataFrame":
        """A row for each model, best first: its rank, those that it ties with, and what is left at each level."""
        from pandas import DataFrame

        return DataFrame(self.summary["ranking"]).set_index("model")

    def to_html(self) -> str:
        """The page that ranks the runs, and links to each one's own."""
        return comparison_page(self._comparison, {name: run.path for name, run in self.runs.items()}, self.path)

    def __getitem__(self, name: str) -> Run:
        return self.runs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)
