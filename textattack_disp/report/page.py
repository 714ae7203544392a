"""report.html: one file that holds its own styles, plots and script."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from textattack_disp.files import write_text
from textattack_disp.report import tables
from textattack_disp.report.comparison import Comparison
from textattack_disp.report.examples import chosen_examples, spelt_out
from textattack_disp.report.plots import accuracy_dots, defense_curves
from textattack_disp.report.verdict import Verdict, verdict_of
from textattack_disp.results.figures import Summary, as_json
from textattack_disp.results.folder import RunFolder
from textattack_disp.text.printable import printable


def write_report(folder: RunFolder, summary: Summary) -> None:
    write_text(folder.report, report_page(folder, summary))


def report_page(folder: RunFolder, summary: Summary) -> str:
    sections = [
        {
            "threat": threat,
            "curves": defense_curves(summary, threat),
            "dots": list(accuracy_dots(summary, threat)),
            "judgement": tables.judgement_table(summary, threat),
            "accuracy": tables.accuracy_table(summary, threat),
            "tricks": tables.trick_table(summary, threat),
            "targets": {row.defense: row.targets for row in summary.defenses_under(threat) if row.targets},
            "details": tables.detail_tables(summary, threat),
        }
        for threat in summary.threats
    ]
    return _render(
        "report.html.j2",
        settings=as_json(summary.settings),
        verdict=verdict_of(summary, folder.path),
        sent=tables.sent_line(summary),
        sections=sections,
        clean_edits={name: found for name, found in summary.clean_edits.items() if found.edits},
        defenses=list(dict.fromkeys(cell.defense for cell in summary.cells)),
        attacks=list(dict.fromkeys(cell.attack for cell in summary.cells)),
        examples=chosen_examples(folder.trials(), len(summary.cells)),
        trials=sum(cell.attacked for cell in summary.cells),
    )


def comparison_page(comparison: Comparison, runs: Mapping[str, Path], folder: Path) -> str:
    links = {name: quote(Path(os.path.relpath(path, folder), "report.html").as_posix()) for name, path in runs.items()}
    return _render("comparison.html.j2", verdict=comparison.verdict, standings=comparison.standings, links=links)


def notebook_page(verdict: Verdict) -> str:
    return _render("notebook.html.j2", verdict=verdict)


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": lambda value: printable(str(value)), "spelt_out": spelt_out}
    return environment
