import pytest

from benchmarks.tables import PAGES, with_current_tables
from benchmarks.tables.parts import result
from textattack_disp.papers.artifact import SHIPPED, Artifact


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_tables_are_those_of_the_committed_results(page):
    text = page.read_text(encoding="utf-8")
    assert "<!-- table " in text
    assert with_current_tables(text) == text


def test_the_papers_other_experiments_are_those_of_the_shipped_disp():
    measured = {result(f"paper-{name}")["settings"]["fingerprints"]["defense disp"] for name in ("imdb", "cola")}
    assert measured == {Artifact.open(SHIPPED / "disp").fingerprint}
