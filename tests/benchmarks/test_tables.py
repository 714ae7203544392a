import pytest

from benchmarks.tables import PAGES, with_current_tables
from benchmarks.tables.parts import result
from textattack_disp.papers.artifact import SHIPPED, Artifact


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_tables_are_those_of_the_committed_results(page):
    text = page.read_text(encoding="utf-8")
    assert "<!-- table " in text
    assert with_current_tables(text) == text


@pytest.mark.parametrize("name", ["disp", "channel"])
def test_the_results_are_those_of_the_shipped_weights(name):
    assert result("sst2")["settings"]["fingerprints"][f"defense {name}"] == Artifact.open(SHIPPED / name).fingerprint
