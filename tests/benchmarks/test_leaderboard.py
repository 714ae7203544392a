import pytest

from benchmarks import common
from benchmarks.leaderboard.__main__ import fill
from benchmarks.leaderboard.cells import accuracy, as_cell, gain
from benchmarks.leaderboard.plan import ATTACKS, TASKS, Row, Task
from benchmarks.tables.parts import result
from textattack_disp import load_defense
from textattack_disp.files import read_json_object


def test_rows_are_paired_on_the_examples_that_both_have():
    many, few = as_cell({1: (1, 1), 2: (0, 1), 3: (0, 1), 4: (0, 1)}), as_cell({2: (0.4, 1), 1: (1, 1)})
    assert (accuracy(many)["share"], accuracy(many, within=few)["share"]) == (0.25, 0.5)
    assert (gain(few, many)["n"], gain(few, many)["share"]) == (2, pytest.approx(0.2))


def test_copies_of_one_sentence_do_not_count_as_independent():
    clustered = accuracy(as_cell({number: (number % 2 * 10, 10) for number in range(20)}))
    low, high = clustered["share_interval"]
    assert (clustered["n"], clustered["share"]) == (200, 0.5)
    assert high - low > 0.35


def test_it_measures_only_what_the_summary_lacks(trained_classifier, corpus_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXTATTACK_DISP_DATA", str(corpus_file.parent))
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    monkeypatch.setitem(ATTACKS, "swap", "disp-swap")
    rows = {name: Row("plain", name, {"clean": 20, "swap": 8}) for name in ("none", "mend")}
    task = Task("toy", str(trained_classifier), corpus_file.name, corpus_file.name, 1, rows)
    fill(task, rows, ["clean", "swap"])
    stored = read_json_object(tmp_path / "leaderboard-toy.json")["rows"]
    assert accuracy(stored["none"]["swap"])["share"] < accuracy(stored["mend"]["swap"])["share"]
    assert accuracy(stored["none"]["clean"])["n"] == 20
    monkeypatch.delenv("TEXTATTACK_DISP_DATA")
    fill(task, rows, ["clean", "swap"])
    assert read_json_object(tmp_path / "leaderboard-toy.json")["rows"] == stored


@pytest.mark.parametrize("task", TASKS.values(), ids=list(TASKS))
def test_the_committed_cells_are_those_of_the_plan_and_of_todays_defences(task):
    stored = result(f"leaderboard-{task.name}")["rows"]
    for name, cells in stored.items():
        row = task.rows[name]
        assert {key: cell["limit"] for key, cell in cells.items()}.items() <= row.sizes.items()
        assert {cell["defense"] for cell in cells.values()} == {load_defense(row.defense).fingerprint}, name
