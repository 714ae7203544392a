"""The error for anything that the user can put right."""


class InputError(ValueError):
    """A text, file, name or setting that cannot be used. The message names the cause."""


class UnreadableScoresError(InputError):
    """A model's outputs cannot be read for certain, which is no fault of the text that it was given."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {first_line(error)}"
