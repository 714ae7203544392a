"""The errors for anything that the user can put right, and quoting other people's errors without their secrets."""

import os
import re
from traceback import format_exception

_SECRET_NAME = r"(?:key|token|secret|passw(?:or)?d|credential|signature|authorization|cookie)s?"
# The first group of each stays.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(\?)(?:(?<=/\?)|(?=[\w.%&\[\]-]{1,200}=))[^\s'\"]+",  # a query string
        r"(/[\w.-]{1,200}\?)[\w%][^\s'\"]*",  # one without names
        r"(://)[^\s/]+(?=@)",  # a user and password
        rf"({_SECRET_NAME}\\?['\"]?\s*[=:]\s*b?\\?['\"])[^'\"]+",
        rf"({_SECRET_NAME}(?: provided)?\s*[=:]\s*)(?:(?:bearer|basic|token) )?[^\s'\",;)]+",
        rf"((?:{_SECRET_NAME}|bearer|basic)(?: is)? ['\"]?)(?:(?<=bearer )|(?=[\w.-]*\d))[\w.~+/=-]{{6,}}",
        r"()\b(?:sk|pk|hf|gsk|gh[pos]|xox[a-z])[-_][\w*-]{12,}",  # keys that their prefix gives away
        r"()(?<![a-z\d])(?=[a-z]*\d)[a-z\d]{20,}[\w.-]*",  # too long a mix of letters and digits to be a word
    )
]


class InputError(ValueError):
    """A text, file, name or setting that cannot be used. The message names the cause."""


class RunStoppedError(InputError):
    """A fault that no one text is to blame for, such as an outage. It ends a run, and is never stored in a trial."""


class UnreadableScoresError(RunStoppedError):
    """A model's outputs cannot be read for certain."""


class StaleAnswersError(RunStoppedError):
    """Cached answers were used, and then turned out to be another model's."""


class OtherRunError(InputError):
    """A folder holds another run, or another process is writing to it."""


def redact(text: str) -> str:
    """The text without query strings, credentials, tokens, and the secrets that the environment holds."""
    for name, value in os.environ.items():
        if len(value) >= 8 and re.search(f"{_SECRET_NAME}$", name, re.IGNORECASE):
            text = text.replace(value, "***")
    for pattern in _SECRETS:
        text = pattern.sub(r"\1***", text)
    return text


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return redact(next(iter(str(error).strip().splitlines()), type(error).__name__))


def describe(error: BaseException) -> str:
    return redact(str(error)) if isinstance(error, InputError) else f"{type(error).__name__}: {first_line(error)}"


def safe_cause(error: BaseException) -> BaseException:
    """For `raise ... from`: the error, or a stand-in if its traceback would show a secret."""
    shown = "".join(format_exception(error))
    return error if (redacted := redact(shown)) == shown else Exception(redacted)
