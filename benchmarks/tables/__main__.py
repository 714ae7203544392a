"""Rewrites the docs' tables and plots."""

from benchmarks.tables import PAGES, ROOT, with_current_tables
from benchmarks.tables.plots import plot_threshold

for page in PAGES:
    page.write_text(with_current_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
plot_threshold(ROOT / "docs" / "threshold.png")
