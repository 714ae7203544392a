"""The tables of the README and docs/, made from benchmarks/results/.

A module of this package adds tables by listing them in `TABLES`: functions that return Markdown. A page shows one
between `<!-- table NAME -->` and `<!-- end -->`.
"""

import pkgutil
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]

_MARKED = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)

PAGES = tuple(
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if _MARKED.search(page.read_text(encoding="utf-8"))
)


@cache
def _tables() -> dict[str, Callable[[], str]]:
    found: dict[str, Callable[[], str]] = {}
    for module in pkgutil.iter_modules(__path__):
        if module.name == "__main__":
            continue
        named = {table.__name__: table for table in getattr(import_module(f"{__name__}.{module.name}"), "TABLES", ())}
        if repeated := named.keys() & found.keys():
            raise ValueError(f"two modules make a table named {min(repeated)}")
        found |= named
    return found


def with_current_tables(page: str) -> str:
    return _MARKED.sub(lambda match: match[1] + _tables()[match[2]]() + match[3], page)


def rewrite_docs() -> None:
    for page in PAGES:
        page.write_text(with_current_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
