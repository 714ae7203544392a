import gzip
import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import common
from benchmarks.leaderboard import measures, schedule, summaries
from benchmarks.leaderboard.figures import are_apart, gain, groups, share
from benchmarks.leaderboard.models import load_model
from benchmarks.leaderboard.plan import TFIDF, Cell, Task
from benchmarks.leaderboard.schedule import Schedule, Worker
from benchmarks.leaderboard.summaries import Summary
from benchmarks.leaderboard.texts import Text
from benchmarks.tables import leaderboard
from textattack_disp import benchmark
from textattack_disp.attacks.evader import Evader
from textattack_disp.victims.base import Prediction

ROWS = {row: {"clean": 60, "evader": 12} for row in ("none", "mend")}


@pytest.fixture
def task(corpus_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXTATTACK_DISP_DATA", str(tmp_path))
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    (folder := tmp_path / tmp_path.name).mkdir()
    (folder / "train.jsonl.gz").write_bytes(gzip.compress(corpus_file.read_bytes()))
    return Task(tmp_path.name, TFIDF, (f"{folder.name}/train.jsonl.gz",), ROWS, blocked=0)


@pytest.fixture
def asked(monkeypatch):
    """Each text's outcome is its number."""
    shards = []

    def numbered(shard):
        shards.append(shard)
        return [{"right": number} for number in range(shard.start, shard.stop)], 0

    monkeypatch.setattr(schedule, "_do", numbered)
    return shards


def fill(task, untrained="skip", limit=None, workers=1):
    planned = Schedule(list(task.cells()), untrained, limit, again=False)
    planned.run([Worker(is_own_process=False) for _ in range(workers)], math.inf)
    return planned


def stored(task, row, column, name="right"):
    return [outcome[name] for outcome in Summary(task).outcomes(Cell(task, row, column))]


def test_an_attack_is_measured_as_an_audit_measures_it(task):
    task = replace(task, rows={"none": {"evader": 12}}, blocked=None)
    assert not fill(task).failed
    options = {"attacks": "evader", "defenses": "none", "limit": 12, "out": "run"}
    [row] = benchmark(load_model(task, "victim"), common.data_file(task.train), **options).summary["defenses"]
    ours = [np.mean(stored(task, "none", "evader", name)) for name in ("right after 1", "right after 10", "right")]
    assert ours == pytest.approx([level["left"] for level in row["levels"]])
    assert ours[0] > ours[-1]


def test_it_resumes_and_keeps_the_texts_in_their_order(task, asked):
    fill(task, limit=7)
    asked.clear()
    fill(task, workers=3)
    assert stored(task, "mend", "evader") == list(range(12))
    assert min(shard.start for shard in asked) == 7
    asked.clear()
    fill(task)
    assert not asked


def test_every_cell_gets_enough_texts_to_be_shown_before_any_gets_more(task, asked):
    fill(replace(task, rows={row: {"evader": 100} for row in ROWS}, first=frozenset({("mend", "evader")})))
    assert [(shard.cell.row, shard.start) for shard in asked[::5]] == [
        ("none", 0),
        ("mend", 0),
        ("mend", 50),
        ("none", 50),
    ]


def test_a_cell_of_an_outdated_attack_or_defence_is_dropped_and_measured_again(task, asked, monkeypatch):
    fill(task)
    monkeypatch.setattr(Evader, "version", Evader.version + 1)
    current = summaries._defense_version
    monkeypatch.setattr(summaries, "_defense_version", lambda name: "next" if name == "mend" else current(name))
    assert [cell[1:] for cell in task.cells() if stored(*cell)] == [("none", "clean")]
    asked.clear()
    fill(task)
    assert {shard.cell for shard in asked} == set(task.cells()) - {(task, "none", "clean")}


def test_a_missing_model_is_skipped_and_one_that_was_trained_again_is_measured_again(task, asked):
    task = replace(task, rows=ROWS | {"hardened+mend": {"clean": 5}}, recipes={"hardened": ()})
    fill(task)
    assert not stored(task, "hardened+mend", "clean")
    (folder := task.folder("hardened")).mkdir(parents=True)
    (folder / "config.json").touch()
    for weights, wanted in (("first", 1), ("first", 0), ("second", 1)):
        (folder / "model.safetensors").write_text(weights)
        asked.clear()
        fill(task)
        assert [shard.cell.row for shard in asked] == ["hardened+mend"] * wanted
        assert len(stored(task, "hardened+mend", "clean")) == 5


def test_a_failing_cell_keeps_its_first_texts_and_stops_no_other(task, asked, monkeypatch):
    numbered = schedule._do
    monkeypatch.setattr(schedule, "_do", lambda s: 1 / 0 if (s.cell.row, s.start) == ("none", 10) else numbered(s))
    assert fill(task).failed == {(task, "none", "evader")}
    assert [len(stored(task, row, "evader")) for row in ROWS] == [10, 12]


def test_a_cell_with_too_few_texts_stays_empty(task, asked):
    fill(task)
    assert [len(leaderboard._outcomes(task, "none", column)) for column in ("clean", "evader")] == [60, 0]


def test_a_second_remark_goes_behind_the_worst_of_the_first():
    def model(texts):
        beliefs = [0.9 - 0.3 * text.startswith("ugh") - 0.2 * text.endswith("meh") for text in texts]
        return [Prediction(int(belief > 0.5), np.log([1 - belief, belief])) for belief in beliefs]

    outcomes = [measures.worst_remarks(model, Text("fine", 1), remarks) for remarks in (["meh", "ugh"], ["hi", "ugh"])]
    assert outcomes == [{"right": False}, {"right": True}]


def test_rows_are_paired_on_the_texts_that_both_have():
    many, few = [{"right": right} for right in (1, 0, 0, 0)], [{"right": 1}, {"right": 0.4}]
    assert (share(many).value, gain(few, many).value) == (0.25, pytest.approx(0.2))


def test_copies_of_one_sentence_do_not_count_as_independent():
    clustered = share([{"right": number % 2 * 10, "of": 10} for number in range(20)])
    assert clustered.value == 0.5
    assert clustered.high - clustered.low > 0.35


def test_only_a_clear_paired_gap_begins_a_new_group():
    scores = {name: [1] * right + [0] * (100 - right) for name, right in (("a", 90), ("b", 87), ("c", 84), ("d", 5))}
    assert groups(scores) == [["a", "b"], ["c"], ["d"]]
    assert (are_apart(scores, "ab", "c"), are_apart(scores, "ab", "d")) == (False, True)
