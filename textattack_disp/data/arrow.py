"""Parquet files and hub data sets."""

import gzip
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from textattack_disp.data.files import Record
from textattack_disp.errors import InputError, first_line


class NamedLabel(int):
    """A class number that its data set has a name for. The model may number the same names differently."""

    name: str


def read_parquet(path: Path) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            table = parquet.ParquetFile(file)
            features = {}
            if b"huggingface" in (table.schema_arrow.metadata or {}):
                from datasets import Features

                features = Features.from_arrow_schema(table.schema_arrow)
            yield from _records(str(path), (row for b in table.iter_batches(1024) for row in b.to_pylist()), features)
    except (ArrowException, OSError, EOFError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {first_line(error)}") from error


def read_hub_set(name: str, split: str) -> Iterator[Record]:
    """`name` is a data set or a folder, with `:config` if it has several."""
    from datasets import load_dataset

    try:
        dataset = load_dataset(*name.rsplit(":", 1), split=split)
    except Exception as error:
        # `datasets` has a dozen error types for a set that is missing, gated or of another shape.
        raise InputError(f"cannot load the data set {name} ({split}): {first_line(error)}") from error
    return _records(name, iter(dataset), dataset.features)


def _records(source: str, rows: Iterator[dict[str, Any]], features: Mapping[str, Any]) -> Iterator[Record]:
    named = {column: feature.names for column, feature in features.items() if getattr(feature, "names", None)}
    for number, row in enumerate(rows):
        for column, names in named.items():
            if row[column] is not None and 0 <= row[column] < len(names):
                row[column] = NamedLabel(row[column])
                row[column].name = names[row[column]]
        yield f"{source}, row {number}", row
