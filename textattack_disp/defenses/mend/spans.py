"""What `mend` says of a stretch of text."""

from typing import NamedTuple


class Reading(NamedTuple):
    """What may have been meant, and how likely that is."""

    text: str
    probability: float


class Span(NamedTuple):
    """The characters `start:end` of a text. Its readings, likeliest first, include `written` and sum to one."""

    start: int
    end: int
    written: str
    readings: tuple[Reading, ...]
