import re
import shlex
from pathlib import Path

import pytest

from tests import toys
from textattack_disp import Run, audit

QUICK = ["--query-budget", 40, "--similarity", "none", "--scores", "logits"]


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("from tests.toys import keyword_scores as model\n")
    rows = [row | {"text": row["text"].partition(" and ")[0]} for row in toys.reviews(12)]
    toys.write_jsonl(tmp_path / "my rows.jsonl", [*rows, {"text": "unread"}])
    return ["--model", "mine.py:model", "--data", "my rows.jsonl", *QUICK]


def test_audit_says_what_it_read_and_expects_and_its_next_command_runs(cli, mine):
    code, out, errors = cli("audit", *mine, "--limit", 3, "--out", "run")
    settings = Run("run").summary["settings"]
    assert code == 0
    assert (settings["attacks"], settings["defenses"], settings["threat"]) == (
        ["evader", "standard"],
        ["none", "mend"],
        ["adaptive"],
    )
    assert re.search(r"left out 1 row without a label.*\(at most 480\) and \d+ seconds.*trials: 0/12", errors, re.S)
    assert Run("run").trials["queries"].sum() <= 480

    code, out, errors = cli(*shlex.split(out.splitlines()[-1])[1:])
    assert code == 0
    assert re.search(r"trials: (4\d)/\1", errors)
    assert "Verdict: With 1 try, an evader fools the model" in out


def test_the_same_command_resumes(cli, mine):
    command = ["audit", *mine, "--limit", 4, "--max-queries", 30]
    codes = [cli(*command)[0]]
    while codes[-1] and len(codes) < 60:
        codes.append(cli(*command)[0])
    [folder] = Path("runs").iterdir()
    assert (codes[0], codes[-1]) == (1, 0)
    assert Run(folder).summary["complete"]


def test_a_config_file_and_options_win_over_the_preset(cli, mine):
    Path("a.toml").write_text('limit = 2\ndefenses = ["none"]\nquery-budget = 20\nsimilarity = "none"')
    assert cli("audit", *mine, "--config", "a.toml", "--out", "run")[0] == 0
    for run in (Run("run"), audit(toys.keyword_scores, toys.reviews(5), config="a.toml", out="other")):
        assert [(cell["attack"], cell["defense"], cell["n"]) for cell in run.summary["cells"]] == [
            ("evader", "none", 2),
            ("standard", "none", 2),
        ]


def test_the_demos_filter_falls_and_then_holds_behind_its_guard(cli, tmp_path, monkeypatch):
    from textattack_disp.cli import audit as command

    monkeypatch.setitem(command.DEMO, "attacks", "evader(tries=10)")
    code, out, errors = cli("demo", "--out", tmp_path)
    run = Run(tmp_path)
    assert (code, run.verdict.recommended) == (0, "guard")
    assert out.replace("\u2500", "").partition("report.html")[2].split() == str(run.verdict).split()
    notices = ("The demo", "Read ", "Fitting", "The guard", "trials: ")
    assert all(line.startswith(notices) for line in errors.splitlines())
    none, _, guard = (row.levels[-1].left.value for row in run.figures.defenses)
    assert none < 0.2 < 0.7 < guard
