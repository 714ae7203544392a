import csv
import errno
import json
import os
from pathlib import Path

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


def test_a_read_only_run_still_prints_its_figures(cli, run, tmp_path, monkeypatch):
    write = Path.write_text

    def refusing(path, *arguments, **options):
        # Permissions would not stop a superuser.
        if run in path.parents:
            raise OSError(errno.EROFS, "Read-only file system")
        return write(path, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", refusing)
    code, out, _ = cli("report", run)
    assert code == 0
    assert "75.0 (30.1, 95.4)" in out
    assert "could not be written (Read-only file system); --html" in out
    assert cli("report", run, "--html", tmp_path / "a.html")[0] == 0
    assert "Robustness report" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_export_is_written_through_a_link_or_a_pipe(cli, run, tmp_path):
    (link := tmp_path / "link.md").symlink_to(tmp_path / "real.md")
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert cli("report", run, "--markdown", link, "--latex", pipe)[0] == 0
        assert rb"\toprule" in reader.read()
    assert link.is_symlink()
    assert (tmp_path / "real.md").read_text().startswith("**Verdict:** Attacks fool the model on 100%")
