"""Parquet files and hub data sets."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_disp.data.files import Record, opener
from textattack_disp.errors import InputError, first_line


class NamedLabel(int):
    """A class number that its data set has a name for. The model may number the same names differently."""

    name: str


def parquet_batches(path: Path) -> Iterator[Any]:
    """The first is empty, so that a file without rows has a schema too."""
    from pyarrow import ArrowException, RecordBatch, parquet

    try:
        with opener(path)(path, "rb") as file:
            yield RecordBatch.from_pylist([], (table := parquet.ParquetFile(file)).schema_arrow)
            yield from table.iter_batches(4096)
    except (ArrowException, OSError, EOFError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {first_line(error)}") from error


def read_parquet(path: Path) -> Iterator[Record]:
    schema, features = next(batches := parquet_batches(path)).schema, {}
    if b"huggingface" in (schema.metadata or {}):
        from datasets import Features

        features = Features.from_arrow_schema(schema)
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
    return _records(source, iter(dataset.with_format(None)), dataset.features or {})


def _records(source: str, rows: Iterator[dict[str, Any]], features: Mapping[str, Any]) -> Iterator[Record]:
    # A list of labels has its names on the feature inside.
    found = {column: getattr(getattr(each, "feature", each), "names", None) for column, each in features.items()}
    named = {column: names for column, names in found.items() if names}
    for number, row in enumerate(rows):
        yield f"{source}, row {number}", row | {column: _named(row[column], names) for column, names in named.items()}


def _named(label: Any, names: Sequence[str]) -> Any:
    if isinstance(label, list):
        return [_named(item, names) for item in label]
    if label is None or label == -1:
        return None
    if not 0 <= label < len(names):
        return label
    named = NamedLabel(label)
    named.name = names[label]
    return named
