"""Restoring a stream of texts on several cores, in order and in flat memory."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice

from textattack_disp.defenses.rewriter import Rewriter
from textattack_disp.text.edits import Restoration

_in_worker: list[Rewriter] = []


def restore_batches(
    defense: Rewriter, load: Callable[[], Rewriter], batches: Iterable[list[str]], workers: int
) -> Iterator[list[Restoration]]:
    """The restorations of each batch.

    Args:
        defense: Restores the first batch, and all the others too if there are few or there is one worker.
        load: Makes the same defence in a worker. It must be picklable.
        batches: Read only a little ahead of what has been returned.
        workers: The number of processes.
    """
    pending = iter(batches)
    if workers > 1:
        # Whatever the defence builds on first use is then inherited by workers that are forked.
        yield from map(defense.restore, islice(pending, 1))
        start = list(islice(pending, 2))
        pending = chain(start, pending)
        workers = workers if len(start) == 2 else 1
    if workers == 1:
        yield from map(defense.restore, pending)
        return
    with ProcessPoolExecutor(workers, initializer=_start, initargs=(load,)) as pool:
        running: deque[Future[list[Restoration]]] = deque()
        for batch in pending:
            running.append(pool.submit(_restore, batch))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _start(load: Callable[[], Rewriter]) -> None:
    # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _in_worker.append(load())


def _restore(texts: list[str]) -> list[Restoration]:
    return _in_worker[0].restore(texts)
