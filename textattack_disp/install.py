"""Which of the two packages is installed: the full one, or the light one that has only `mend`, `guard` and `doubt`."""

from pathlib import Path

from textattack_disp.errors import InputError

IS_LITE = not (Path(__file__).parent / "shipped" / "channel").is_dir()


def needs_full_install(what: str) -> InputError:
    """The error for a part that the light package lacks."""
    return InputError(f"{what} needs the full package: uninstall textattack-disp-lite, and install textattack-disp")
