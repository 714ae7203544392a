"""Figures and lists as they stand in a sentence."""

from collections.abc import Sequence

from msgspec.structs import astuple

from textattack_disp.results.statistics import Figure


def percent(share: float, digits: int = 0) -> str:
    """Never rounded to none or all."""
    # Halves go up, as a reader of the table's 57.5 expects.
    shown = round(100 * share + 1e-9, digits)
    return percent(share, digits + 1) if shown in (0, 100) and 1e-6 < share < 1 - 1e-6 else f"{shown:.{digits}f}%"


def rounded(figure: Figure | None, digits: int = 0) -> str:
    """In percent, with its interval."""
    if figure is None:
        return ""
    return f"{percent(figure.value, digits)} ({100 * figure.low:.{digits}f}-{100 * figure.high:.{digits}f})"


def exact(figure: Figure | None, scale: float = 100, digits: int = 1) -> str:
    if figure is None:
        return ""
    value, low, high = (f"{round(scale * number, digits) + 0.0:.{digits}f}" for number in astuple(figure))
    return f"{value} ({low}, {high})"


def points(figure: Figure) -> str:
    value, low, high = (f"{round(100 * number, 1) + 0.0:+.1f}" for number in astuple(figure))
    return f"{value} points ({low} to {high})"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(items: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(10, round(seconds, -1)):.0f} seconds"
    return counted(round(seconds / 60), "minute") if seconds < 5_400 else counted(round(seconds / 3_600), "hour")
