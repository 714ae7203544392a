"""The error for anything that the user can put right."""


class InputError(ValueError):
    """A text, file, name or setting that cannot be used. The message names the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
