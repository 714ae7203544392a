"""Parquet files and hub data sets."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_disp.data.files import Record, opener
from textattack_disp.errors import InputError, first_line


class NamedLabel(int):
    """A class number that its data set has a name for. The model may number the same names differently."""

    name: str


def parquet_batches(path: Path, names: list[str] | None = None) -> Iterator[Any]:
    """The first is empty, so that a file without rows has a schema too."""
    from pyarrow import ArrowException, RecordBatch, parquet

    try:
        with opener(path)(path, "rb") as file:
            yield RecordBatch.from_pylist([], (table := parquet.ParquetFile(file)).schema_arrow)
            yield from table.iter_batches(4096, columns=names)
    except (ArrowException, OSError, EOFError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {first_line(error)}") from error


def read_parquet(path: Path) -> Iterator[Record]:
    notes = (next(batches := parquet_batches(path)).schema.metadata or {}).get(b"huggingface", "{}")
    features = json.loads(notes).get("info", {}).get("features", {})
    yield from _records(str(path), (row for batch in batches for row in batch.to_pylist()), features)


def read_hub_set(name: str, split: str) -> Iterator[Record]:
    """`name` is a data set or a folder, with `:config` if it has several."""
    from datasets import load_dataset

    try:
        dataset = load_dataset(*name.rsplit(":", 1), split=split)
    except Exception as error:
        # `datasets` has a dozen error types for a set that is missing, gated or of another shape.
        raise InputError(f"cannot load the data set {name} ({split}): {first_line(error)}") from error
    return read_dataset(dataset, name)


def read_dataset(dataset: Any, source: str) -> Iterator[Record]:
    """`dataset` is a `datasets.Dataset`."""
    return _records(source, iter(dataset.with_format(None)), dataset.features.to_dict() if dataset.features else {})


def _records(source: str, rows: Iterator[dict[str, Any]], features: Mapping[str, Any]) -> Iterator[Record]:
    # A list of labels has its names on the feature inside.
    found = {column: each.get("feature", each) for column, each in features.items() if isinstance(each, dict)}
    named = {column: each["names"] for column, each in found.items() if "names" in each and "_type" in each}
    for number, row in enumerate(rows):
        yield f"{source}, row {number}", row | {key: _named(row[key], named[key]) for key in named.keys() & row}


def _named(label: Any, names: Sequence[str]) -> Any:
    if isinstance(label, list):
        return [_named(item, names) for item in label]
    if label not in range(len(names)):
        return None if label == -1 else label
    named = NamedLabel(label)
    named.name = names[label]
    return named
