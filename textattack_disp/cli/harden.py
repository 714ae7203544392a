"""textattack-disp harden"""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from textattack_disp.cli.flags import given, with_flags
from textattack_disp.cli.tables import fail_gate, print_tables
from textattack_disp.cli.terminal import console, showing_progress
from textattack_disp.errors import InputError
from textattack_disp.hook import hush_textattack_import
from textattack_disp.options import Description, checked
from textattack_disp.text.printable import printable

_AUDIT_ROWS_A_MINUTE, _FEWEST_AUDIT_ROWS, _MOST_AUDIT_ROWS = 2, 10, 200


def _checked_minutes(minutes: float) -> float:
    if not 0 < minutes < float("inf"):
        raise InputError(f"--minutes must be above 0, not {minutes}")
    return minutes


@with_flags("head", "cutoff", "scores", "split", "text_column", "label_column", "label_map", "encoding", "seed")
def harden(
    model: Annotated[str, Option(help="A Hugging Face classifier: a hub name or a folder.")],
    data: Annotated[str, Option(help="Training texts, with labels or without: a file, or a hub data set.")],
    out: Annotated[Path, Option(help="The folder for the hardened model. Its audit goes beside it.")],
    minutes: Annotated[float, Option(help="The time for training.", callback=_checked_minutes)] = 30,
    audit_rows: Annotated[
        int | None, Option(min=0, help="Held-out rows to attack afterwards; 0 for no audit. Default: two a minute.")
    ] = None,
    remarks: Annotated[
        Path | None, Option(help="Remarks that change no label of yours, one a line, in place of the shipped ones.")
    ] = None,
    **flags: Any,
) -> None:
    """Fine-tune your classifier against attacks, and audit it before and after. The same command resumes."""
    hush_textattack_import()
    from textattack_disp.harden.run import harden as run

    options = checked(Description, given(flags))
    if audit_rows is None:
        audit_rows = min(_MOST_AUDIT_ROWS, max(_FEWEST_AUDIT_ROWS, round(_AUDIT_ROWS_A_MINUTE * minutes)))
    with showing_progress() as progress:
        record = run(model, data, out, options, minutes, audit_rows, progress, remarks)
    _show(record, out)


def _show(record: dict[str, Any], out: Path) -> None:
    from textattack_disp.harden.audit import as_table, audit_folder, is_worse

    lines = [f"Saved the hardened model in {out}."]
    if "audit" in record:
        print_tables([as_table(record)])
        lines = [record["conclusion"], *lines, f"The audit's reports and rows are in {audit_folder(out)}."]
        if is_worse(record["audit"]):
            fail_gate([" ".join(lines)])
    defenses = [part for name in ("none", str(out), f"{out}+doubt") for part in ("--defenses", name)]
    command = shlex.join(["textattack-disp", "audit", "--model", record["model"], *defenses, "--data"])
    for line in (*lines, "Next, audit both on your test data:", f"  {command} TEST_FILE"):
        console().print(printable(line))
