from dataclasses import replace
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from benchmarks import common, hub_data
from benchmarks.paper import ideal_parts
from benchmarks.paper.experiments import Run
from benchmarks.paper.models import Model
from benchmarks.paper.run import carry_out
from benchmarks.tables import paper
from benchmarks.tables.parts import find
from tests import toys
from textattack_disp.data.examples import read_examples
from textattack_disp.files import read_json_object
from textattack_disp.results.trials import Trial
from textattack_disp.text.diff import edits_between


def attacked(example, restored="a godo film"):
    original, perturbed = "a good film", "a godo film"
    return Trial(
        *(example, "disp-swap", "none", "transfer", 1, (original,), (perturbed,), (restored,)),
        clean_prediction=1,
        prediction=0,
        queries=1,
        attack_edits=[edits_between(original, perturbed)],
        edits=[edits_between(perturbed, restored)],
        clean_edits=[[]],
        score=0,
        clean_score=0,
        error=None,
    )


def test_disp_g_gets_the_true_word_only_where_disp_edited():
    defended = [attacked(0, "a bad film"), attacked(1, "a godo movie"), attacked(2)]
    trials = list(ideal_parts.with_true_words([attacked(example) for example in range(3)], defended))
    assert [trial.restored[0] for trial in trials] == ["a good film", "a godo film", "a godo film"]
    assert [trial.prediction for trial in trials] == [1, 0, 0]


def test_an_ideal_detector_fills_the_attacked_place_and_no_other():
    untouched = replace(attacked(0), perturbed=("a good film",), attack_edits=[[]])
    trials = ideal_parts.with_true_places(
        [untouched, attacked(1)], toys.wrap(toys.keyword_scores), "x", lambda gaps: ["dull"] * len(gaps)
    )
    assert [(trial.restored[0], trial.prediction) for trial in trials] == [("a good film", 1), ("a dull film", 0)]


def test_an_experiment_trains_what_it_lacks_and_fills_its_tables(
    cli, corpus_file, tiny_encoder, vectors_file, tmp_path, monkeypatch
):
    def in_this_process(*arguments):
        """A process for each model would spend most of the test's time on imports."""
        code, _, errors = cli(*arguments)
        assert code == 0, errors

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXTATTACK_DISP_DATA", str(corpus_file.parent))
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    monkeypatch.setattr(common, "command", in_this_process)
    data, encoder = corpus_file.name, {"encoder": str(tiny_encoder)}
    victim = Model("plain", "victim", data, encoder | {"method": "plain", "epochs": 4, "learning-rate": 3e-3})
    disp = Model("disp", "disp", data, encoder | {"vectors": str(vectors_file), "steps": 100})
    carry_out(Run("toy", victim, data, ["none", "sc"], disp=disp, dissected=True, options={"limit": 12}))

    run = read_json_object(tmp_path / "paper-toy.json")
    assert run["complete"]
    assert run["models"]["disp"]["estimator_rmse"] > 0
    bare, ideal = find(run["defenses"], defense="none"), find(run["ideal_parts"]["defenses"], defense="DISP_G")
    assert bare["mean_accuracy"] < ideal["mean_accuracy"] <= bare["clean_accuracy"]
    table = paper.accuracy("sst2", {"none": "none", "DISP+SC": f"{disp.folder}+sc", "DISP_G": "DISP_G"}, run)
    assert "| DISP_G | paper |  | 87.7 |" in table
    assert f"{100 * ideal['mean_accuracy']:.1f} (" in table.splitlines()[-1]

    for name, earlier in (("borrowed", "toy"), ("searched", "absent")):
        carry_out(Run(name, victim, data, ["none"], [disp], options={"limit": 12}, attacked_in=earlier))
    borrowed, searched = (read_json_object(tmp_path / f"paper-{name}.json") for name in ("borrowed", "searched"))
    assert borrowed["defenses"] == searched["defenses"]
    assert borrowed["cells"][0]["attack_seconds"] is None
    assert searched["cells"][0]["attack_seconds"] > 0


def test_without_a_folder_the_data_comes_from_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TEXTATTACK_DISP_DATA", raising=False)
    Path("hub").mkdir()
    rows = [{"idx": 0, "sentence": "a café", "label": 1}, {"idx": 1, "sentence": "dull", "label": 0}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "hub/validation.parquet")
    monkeypatch.setitem(hub_data.HUB_SETS, "sst2", str(tmp_path / "hub"))
    examples = read_examples(common.data_file(common.SST2))
    assert [(example.texts[0], example.label) for example in examples] == [("a café", 1), ("dull", 0)]
    with pytest.raises(SystemExit, match="not on the hub"):
        common.data_file("vectors/counter_fitted_neighbours.jsonl.gz")
