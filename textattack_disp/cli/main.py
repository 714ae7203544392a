"""The command's entry point. Heavy libraries are imported inside each command, so that --help is quick."""

import io
import sys

from typer import Typer

from textattack_disp.cli.restore import restore
from textattack_disp.cli.terminal import show_notices
from textattack_disp.cli.train import train
from textattack_disp.errors import InputError
from textattack_disp.install import IS_LITE, needs_full_install
from textattack_disp.text.printable import printable

_FULL_ONLY = ("audit", "bench", "demo", "fetch", "harden", "report")
_FORMAT_READERS = {"pyarrow": "pyarrow", "python_calamine": "python-calamine"}

app = Typer(
    help="Attack a text classifier, defend it, and compare.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
if IS_LITE:
    app.command()(restore)
else:
    from textattack_disp.cli.audit import audit, bench, demo
    from textattack_disp.cli.fetch import fetch
    from textattack_disp.cli.harden import harden
    from textattack_disp.cli.report import report

    for command in (audit, restore, harden, bench, report, demo, fetch):
        app.command()(command)
app.add_typer(train, name="train")


def _run() -> None:
    if IS_LITE and sys.argv[1:2] and sys.argv[1] in _FULL_ONLY:
        raise needs_full_install(f"the command {sys.argv[1]!r}")
    try:
        app()
    except ModuleNotFoundError as error:
        if IS_LITE and (package := _FORMAT_READERS.get(str(error.name))):
            raise InputError(f"this kind of file needs one more package: pip install {package}") from error
        raise


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    show_notices()
    try:
        _run()
    except Exception as error:
        # Libraries in Rust, such as safetensors and tokenizers, report a full disk with error types of their own.
        if not (isinstance(error, InputError | OSError) or "(os error " in str(error)):
            raise
        print(f"error: {printable(str(error))}", file=sys.stderr)
        raise SystemExit(1) from None
