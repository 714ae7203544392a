"""The text, lines and JSON records of a file, gzipped or not."""

import gzip
import json
import json.scanner
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from textattack_disp.data.spans import Span, located
from textattack_disp.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000
_BYTE_ORDER_MARK = "\ufeff"

# A row's place, for error messages, and its fields.
Record = tuple[str, dict[str, Any]]
# A line's number, from 1, its offset in characters, and its text with the line ending.
Line = tuple[int, int, str]


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def opener(path: Path) -> Callable[..., IO[Any]]:
    return gzip.open if path.suffix.lower() == ".gz" else open


def read_text(path: Path, encoding: str | None = None, size: int = -1) -> str:
    """All of it, or `size` characters on each side of a whole line. A byte-order mark becomes a space."""
    with _opened(path, encoding) as file:
        text = _checked_start(path, file.read(size) + file.readline(MAX_LINE_CHARACTERS) + file.read(size))
    return f" {text[1:]}" if text.startswith(_BYTE_ORDER_MARK) else text


def read_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line's number, from 1, and its text without the line ending."""
    return ((number, line.rstrip("\r\n")) for number, _, line in raw_lines(path, encoding))


def raw_lines(path: Path, encoding: str | None) -> Iterator[Line]:
    with _opened(path, encoding) as file:
        end = 0
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 2), ""), start=1):
            if len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
                raise InputError(f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters")
            end += len(line)
            # Files that were joined have a mark where each began.
            line = (_checked_start(path, line) if number <= 2 else line).removeprefix(_BYTE_ORDER_MARK)
            yield number, end - len(line), line


def read_records(path: Path, encoding: str | None = None, *, locate: bool = False) -> Iterator[Record]:
    """The objects of a JSON Lines file. Blank lines are skipped."""
    for number, start, line in raw_lines(path, encoding):
        if line.strip():
            record = parse_json(path, line.rstrip(), number, start if locate else None)
            if not isinstance(record, dict):
                raise InputError(f"{path}, line {number}: not a JSON object; expected JSON Lines, one object a line")
            yield f"{path}, line {number}", record


def parse_json(path: Path, text: str, line: int, start: int | None) -> Any:
    """Given the `start` of `text` in its file, strings come located, which is slower."""
    try:
        return json.loads(text) if start is None else _locating_decoder(start).decode(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not JSON ({error.msg}, column {error.colno})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {line}: not JSON that can be read ({error})") from error


def _locating_decoder(start: int) -> Any:
    def locate(source: str, at: int, strict: bool) -> tuple[str, int]:
        text, end = parse_string(source, at, strict)
        return located(text, Span(text, start + at - 1, start + end, _as_json)), end

    decoder: Any = json.JSONDecoder()
    parse_string, decoder.parse_string = decoder.parse_string, locate
    # The scanner written in C would not call it.
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder


def _as_json(text: str, old: str) -> str:
    return json.dumps(text, ensure_ascii=old.isascii())


@contextmanager
def _opened(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    if not path.exists():
        raise InputError(f"{path}: no such file")
    try:
        with opener(path)(path, "rt", encoding=encoding or "utf-8", newline="") as file:
            yield file
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding or 'UTF-8'} text ({getattr(error, 'reason', error)}); name its encoding with "
            "--encoding, such as cp1252 (Excel's CSV on Windows), latin-1 or utf-16"
        ) from error
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is no text encoding; try utf-8, cp1252, latin-1 or utf-16") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _checked_start(path: Path, text: str) -> str:
    if text[:200].count("\0") * 4 > len(text[:200]):
        raise InputError(
            f"{path} is full of NUL characters, as UTF-16 is when read as something else; "
            "if it is text, give --encoding utf-16-le or utf-16-be"
        )
    return text
