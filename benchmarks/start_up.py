"""Seconds until a command has answered, with the models cached. Run it on an idle machine, after an experiment."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import RUNS, save_result

COMMAND = Path(sys.executable).with_name("textattack-disp")
REPEATS = 5
_TIME_THE_HOOK = (
    "import os, sys, time; sys.path.insert(0, '.'); start = time.perf_counter(); "
    "import textattack_disp.hook; textattack_disp.hook.at_startup(); print(time.perf_counter() - start)"
)


def seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([COMMAND, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    measures: dict[str, Callable[[], float]] = {
        "`--help`": lambda: seconds("--help"),
        "`report` on 1,200 trials": lambda: seconds("report", RUNS / "latent"),
        "`restore`, one text": lambda: seconds("restore", "an orignal film"),
        # -S keeps the hook from having run already.
        "the hook, in another program": lambda: float(subprocess.check_output([sys.executable, "-Sc", _TIME_THE_HOOK])),
    }
    rows = []
    for name, measure in measures.items():
        times = [measure() for _ in range(REPEATS)]
        rows.append({"what": name, "seconds": statistics.median(times), "seconds_interval": [min(times), max(times)]})
        print(rows[-1])
    save_result("start-up", {"repeats": REPEATS, "rows": rows})


if __name__ == "__main__":
    main()
