"""However a run is stopped or spread, it ends with the same trials."""

import errno
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests import toys
from tests.run.stored import assert_opens_whole, is_interval
from textattack_disp import InputError
from textattack_disp.attacks import Padding
from textattack_disp.errors import OtherRunError
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.trials import Trial

ROOT = Path(__file__).parents[2]
VERSION_1 = Path(__file__).parent / "version-1"


def trials(folder):
    return (folder / "trials.jsonl").read_bytes()


def fatal_model(folder):
    """Kills its process at its 40th call, once, if the file `armed` exists."""
    (folder / "fatal.py").write_text(f"""
import itertools, os, pathlib, signal, sys
sys.path.insert(0, {str(ROOT)!r})
from tests.toys import keyword_scores
calls, armed = itertools.count(), pathlib.Path({str(folder / "armed")!r})
def model(texts):
    if next(calls) == 40 and armed.exists():
        armed.unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    return keyword_scores(texts)
""")
    return f"{folder / 'fatal.py'}:model"


def test_after_kill_9(cli, corpus_file, tmp_path):
    options = ["bench", "--model", fatal_model(tmp_path), "--data", corpus_file, "--limit", "12"]
    options += ["--attacks", "disp-swap,deepwordbug", "--defenses", "none", "--similarity", "none", "--out"]
    cli(*options, tmp_path / "whole")
    (tmp_path / "armed").touch()
    command = [Path(sys.executable).with_name("textattack-disp"), *options, tmp_path / "killed"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    assert 0 < len(trials(tmp_path / "killed")) < len(trials(tmp_path / "whole"))
    assert "not finished" in cli("report", tmp_path / "killed")[1]
    assert cli(*options, tmp_path / "killed")[0] == 0
    assert trials(tmp_path / "killed") == trials(tmp_path / "whole")


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_after_ctrl_c_or_a_full_disk(bench, tmp_path, monkeypatch, stop):
    bench(tmp_path / "whole")
    append = RunFolder.append

    def stop_in_mid_line(folder, cell, finished, seconds):
        if len(trials(folder.path)) > 4000:
            with (folder.path / "trials.jsonl").open("a") as file:
                file.write("".join(map(Trial.to_line, finished))[:-50])
            raise stop
        append(folder, cell, finished, seconds)

    with monkeypatch.context() as patch, pytest.raises(type(stop)):
        patch.setattr(RunFolder, "append", stop_in_mid_line)
        bench(tmp_path / "stopped")
    bench(tmp_path / "stopped")
    assert trials(tmp_path / "stopped") == trials(tmp_path / "whole")


def test_on_ray_with_a_worker_killed(bench, tmp_path):
    pytest.importorskip("ray")
    bench = partial(bench, model=fatal_model(tmp_path), limit=24)
    bench(tmp_path / "alone")
    (tmp_path / "armed").touch()
    bench(tmp_path / "spread", ray="local", workers=2)
    assert not (tmp_path / "armed").exists()
    assert trials(tmp_path / "spread") == trials(tmp_path / "alone")


def test_a_folder_of_format_version_1_opens_whole(cli, tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "run")
    assert_opens_whole(cli, folder, VERSION_1, is_interval)
    assert trials(folder) == trials(VERSION_1)


def test_a_folder_of_format_version_1_takes_new_cells(cli, tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "run")
    data = toys.write_jsonl(tmp_path / "reviews.jsonl", toys.reviews(4))
    options = ["--attacks", "disp-swap,disp-deletion", "--defenses", "none,sc", "--preset", "paper", "--out", folder]
    assert cli("bench", "--model", toys.HUB_VICTIM, "--data", data, *options)[0] == 0
    assert trials(folder).startswith(trials(VERSION_1))
    assert len(toys.trials_in(folder)) == 16


@pytest.mark.parametrize("entry", ["padding", "padding(max_added=6)", Padding])
def test_only_the_attack_whose_version_rose_is_run_again(bench, tmp_path, monkeypatch, entry):
    bench = partial(bench, tmp_path, model=toys.keyword_scores, defenses=["none"], limit=2, query_budget=20)
    both = {"disp-swap": "disp-swap", "mine": entry}
    with monkeypatch.context() as patch:
        patch.delattr(Padding, "version")
        bench(attacks=both)
    old = trials(tmp_path).splitlines(keepends=True)
    bench(attacks=["disp-swap"])
    with pytest.raises(OtherRunError, match="attack mine"):
        bench(attacks={"mine": "padding(max_added=5)"})
    assert trials(tmp_path) == b"".join(old)

    for _ in range(2):
        assert bench(attacks=both)["complete"]
        assert (tmp_path / "outdated.jsonl").read_bytes() == b"".join(line for line in old if b'"mine"' in line)
    monkeypatch.delattr(Padding, "version")
    with pytest.raises(OtherRunError, match="attack mine"):
        bench(attacks=both)


def test_a_folder_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "settings.json").write_text('{"format_version": 5}')
    with pytest.raises(InputError, match="format version 5"):
        RunFolder(tmp_path).summary()
