"""The tables of the README and docs/results.md, made from benchmarks/results/."""

import re
from pathlib import Path

from benchmarks.tables import defenses, latent, speed

ROOT = Path(__file__).parents[2]
PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md")

_MARKED = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_TABLES = {table.__name__: table for table in (*defenses.TABLES, *latent.TABLES, *speed.TABLES)}


def with_current_tables(page: str) -> str:
    return _MARKED.sub(lambda match: match[1] + _TABLES[match[2]]() + match[3], page)
