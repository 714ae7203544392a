"""A run folder and a trained defence, as the release before format version 3 wrote them."""

import json
import shutil
from pathlib import Path

import pytest

from tests import toys
from tests.run.stored import assert_opens_whole, is_interval
from textattack_disp import Run, load_defense

STORED = Path(__file__).parent / "version-2"
COMMAND = ["bench", "--data", "reviews.jsonl", "--attacks", "disp-swap,deepwordbug", "--defenses", "none,./disp"]
COMMAND += ["--threat", "transfer,adaptive", "--similarity", "none", "--limit", "all", "--out", "run", "--model"]


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def as_stored(trials):
    """Scores may differ in their last place between processors."""
    kept = ("example", "attack", "defense", "threat", "perturbed", "restored", "prediction", "queries", "error")
    return sorted([trial[key] for key in kept] for trial in trials)


def test_the_folder_opens_whole(cli):
    assert_opens_whole(cli, "run", STORED / "run", is_interval)


def test_the_defence_restores_as_it_did():
    trials = [trial for trial in toys.trials_in(Path("run")) if trial["defense"] == "./disp"]
    restored = load_defense("./disp", precision="fp32").restore([trial["perturbed"] for trial in trials])
    assert [result.text for result in restored] == [trial["restored"] for trial in trials]
    assert any(result.edits for result in restored)


def test_it_resumes_to_the_same_trials_and_failed_calls_are_tried_again(cli):
    whole = toys.trials_in(Path("run"))
    outage = {"error": "HTTPError: 503", "prediction": None, "clean_prediction": None}
    toys.write_jsonl(Path("run/trials.jsonl"), [*whole[:10], *(trial | outage for trial in whole[10:20])])
    assert Run("run").summary["unanswered"] == 10
    assert "differs in model name" in cli(*COMMAND, "mine.py:other")[2]
    assert cli(*COMMAND, "mine.py:model")[0] == 0
    assert as_stored(toys.trials_in(Path("run"))) == as_stored(whole)


def test_an_attack_that_was_added_and_never_run_leaves_it_unfinished():
    settings = json.loads(Path("run/settings.json").read_text())
    Path("run/settings.json").write_text(json.dumps(settings | {"attacks": [*settings["attacks"], "pruthi"]}))
    assert Run("run").summary["lacking"] == ["pruthi"]
