import json
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from tests import toys
from textattack_disp.report.next_step import _again
from textattack_disp.results.folder import RunFolder


def test_restore_shows_each_edit(cli):
    assert cli("restore", "An Orignal film", "fine", "--defense", "sc")[:2] == (
        0,
        "An Original film\n  3-10: Orignal -> Original (1.00)\nfine\n  no edits\n",
    )


def test_restore_reads_a_file_and_writes_json(cli, tmp_path):
    data = toys.write_jsonl(tmp_path / "in.jsonl", [{"text": "an orignal\r\nfilm"}, {"text": ""}])
    _, out, _ = cli("restore", "--input", data, "--defense", "sc", "--json")
    first, second = map(json.loads, out.splitlines())
    assert first["text"] == "an original\r\nfilm"
    assert first["edits"] == [{"start": 3, "end": 10, "before": "orignal", "after": "original", "score": 1}]
    assert second["text"] == ""


def test_users_text_reaches_the_terminal_as_text(cli):
    _, out, _ = cli("restore", "[bold]a[/bold] :smile: \x1b[31m\u202e\x07", "--defense", "none")
    assert out.splitlines()[0] == r"[bold]a[/bold] :smile: \x1b[31m\u202e\x07"


def test_bench_prints_the_table(cli, tiny_classifier, corpus_file, tmp_path):
    options = ["--attacks", "disp-swap", "--defenses", "none, sc", "--limit", 5, "--out", tmp_path]
    code, out, progress = cli("bench", "--model", tiny_classifier, "--data", corpus_file, *options)
    assert code == 0
    assert "trials: 10/10" in progress
    assert out.lstrip().startswith("Verdict: ")
    assert "Threat model: adaptive" in out
    assert "n = 5" in out
    [row] = [line for line in out.splitlines() if line.split()[:1] == ["disp-swap"]]
    for cell in json.loads((tmp_path / "summary.json").read_text())["cells"]:
        assert f"{100 * cell['accuracy']:.1f} (" in row


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--data", "missing.jsonl"], "missing.jsonl: no such file"),
        (["--data", "three.jsonl"], "label 2, which the model lacks"),
        (["--model", "./missing"], "no such folder"),
        (["--attacks", "disp-typo"], "unknown attack 'disp-typo'"),
        (["--attacks", "missing.py:build"], "missing.py: no such file"),
        (["--defenses", "dsip"], "unknown defence 'dsip'"),
        (["--defenses", "."], "not a trained defence"),
        (["--threat", "white-box"], "unknown threat model"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(
    cli, tiny_classifier, corpus_file, tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(tmp_path)
    toys.write_jsonl(tmp_path / "three.jsonl", [{"text": "so so", "label": 2}])
    code, _, errors = cli("bench", "--model", tiny_classifier, "--data", corpus_file, "--defenses", "none", *options)
    [line] = errors.splitlines()
    assert code == 1
    assert cause in line
    assert not (tmp_path / "runs").exists()


def test_a_folder_with_a_comma_in_its_name_can_be_named(cli, tiny_classifier, corpus_file, tmp_path):
    folder = shutil.copytree(tiny_classifier, tmp_path / "hard, v2")
    named = ["--defenses", "none,sc", "--defenses", folder, "--defenses", f"{folder}+sc"]
    options = ["--attacks", "disp-swap", "--limit", 2, "--similarity", "none", "--out", tmp_path / "run"]
    assert cli("audit", "--model", tiny_classifier, "--data", corpus_file, *named, *options)[0] == 0
    record = RunFolder(tmp_path / "run").earlier_record()
    assert record.defenses == ("none", "sc", str(folder), f"{folder}+sc")
    words = shlex.split(_again(record, "").command)
    assert tuple(word for flag, word in pairwise(words) if flag == "--defenses") == record.defenses


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line_whichever_library_meets_it(cli, tiny_classifier, monkeypatch):
    tokenizer = Tokenizer.from_file(str(tiny_classifier / "tokenizer.json"))
    monkeypatch.setattr("textattack_disp.cli.main.app", lambda: tokenizer.save("/dev/full"))
    assert cli() == (1, "", "error: No space left on device (os error 28)\n")
