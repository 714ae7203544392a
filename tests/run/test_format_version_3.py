"""An audit of a filter, as the release before format version 4 wrote it."""

import json
import shutil
from pathlib import Path

import pytest

from tests import toys
from textattack_disp import Run

STORED = Path(__file__).parent / "version-3"
COMMAND = "audit --model mine.py:model --data reviews.jsonl --label-map 1=0,2=1 --only-class 2 --limit 6"
COMMAND += " --query-budget 60 --similarity none --scores logits --out run --attacks standard"
# They gave false figures, or belonged to a verdict that is gone.
DROPPED = ("accuracy_by_words", "accuracy_by_queries", "disguised", "disguised_change", "disguised_change_interval")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def test_the_folder_opens_whole(cli):
    assert cli("report", "run")[0] == 0
    old, new = json.loads((STORED / "run" / "summary.json").read_text()), Run("run").summary
    assert new["complete"]
    for part in ("cells", "defenses", "comparisons"):
        for before, after in zip(old[part], new[part], strict=True):
            for name in before.keys() - DROPPED:
                assert after[name] == (before[name] if name in ("classes", "attacks") else pytest.approx(before[name]))


def test_it_resumes_on_its_own_sample_and_runs_a_changed_defence_of_ours_again(cli):
    whole = toys.trials_in(Path("run"))
    toys.write_jsonl(Path("run/trials.jsonl"), whole[:7])
    assert "--only-class 2" in Run("run").verdict.command
    code, _, errors = cli(*COMMAND.split())
    assert (code, Run("run").summary["complete"]) == (0, True)
    assert "This release has changed mend" in errors

    def undefended(trials):
        return [[t[key] for key in ("example", "perturbed", "prediction")] for t in trials if t["defense"] == "none"]

    assert undefended(toys.trials_in(Path("run"))) == undefended(whole)
    kept = list(map(json.loads, Path("run/outdated.jsonl").read_text().splitlines()))
    assert kept == [trial for trial in whole[:7] if trial["defense"] == "mend"]
