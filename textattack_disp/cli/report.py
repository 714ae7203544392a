"""textattack-disp report"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textattack_disp.cli.tables import FailUnder, apply_gate, print_summary
from textattack_disp.cli.terminal import console
from textattack_disp.errors import InputError
from textattack_disp.text.printable import printable


def report(
    run: Annotated[Path, Argument(metavar="DIR", help="A run folder.", show_default=False)],
    markdown: Annotated[Path | None, Option(help="Write the tables to this file as Markdown.")] = None,
    latex: Annotated[Path | None, Option(help="Write the tables to this file as LaTeX.")] = None,
    texts: Annotated[Path | None, Option(help="Write the texts that fooled the model to a .csv or .jsonl.")] = None,
    fail_under: FailUnder = None,
) -> None:
    """Print a run's figures, write its report.html again, and export it."""
    from textattack_disp.files import write_text
    from textattack_disp.results.exports import as_latex, as_markdown, write_texts
    from textattack_disp.results.folder import FILES, RunFolder
    from textattack_disp.results.report import write_report

    folder = RunFolder(run)
    summary = folder.summary()
    precious = {path.resolve() for path in (*(run / name for name in FILES), Path(summary["settings"]["data"]))}
    for path in filter(None, (markdown, latex, texts)):
        if path.resolve() in precious:
            raise InputError(f"{path} belongs to the run; choose another name")
        if not path.parent.is_dir():
            raise InputError(f"{path.parent}: no such folder")

    written = [f"Report: {folder.report}"]
    if texts:
        written.append(f"{write_texts(folder.trials(), summary['settings']['class_names'], texts)} texts: {texts}")
    for target, export in ((markdown, as_markdown), (latex, as_latex)):
        if target:
            write_text(target, export(summary))
            written.append(f"Tables: {target}")
    write_report(folder, summary)
    print_summary(summary)
    for line in written:
        console().print(printable(line))
    apply_gate(summary, fail_under)
