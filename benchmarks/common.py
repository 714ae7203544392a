"""The victim, the data and the results folder that all the benchmarks share."""

import os
import resource
from pathlib import Path
from random import Random
from typing import Any

from textattack_disp.data.examples import read_texts
from textattack_disp.files import write_json

VICTIM = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SST2 = "sst2/validation.jsonl.gz"
RESULTS = Path(__file__).parent / "results"
RUNS = Path("runs")


def data_file(name: str) -> Path:
    if not (folder := os.environ.get("TEXTATTACK_DISP_DATA")):
        raise SystemExit("Set TEXTATTACK_DISP_DATA to the data folder that docs/results.md describes.")
    return Path(folder) / name


def sample_texts(name: str, count: int) -> list[str]:
    texts = list(read_texts(data_file(name)))
    return Random(0).sample(texts, min(count, len(texts)))


def peak_gib() -> float:
    """This process's highest resident memory so far, as Linux reports it."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def save_result(name: str, result: dict[str, Any]) -> None:
    write_json(RESULTS / f"{name}.json", result)
    print(f"Wrote benchmarks/results/{name}.json")
