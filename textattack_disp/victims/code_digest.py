"""A mark that changes with an object's code. Stored caches of answers are keyed by it, so it must stay as it is.

Two models may share a mark, so it says only where a model's answers may lie, and never that they are its own.
"""

import hashlib
from collections.abc import Iterator
from dis import get_instructions
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

_PLAIN = (str, int, float, bool)


def code_digest(found: Any, kinds: tuple[type, ...] = _PLAIN) -> str:
    """Changes with an object's code, with that of its module's functions that it calls, and with the values of these
    `kinds` that it is set up with. What it keeps in lists, files and other objects is not seen."""
    return hashlib.sha256(ascii(list(_marks(found, kinds, set()))).encode()).hexdigest()[:16]


def _marks(found: Any, kinds: tuple[type, ...], seen: set[int]) -> Iterator[object]:
    if isinstance(found, _PLAIN) or id(found) in seen:
        yield found if type(found) in kinds else None
        return
    seen.add(id(found))
    if isinstance(found, FunctionType):
        yield from _code_marks(found.__code__)
        parts = [*(found.__defaults__ or ()), *(found.__kwdefaults__ or {}).values(), *_values_read(found)]
    elif isinstance(found, partial):
        parts = [found.func, *found.args, *found.keywords.values()]
    elif isinstance(found, MethodType):
        parts = [found.__func__, found.__self__]
    elif isinstance(found, type):
        yield found.__qualname__
        # A library's class changes with each release, and the run records its version.
        is_library = found.__module__.partition(".")[0] in ("textattack", "textattack_disp", "sklearn", "transformers")
        parts = [] if is_library else [part for part in vars(found).values() if isinstance(part, FunctionType)]
    else:
        own = getattr(found, "__dict__", {}).items()
        parts = [type(found), *(v for k, v in own if isinstance(v, (*_PLAIN, FunctionType)) and k != "_stop_words_id")]
    for part in parts:
        yield from _marks(part, kinds, seen)


def _code_marks(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_marks(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _values_read(function: FunctionType) -> Iterator[object]:
    """Those that it assigns itself, such as a count of calls, are its state and no setting."""
    codes, names, assigned = [function.__code__], list[str](), set[str]()
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        names += code.co_names
        assigned |= {step.argval for step in get_instructions(code) if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    values = {name: function.__globals__.get(name) for name in names} | {name: c.cell_contents for name, c in cells}
    for name, value in values.items():
        is_own = isinstance(value, FunctionType) and value.__module__ == function.__module__
        if name not in assigned and (is_own or isinstance(value, _PLAIN)):
            yield value
