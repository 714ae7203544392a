"""Where a text stands in its file. Readers note it, so that rewriting needs no parser of its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

LINE_BREAK = regex.compile(r"\r\n?|\n")


class Span(NamedTuple):
    text: str
    start: int
    """In characters from the start of the file."""
    end: int
    spell: Callable[[str, str], str] = lambda text, _: LINE_BREAK.sub(" ", text)
    """What to write for another text, given what stands there now. By default a text keeps to its line."""


class Located(str):
    """A text and its spans. It has several if it spills over cells, or has a label in its middle."""

    spans: Sequence[Span]


def located(text: str, *spans: Span) -> Located:
    result = Located(text)
    result.spans = spans
    return result
