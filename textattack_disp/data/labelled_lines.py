"""A text on each line: alone, beside fastText's labels, or after a class number as in the Stanford sentiment sets."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import regex

from textattack_disp.data.files import Record, raw_lines, read_lines
from textattack_disp.data.spans import LINE_BREAK, Span, located

_FASTTEXT = regex.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,(?=\s))?(?:\s+|$)")
_NUMBER_FIRST = regex.compile(r"^([+-]?[0-9]{1,3}) +(?=[^\t]*$)")


def label_pattern(path: Path, encoding: str | None, start: str) -> "regex.Pattern[str] | None":
    first, *others = LINE_BREAK.split(start.strip())
    if _FASTTEXT.search(first) or ("\t" not in first and len(_FASTTEXT.findall(start)) > len(others) / 2):
        return _FASTTEXT
    lines = (line for _, line in read_lines(path, encoding) if line.strip())
    return _NUMBER_FIRST if start.strip() and all(map(_NUMBER_FIRST.match, lines)) else None


def read_plain_lines(path: Path, encoding: str | None) -> Iterator[Record]:
    for number, start, line in raw_lines(path, encoding):
        text = line.rstrip("\r\n")
        yield f"{path}, line {number}", {"text": located(text, Span(text, start, start + len(text)))}


def read_labelled_lines(path: Path, encoding: str | None, pattern: "regex.Pattern[str]") -> Iterator[Record]:
    for place, record in read_plain_lines(path, encoding):
        line, start = record["text"], record["text"].spans[0].start
        if line.strip():
            found = list(pattern.finditer(line))
            ends = [0, *(end for each in found for end in each.span()), len(line)]
            spans = [Span(line[a:b], start + a, start + b) for a, b in list(pairwise(ends))[::2] if a < b]
            text, labels = "".join(span.text for span in spans), [each[1] for each in found]
            label = labels if len(labels) > 1 else next(iter(labels), None)
            yield place, {"text": located(text.strip() if pattern is _FASTTEXT else text, *spans), "label": label}
