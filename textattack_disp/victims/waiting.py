"""Waiting for someone else's function: within a time limit, and for an `async` one."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from inspect import isawaitable
from typing import Any, TypeVar

Result = TypeVar("Result")


class TimeIsUp(BaseException):
    """No `Exception`, so that a function's own loop of retries does not swallow it."""


def call_within(seconds: float, function: Callable[[], Result]) -> Result:
    """An alarm leaves the function in its own thread, where its connections and settings are. Failing that, it gets
    a new thread, which is abandoned if it hangs."""
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and hasattr(signal, "setitimer") and not signal.getitimer(signal.ITIMER_REAL)[0]:
        return _with_alarm(seconds, function)
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([future], seconds).done:
        raise TimeIsUp
    return future.result()


def _with_alarm(seconds: float, function: Callable[[], Result]) -> Result:
    def ring(*_: object) -> None:
        raise TimeIsUp

    earlier = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def awaited(result: Any) -> Any:
    """The value of an `async` function's call, even where a loop is running already, as in a notebook."""
    if not isawaitable(result):
        return result
    future = asyncio.run_coroutine_threadsafe(asyncio.wait_for(result, None), _event_loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _event_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One for all calls, since a client's connections belong to the loop that opened them."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # The caller gets these through its future.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, daemon=True).start()
    return loop
