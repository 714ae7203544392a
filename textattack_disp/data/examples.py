"""Labelled examples and plain texts from files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_disp.data.files import format_suffix, read_lines, read_records
from textattack_disp.errors import InputError
from textattack_disp.text.limits import check_length

DEMO_FILE = Path(__file__).parent.parent / "shipped" / "demo-model-labelled.jsonl"

# The first set of names that a record has wins, so pairs come before single texts.
_TEXT_FIELDS = (
    ("text", "text_pair"),
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("question1", "question2"),
    ("question", "sentence"),
    ("text",),
    ("sentence",),
)
_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")


@dataclass(frozen=True)
class Example:
    index: int
    texts: tuple[str, ...]
    label: int | str


def read_examples(path: Path) -> list[Example]:
    examples = [
        Example(index, _texts(place, record), _label(place, record))
        for index, (place, record) in enumerate(read_records(path))
    ]
    if not examples:
        raise InputError(f"{path} holds no examples")
    if odd := next((example for example in examples if len(example.texts) != len(examples[0].texts)), None):
        raise InputError(f"{path} mixes single texts and pairs, first at example {odd.index}")
    return examples


def read_texts(path: Path) -> Iterator[str]:
    """Every text of a JSON Lines file, or every line of a plain text file. Labels are not read."""
    suffix = format_suffix(path)
    if suffix in _RECORD_SUFFIXES:
        for place, record in read_records(path):
            yield from _texts(place, record)
    elif suffix in (".csv", ".tsv", ".parquet", ".xlsx"):
        raise InputError(f"{path}: {suffix} files are not read; give JSON Lines, or plain text with one text a line")
    else:
        for number, line in read_lines(path):
            check_length(line, f"{path}, line {number}")
            yield line


def class_index(example: Example, class_names: Sequence[str]) -> int:
    """The model's class for an example's label, which is a class number or one of the model's class names."""
    label, names = example.label, [name.lower() for name in class_names]
    if isinstance(label, str):
        if names.count(label.lower()) == 1:
            return names.index(label.lower())
        label = int(label) if label.isdecimal() and len(label) < 10 else -1
    if 0 <= label < len(names):
        return label
    known = ", ".join(f"{index} ({name})" for index, name in enumerate(class_names))
    raise InputError(f"example {example.index} has the label {example.label!r}, which the model lacks; it has {known}")


def _texts(place: str, record: dict[str, Any]) -> tuple[str, ...]:
    names = next((names for names in _TEXT_FIELDS if all(name in record for name in names)), None)
    if names is None:
        raise InputError(f"{place}: no 'text' field; found {sorted(record)}")
    for name in names:
        if not isinstance(record[name], str):
            raise InputError(f"{place}: '{name}' is not a string")
        check_length(record[name], place)
    return tuple(record[name] for name in names)


def _label(place: str, record: dict[str, Any]) -> int | str:
    if "label" not in record:
        raise InputError(f"{place}: no 'label' field; found {sorted(record)}")
    label = record["label"]
    if isinstance(label, str):
        return label.strip()
    if isinstance(label, int) or (isinstance(label, float) and label.is_integer()):
        return int(label)
    raise InputError(f"{place}: the label {label!r} is neither a whole number nor a class name")
