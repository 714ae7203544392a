"""textattack-disp report"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textattack_disp.cli.flags import given, with_flags
from textattack_disp.cli.tables import fail_gate, print_summary, print_verdict
from textattack_disp.cli.terminal import console
from textattack_disp.errors import InputError
from textattack_disp.files import write_text
from textattack_disp.options import GateOptions, checked
from textattack_disp.report.exports import write_texts
from textattack_disp.report.tables import sent_line
from textattack_disp.results.folder import FILES, MODELS, RunFolder, read_models
from textattack_disp.text.printable import printable


@with_flags(GateOptions)
def report(
    runs: Annotated[
        list[Path],
        Argument(metavar="DIR...", help="A run folder; or several, to compare with the first.", show_default=False),
    ],
    markdown: Annotated[Path | None, Option(help="Write the verdict and tables to this file as Markdown.")] = None,
    latex: Annotated[Path | None, Option(help="Write the tables to this file as LaTeX.")] = None,
    html: Annotated[Path | None, Option(help="Write the page here, and not into the last run's folder.")] = None,
    texts: Annotated[Path | None, Option(help="Write the texts that fooled the model to a .csv or .jsonl.")] = None,
    **flags: Any,
) -> None:
    """Print a run's verdict and figures, or compare runs on the same examples; write the page, and export."""
    from textattack_disp.report.gate import GateError, check_gate
    from textattack_disp.report.run import Ranking, Run

    gate = checked(GateOptions, given(flags))
    result = Ranking(*runs) if len(runs) > 1 or read_models(runs[0]) else Run(runs[0])
    everyone = list(result.values()) if isinstance(result, Ranking) else [result]
    kept = [result.path / MODELS, *(Path(run.figures.settings.data) for run in everyone)]
    kept += [run.path / name for run in everyone for name in FILES]
    _check_targets([path for path in (markdown, latex, html, texts) if path], kept)
    # Of runs that are held against an earlier one, the last is what is exported and gated.
    last = everyone[-1] if len(runs) > 1 else result
    usual = result.path / ("comparison.html" if len(runs) > 1 else "report.html")

    written = []
    try:
        _write(html or usual, result.to_html())
        written.append(f"Report: {html or usual}")
    except OSError as error:
        if html:
            raise
        written.append(f"{usual} could not be written ({error.strerror}); --html writes the page elsewhere.")
    if texts:
        if isinstance(last, Ranking):
            raise InputError(f"--texts takes one model's folder, such as {everyone[0].path}")
        count = write_texts(RunFolder(last.path).trials(), last.figures.settings.class_names, texts)
        written.append(f"{count} texts: {texts}")
    for target, export in ((markdown, result.to_markdown), (latex, result.to_latex)):
        if target:
            _write(target, export())
            written.append(f"Tables: {target}")
    if not any(map(_is_standard_output, filter(None, (markdown, latex, html)))):
        print_verdict(result.verdict)
        if isinstance(result, Run):
            print_summary(result.figures)
            written = [*filter(None, [sent_line(result.figures)]), *written]
        console().print("", *map(printable, written), sep="\n")
    try:
        check_gate(last, gate)
    except GateError as error:
        fail_gate(error.reasons)


def _check_targets(targets: Sequence[Path], kept: Sequence[Path]) -> None:
    precious = {path.resolve() for path in kept}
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
