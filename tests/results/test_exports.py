import csv
import json

import pytest


def test_names_stay_text_in_markdown_and_latex(cli, run, tmp_path):
    assert cli("report", run, "--markdown", tmp_path / "a.md", "--latex", tmp_path / "a.tex")[0] == 0
    markdown, latex = (tmp_path / "a.md").read_text(), (tmp_path / "a.tex").read_text()
    assert r"|  | none | \<b\>x\</b\>\_\|\$.py:f |" in markdown
    assert "| disp-swap | 0.0 (0.0, 49.0) | 75.0 (30.1, 95.4) |" in markdown
    assert r"x\textless{}/b\textgreater{}\_\textbar{}\$.py:f \\" in latex
    assert r"disp-swap & 0.0 (0.0, 49.0) & 75.0 (30.1, 95.4) \\" in latex


def test_adversarial_texts_are_exact_in_json_and_no_formula_in_csv(cli, run, tmp_path):
    for name in ("a.csv", "a.jsonl"):
        assert "4 texts" in cli("report", run, "--texts", tmp_path / name)[1]
    rows = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert (rows[0]["text"], rows[0]["label"], rows[0]["label_name"]) == ("=1+1 godo film", 1, "good")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["'=1+1 godo film", *(row["text"] for row in rows[1:])]


def test_an_export_does_not_overwrite_the_run(cli, run):
    before = (run / "trials.jsonl").read_bytes()
    assert cli("report", run, "--texts", run / "trials.jsonl")[0] == 1
    assert (run / "trials.jsonl").read_bytes() == before


@pytest.mark.parametrize(("floor", "code"), [(0.75, 0), (0.76, 3), (75, 0), (80, 3), (101, 1)])
def test_the_gate_judges_the_defences_worst_case(cli, run, floor, code):
    assert cli("report", run, "--fail-under", floor)[0] == code


def test_an_unfinished_run_fails_the_gate(cli, run):
    lines = (run / "trials.jsonl").read_text().splitlines(keepends=True)
    (run / "trials.jsonl").write_text("".join(lines[2:]))
    assert cli("report", run, "--fail-under", 0.1)[0] == 3
