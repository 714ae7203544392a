"""Measures the cells that the committed summaries lack. It resumes if stopped."""

import math
import multiprocessing
import os
from argparse import ArgumentParser
from time import monotonic
from typing import get_args

from benchmarks.leaderboard.plan import TASKS
from benchmarks.leaderboard.schedule import Schedule, Untrained, Worker


def main() -> None:
    began, parser = monotonic(), ArgumentParser(description=__doc__)
    planned = [cell for task in TASKS.values() for cell in task.cells()]
    for flag, names in (("tasks", TASKS), ("rows", (c.row for c in planned)), ("columns", (c.column for c in planned))):
        choices = list(dict.fromkeys(names))
        parser.add_argument(f"--{flag}", nargs="+", choices=choices, default=choices, help="only these")
    parser.add_argument("--untimed", action="store_true", help="leave out `cost`, which needs an idle CPU")
    parser.add_argument("--workers", type=int, default=1, help="processes, of one thread each")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop after this long")
    parser.add_argument("--limit", type=int, help="the most texts in a cell, for a trial")
    parser.add_argument(
        "--untrained", choices=get_args(Untrained), default="train", help="what to do about a model that is missing"
    )
    parser.add_argument("--again", action="store_true", help="also the cells that the summaries have")
    given = parser.parse_args()

    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    cells = [c for c in planned if c.task.name in given.tasks and c.row in given.rows and c.column in given.columns]
    timed = [] if given.untimed else [cell for cell in cells if cell.column == "cost"]
    has_failed = False
    for part, count in (([cell for cell in cells if cell.column != "cost"], given.workers), (timed, 1)):
        if not part:
            continue
        try:
            workers = [Worker(is_own_process=count > 1) for _ in range(count)]
            schedule = Schedule(part, given.untrained, given.limit, again=given.again)
            schedule.run(workers, began + 60 * given.minutes)
        finally:
            for process in multiprocessing.active_children():
                process.kill()
        print(schedule.report(), flush=True)
        has_failed |= bool(schedule.failed)
    print("To bring the docs up to date, run: python -m benchmarks.tables")
    raise SystemExit(has_failed)


if __name__ == "__main__":
    main()
