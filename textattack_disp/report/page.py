"""report.html: one file that holds its own styles, plots and script."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from textattack_disp.files import write_text
from textattack_disp.report.comparison import Comparison
from textattack_disp.report.examples import chosen_examples, spelt_out
from textattack_disp.report.plots import accuracy_curves, accuracy_dots
from textattack_disp.report.tables import (
    Figures,
    accuracy_table,
    detail_tables,
    of_threat,
    sent_line,
    threats_in,
    trick_table,
)
from textattack_disp.report.verdict import verdict_of
from textattack_disp.results.folder import RunFolder
from textattack_disp.text.printable import printable


def write_report(folder: RunFolder, summary: Figures) -> None:
    write_text(folder.report, report_page(folder, summary))


def report_page(folder: RunFolder, summary: Figures) -> str:
    sections = [
        {
            "threat": threat,
            "accuracy": accuracy_table(summary, threat),
            "dots": list(accuracy_dots(summary, threat)),
            "curves": list(accuracy_curves(summary, threat)),
            "tricks": trick_table(summary, threat),
            "targets": {r["defense"]: r["targets"] for r in of_threat(summary, "defenses", threat) if r.get("targets")},
            "details": list(detail_tables(summary, threat)),
        }
        for threat in threats_in(summary)
    ]
    return _render(
        "report.html.j2",
        settings=summary["settings"],
        verdict=verdict_of(summary, folder.path),
        sent=sent_line(summary),
        sections=sections,
        clean_edits={name: found for name, found in summary["clean_edits"].items() if name != "none"},
        defenses=list(dict.fromkeys(cell["defense"] for cell in summary["cells"])),
        attacks=list(dict.fromkeys(cell["attack"] for cell in summary["cells"])),
        examples=chosen_examples(folder.trials(), len(summary["cells"])),
        trials=sum(cell["attacked"] for cell in summary["cells"]),
    )


def comparison_page(comparison: Comparison) -> str:
    return _render("comparison.html.j2", comparison=comparison)


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": lambda value: printable(str(value)), "spelt_out": spelt_out}
    return environment.get_template(template).render(values)
