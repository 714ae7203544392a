"""The memory of `bench` as a run grows, with a victim that costs nothing, so that only the loop's shows."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.common import data_file, peak_gib, save_result
from textattack_disp import benchmark

DATA = "sst2/train.jsonl.gz"
SIZES = (1_000, 10_000)


def free_model(texts: Sequence[str]) -> list[list[float]]:
    return [[2.0, sum(map(ord, text[:40])) % 5] for text in texts]


def peak_of_run(size: int) -> float:
    model = "benchmarks/loop_memory.py:free_model"
    with tempfile.TemporaryDirectory() as out:
        benchmark(
            model,
            data_file(DATA),
            preset="paper",
            attacks="disp-swap",
            defenses="none",
            limit=size,
            similarity="none",
            out=out,
        )
    return peak_gib()


def main() -> None:
    rows = []
    for size in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            rows.append({"n": size, "peak_gib": fresh_process.submit(peak_of_run, size).result()})
    print(rows)
    save_result("loop-memory", {"data": DATA, "attack": "disp-swap", "rows": rows})


if __name__ == "__main__":
    main()
