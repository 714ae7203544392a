"""The victim, the data and the results folder that all the benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.hub_data import download
from textattack_disp.data.examples import Example, read_examples, read_texts
from textattack_disp.files import write_json
from textattack_disp.results.bootstrap import bootstrap
from textattack_disp.run.sample import draw_sample

VICTIM = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SST2 = "sst2/validation.jsonl.gz"
TOXIC, OFFENSIVE = "unitary/toxic-bert", "offensive/test.jsonl.gz"
# Those of the DISP paper, and ours for the same attacks.
PAPER_DEFENSES = ("none", "sc", "disp", "disp+sc", "channel")
RESULTS = Path(__file__).parent / "results"
RUNS = Path("runs")


def data_file(name: str) -> Path:
    folder = os.environ.get("TEXTATTACK_DISP_DATA")
    return Path(folder) / name if folder else download(name, RUNS / "data")


def sample_texts(name: str, count: int) -> list[str]:
    texts = list(read_texts(data_file(name)))
    return Random(0).sample(texts, min(count, len(texts)))


def sample_examples(name: str, count: int) -> list[Example]:
    """The rows that `bench --limit` takes."""
    return draw_sample(read_examples(data_file(name)), count, seed=0)


def train_if_missing(last_file: Path, *arguments: str | Path) -> None:
    """Runs or resumes `textattack-disp train` in the folder of the file that it writes last."""
    if not last_file.exists():
        command("train", *arguments, "--out", last_file.parent)


def command(*arguments: str | Path) -> None:
    """Runs `textattack-disp` in a process of its own, which gives its memory back when it ends."""
    subprocess.run([sys.executable, "-c", "from textattack_disp.cli.main import main; main()", *arguments], check=True)


def ratio(numerators: Sequence[float], denominators: Sequence[float]) -> dict[str, Any]:
    value, interval = bootstrap(list(zip(numerators, denominators, strict=True)), lambda totals: totals[0] / totals[1])
    return {"ratio": value, "ratio_interval": interval}


def save_result(name: str, result: dict[str, Any]) -> None:
    # It names the data by its local path.
    result.get("settings", {}).pop("read", None)
    write_json(RESULTS / f"{name}.json", result)
    print(f"Wrote benchmarks/results/{name}.json")
