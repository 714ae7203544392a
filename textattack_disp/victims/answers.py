"""What a model function returned, as one plain value a text, which can be stored as JSON."""

import re
from typing import Any

import numpy as np

from textattack_disp.errors import InputError, first_line

# A row of scores, a class number or a class name.
Answer = list[float] | int | str

_ERROR_WORDS = re.compile(
    r"^nan$|(?-i:Error|Exception)|(?<![a-z])(?:error|exception|rate.?limit|time[d ]*out|too many requests)"
    r"(?:s|ed)?(?![a-z])",
    re.IGNORECASE,
)


def reads_as_error(answer: Answer, text: object = "") -> bool:
    """Whether a function gave an error's message in place of an answer. Words of the text itself may be an echo."""
    words = _ERROR_WORDS.findall(answer) if isinstance(answer, str) else []
    return any(word.casefold() not in str(text).casefold() for word in words)


def agree(first: Answer, second: Answer) -> bool:
    """Another batch, or another machine, gives the same model slightly other scores."""
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    one, other = np.ravel(first), np.ravel(second)
    return len(one) == len(other) and one.argmax() == other.argmax() and np.allclose(one, other, rtol=5e-3, atol=2e-3)


def as_answers(outputs: Any, count: int) -> list[Answer]:
    if hasattr(outputs, "detach"):
        outputs = outputs.detach().cpu()
        outputs = outputs.double() if outputs.is_floating_point() else outputs
    try:
        values = np.asarray(outputs)
        if values.dtype == object:
            values = np.asarray(values.tolist())
        if values.shape == (count,) and values.dtype.kind in "biuU":
            return [value if isinstance(value, str) else int(value) for value in values.tolist()]
        if values.dtype == object:
            raise TypeError(f"not {values.flat[0]}")
        scores = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        cause = first_line(error)[:200]
        raise InputError(f"the victim must return a class or a row of numbers for each text ({cause})") from None
    if scores.ndim == 1:
        scores = scores[None, :] if count == 1 else scores[:, None]
    if scores.ndim != 2 or len(scores) != count or not scores.size:
        raise InputError(f"the victim returned scores of shape {scores.shape} for {count} texts")
    if np.isnan(scores).any():
        raise InputError("the victim returned NaN")
    return list(scores.tolist())
