"""textattack-disp report"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textattack_disp.cli.tables import FailUnder, apply_gate, print_findings, print_summary, print_tables, print_verdict
from textattack_disp.cli.terminal import console
from textattack_disp.errors import InputError
from textattack_disp.files import write_text
from textattack_disp.report.exports import as_latex, as_markdown, write_texts
from textattack_disp.report.tables import Figures, all_tables
from textattack_disp.report.verdict import verdict_of
from textattack_disp.results.folder import FILES, RunFolder
from textattack_disp.text.printable import printable


def report(
    runs: Annotated[
        list[Path],
        Argument(metavar="DIR...", help="A run folder; or several, to compare with the first.", show_default=False),
    ],
    markdown: Annotated[Path | None, Option(help="Write the verdict and tables to this file as Markdown.")] = None,
    latex: Annotated[Path | None, Option(help="Write the tables to this file as LaTeX.")] = None,
    html: Annotated[Path | None, Option(help="Write the page here, and not into the last run's folder.")] = None,
    texts: Annotated[Path | None, Option(help="Write the texts that fooled the model to a .csv or .jsonl.")] = None,
    fail_under: FailUnder = None,
) -> None:
    """Print a run's verdict and figures, or compare runs on the same examples; write the page, and export."""
    from textattack_disp.report.comparison import compare
    from textattack_disp.report.page import comparison_page, report_page

    folders = list(map(RunFolder, runs))
    summaries = [folder.summary() for folder in folders]
    _check_targets([path for path in (markdown, latex, html, texts) if path], runs, summaries)
    folder, summary = folders[-1], summaries[-1]
    comparison = compare(folders, summaries) if len(runs) > 1 else None
    verdict = verdict_of(summary, folder.path)
    if comparison:
        findings, warnings, tables = comparison.findings, comparison.warnings, comparison.tables
        page, usual = comparison_page(comparison), folder.path / "comparison.html"
    else:
        findings, warnings, tables = verdict.summed_up(), verdict.warnings, all_tables(summary)
        page, usual = report_page(folder, summary), folder.report

    written = []
    try:
        _write(html or usual, page)
        written.append(f"Report: {html or usual}")
    except OSError as error:
        if html:
            raise
        written.append(f"{usual} could not be written ({error.strerror}); --html writes the page elsewhere.")
    if texts:
        written.append(f"{write_texts(folder.trials(), summary['settings']['class_names'], texts)} texts: {texts}")
    for target, text in ((markdown, as_markdown(tables, warnings, findings)), (latex, as_latex(tables, warnings))):
        if target:
            _write(target, text)
            written.append(f"Tables: {target}")
    if not any(map(_is_standard_output, filter(None, (markdown, latex, html)))):
        if comparison:
            print_findings(findings, warnings)
            print_tables(tables)
        else:
            print_verdict(verdict)
            print_summary(summary, with_warnings=False)
        console().print(*map(printable, written), sep="\n")
    apply_gate(summary, fail_under)


def _check_targets(targets: Sequence[Path], runs: Sequence[Path], summaries: Sequence[Figures]) -> None:
    data = [Path(summary["settings"]["data"]) for summary in summaries]
    precious = {path.resolve() for path in (*(run / name for run in runs for name in FILES), *data)}
    for path in targets:
        if path.resolve() in precious:
            raise InputError(f"{path} belongs to the run; choose another name")
        if not path.parent.is_dir():
            raise InputError(f"{path.parent}: no such folder")
    if len({path.resolve() for path in targets}) < len(targets):
        raise InputError("two exports are given the same file")


def _write(path: Path, text: str) -> None:
    if _is_standard_output(path):
        sys.stdout.write(text)
    else:
        write_text(path, text)


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return not path.samefile(os.devnull) and os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False
