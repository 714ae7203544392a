"""The shipped remarks, which training puts around a text to teach that what is beside the point changes nothing."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "shipped" / "remarks"


@cache
def shipped_remarks() -> tuple[str, ...]:
    """Every remark, in the order of the kinds' file names and then of their lines."""
    files = sorted(FOLDER.glob("*.txt"))
    return tuple(line for file in files for line in file.read_text(encoding="utf-8").splitlines())
