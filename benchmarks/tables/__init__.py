"""The tables of the README and docs/, made from benchmarks/results/."""

import re
from pathlib import Path

from benchmarks.tables import defenses, latent, paper, plots, speed

ROOT = Path(__file__).parents[2]
PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md", ROOT / "docs" / "paper.md")

_MARKED = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_TABLES = {table.__name__: table for table in (*defenses.TABLES, *latent.TABLES, *speed.TABLES)} | paper.TABLES


def with_current_tables(page: str) -> str:
    return _MARKED.sub(lambda match: match[1] + _TABLES[match[2]]() + match[3], page)


def rewrite_docs() -> None:
    for page in PAGES:
        page.write_text(with_current_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
    plots.plot_threshold(ROOT / "docs" / "threshold.png")
    plots.plot_perturbations(ROOT / "docs" / "perturbations.png")
