"""An audit of a filter, as the release before format version 4 wrote it."""

import json
import shutil
from pathlib import Path

import pytest

from tests import toys
from tests.run.stored import assert_opens_whole
from textattack_disp import Run
from textattack_disp.attacks import Standard

STORED = Path(__file__).parent / "version-3"
COMMAND = "audit --model mine.py:model --data reviews.jsonl --label-map 1=0,2=1 --only-class 2 --limit 6"
COMMAND += " --query-budget 60 --similarity none --scores logits --out run --attacks standard"
# They gave false figures, or belonged to a verdict that is gone.
DROPPED = ("accuracy_by_words", "accuracy_by_queries", "disguised", "disguised_change", "disguised_change_interval")
DROPPED += ("share_recovered_interval",)


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def test_the_folder_opens_whole(cli):
    assert_opens_whole(cli, "run", STORED / "run", DROPPED.__contains__)


def test_it_resumes_on_its_own_sample_and_runs_a_changed_attack_and_defence_of_ours_again(cli):
    whole = toys.trials_in(Path("run"))
    toys.write_jsonl(Path("run/trials.jsonl"), whole[:7])
    assert "--only-class 2" in Run("run").verdict.command
    code, _, errors = cli(*COMMAND.split())
    assert (code, Run("run").summary["complete"]) == (0, True)
    assert "This release has changed standard (now version 2) and mend, which outdates 7 trials" in errors

    def sample(trials):
        return [[t[key] for key in ("example", "original", "label")] for t in trials if t["defense"] == "none"]

    assert sample(toys.trials_in(Path("run"))) == sample(whole)
    assert list(map(json.loads, Path("run/outdated.jsonl").read_text().splitlines())) == whole[:7]
    assert Run("run").figures.settings.attack_version("standard") == 2


def test_a_changed_defence_of_ours_alone_leaves_the_other_trials(cli):
    whole, settings = toys.trials_in(Path("run")), Path("run/settings.json")
    settings.write_text(settings.read_text().replace('"version 1"', f'"version {Standard.version}"'))
    assert cli(*COMMAND.split())[0] == 0
    assert list(map(json.loads, Path("run/outdated.jsonl").read_text().splitlines())) == [
        trial for trial in whole if trial["defense"] == "mend"
    ]
