"""What `bench` spends outside model passes. Run it on an idle machine."""

import tempfile
import time
from pathlib import Path
from typing import Any

from torch.nn.modules import module

from benchmarks.common import SST2, VICTIM, data_file, ratio, save_result
from textattack_disp import benchmark
from textattack_disp.registry.attacks import FIVE_ATTACKS

ROWS = 31


class ModelClock:
    """Seconds inside outermost module calls, and in all, between the run's reports of progress."""

    def __init__(self) -> None:
        self.stretches: list[tuple[float, float]] = []
        self._depth, self._inside, self._entered, self._reported = 0, 0.0, 0.0, 0.0
        module.register_module_forward_pre_hook(self._enter)
        module.register_module_forward_hook(self._leave)

    def _enter(self, *_: Any) -> None:
        self._entered, self._depth = self._entered if self._depth else time.perf_counter(), self._depth + 1

    def _leave(self, *_: Any) -> None:
        self._depth -= 1
        self._inside += 0 if self._depth else time.perf_counter() - self._entered

    def __call__(self, stage: str, done: int, total: int, note: str) -> None:
        if done:
            self.stretches.append((self._inside, time.perf_counter() - self._reported))
        self._inside, self._reported = 0.0, time.perf_counter()


def main() -> None:
    clock, shares = ModelClock(), []
    with tempfile.TemporaryDirectory() as scratch:
        for title, attacks, defenses in (
            ("the five attacks", list(FIVE_ATTACKS), ["none"]),
            ("the five attacks, with `channel`", list(FIVE_ATTACKS), ["none", "channel"]),
            ("deepwordbug", ["deepwordbug"], ["none"]),
        ):
            clock.stretches.clear()
            out = Path(scratch, title)
            benchmark(
                VICTIM,
                data_file(SST2),
                preset="paper",
                attacks=attacks,
                defenses=defenses,
                limit=ROWS,
                out=out,
                progress=clock,
            )
            shares.append({"run": title, "n": ROWS, **ratio(*zip(*clock.stretches, strict=True))})
            print(shares[-1])
    save_result("loop-cost", {"victim": VICTIM, "data": SST2, "threat": "transfer", "shares": shares})


if __name__ == "__main__":
    main()
