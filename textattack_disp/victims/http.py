"""What an HTTP client's exception says. requests, httpx, aiohttp, urllib and services' own clients keep it alike."""

import time
from email.utils import mktime_tz, parsedate_tz
from typing import Any

_LONGEST_CHAIN = 8


def refusal_in(error: BaseException | None) -> tuple[int | None, float]:
    """The status, and the seconds of `Retry-After`, of an error or of one that it was raised from."""
    for _ in range(_LONGEST_CHAIN):
        holders = error, getattr(error, "response", None)
        for status in (getattr(holder, name, None) for holder in holders for name in ("status_code", "status", "code")):
            if isinstance(status, int) and 400 <= status < 600:
                return status, max(_retry_after(getattr(holder, "headers", None) or {}) for holder in holders)
        # An exception group, as from `asyncio.TaskGroup`, holds its causes in `exceptions`.
        error = error and (error.__cause__ or error.__context__ or getattr(error, "exceptions", [None])[0])
    return None, 0.0


def _retry_after(headers: Any) -> float:
    value = str(headers.get("Retry-After") or headers.get("retry-after")).strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    return mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else 0.0
