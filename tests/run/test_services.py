"""A model behind a real HTTP server on this machine, which fails, hangs and counts what it is sent."""

import json
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from threading import Thread

import pytest

from tests import toys
from textattack_disp import InputError

HEALTHY = []
CLIENT = """
import json
from urllib.request import ProxyHandler, build_opener

opener = build_opener(ProxyHandler({}))

def model(texts):
    with opener.open("http://127.0.0.1:%d", json.dumps(texts).encode()) as reply:
        return json.load(reply)

def text_by_text(texts):
    return [model([text])[0] for text in texts]
"""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, texts = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.calls.append((time.monotonic(), texts))
        fault = server.fault(len(server.calls))
        if fault == "hang":
            return time.sleep(1)
        if fault == "drop":
            return None
        if fault == "503":
            return self.send_error(503, "Back soon")
        server.paid += [] if fault else texts
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps([None] * len(texts) if fault else toys.keyword_scores(texts)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.paid, server.fault = [], [], lambda call: None
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def client(server, tmp_path, monkeypatch):
    monkeypatch.setattr("textattack_disp.victims.service._FIRST_WAIT", 0.001)
    (tmp_path / "client.py").write_text(CLIENT % server.server_port)
    return f"{tmp_path / 'client.py'}:model"


@pytest.fixture
def run(bench, client):
    return partial(bench, model=client, defenses="none", limit=10)


@pytest.fixture
def healthy(run, server, tmp_path):
    """The trials of a run without faults, which is made once."""
    if not HEALTHY:
        run(tmp_path / "healthy")
        server.calls.clear()
        server.paid.clear()
        HEALTHY.extend(toys.trials_in(tmp_path / "healthy"))
    return HEALTHY


@pytest.mark.parametrize("fault", ["503", "drop", "nulls"])
@pytest.mark.parametrize("function", ["model", "text_by_text"])
def test_a_service_that_fails_one_call_in_twenty(run, client, server, healthy, tmp_path, fault, function):
    rng = Random(1)
    faults = [fault if rng.random() < 0.05 else None for _ in range(20_000)]
    server.fault = faults.__getitem__
    run(tmp_path / "run", model=client.replace(":model", f":{function}"))
    assert any(faults[1 : len(server.calls)])
    assert toys.trials_in(tmp_path / "run") == healthy


def test_a_short_outage_is_waited_out(run, server, healthy, tmp_path):
    server.fault = lambda call: "503" if 30 <= call < 37 else None
    summary = run(tmp_path / "run")
    assert toys.trials_in(tmp_path / "run") == healthy
    assert summary["texts_sent"] == sum(len(texts) for _, texts in server.calls)
    waits = [later - earlier for (earlier, _), (later, _) in zip(server.calls[30:36], server.calls[31:37], strict=True)]
    assert all(wait >= 0.001 * 2**number for number, wait in enumerate(waits))


@pytest.mark.parametrize("first_failure", [1, 2, 30])
def test_a_lasting_outage_stops_the_command_and_the_same_command_resumes(
    cli, client, server, healthy, corpus_file, tmp_path, monkeypatch, first_failure
):
    monkeypatch.chdir(tmp_path)
    command = ["bench", "--model", client, "--data", corpus_file, "--attacks", "disp-swap,deepwordbug", "--limit", 10]
    command += ["--defenses", "none", "--similarity", "none", "--threat", "transfer", "--fail-under", 0]
    server.fault = lambda call: "503" if call >= first_failure else None
    code, figures, errors = cli(*command)
    assert (code, figures) == (1, "")
    assert "503: Back soon" in errors
    assert "label-map" not in errors

    server.fault = lambda call: None
    code, figures, _ = cli(*command)
    [folder] = Path("runs").iterdir()
    assert code == 0
    assert toys.trials_in(folder) == healthy
    assert "Texts sent to the model: " in figures


def test_a_spent_cap_stops_the_run_and_each_start_gets_further(run, server, healthy, tmp_path):
    for attempt in range(1, 100):
        try:
            summary = run(tmp_path / "run", max_queries=97 if attempt > 2 else 7)
            break
        except InputError as error:
            assert "cap of" in str(error)
            assert len(server.paid) == 7 * min(2, attempt) + 97 * max(0, attempt - 2)
    assert attempt > 4
    assert toys.trials_in(tmp_path / "run") == healthy
    assert summary["texts_sent"] == len(server.paid)
    assert len(server.paid) - len(set(server.paid)) < 97 / 2 * attempt


def test_runs_share_a_cache_that_holds_no_text_and_no_other_models_answers(run, client, server, tmp_path):
    run(tmp_path / "first", cache=(cache := tmp_path / "paid.sqlite"))
    paid = len(server.paid)
    assert run(tmp_path / "second", cache=cache)["texts_sent"] < paid / 3
    assert toys.trials_in(tmp_path / "second") == toys.trials_in(tmp_path / "first")
    assert b"film" not in cache.read_bytes()
    assert run(tmp_path / "third", cache=cache, model=client.replace(":model", ":text_by_text"))["texts_sent"] == paid


def test_only_the_first_texts_and_the_attacked_ones_are_sent_again(run, server, tmp_path):
    run(tmp_path / "run", defenses="none,sc", threat="transfer,adaptive")
    assert len(server.paid) - len(set(server.paid)) <= 8 + len(toys.trials_in(tmp_path / "run"))


def reading(texts, mends_swaps):
    """With `mends_swaps`, it reads a word of blame whatever the order of its letters."""
    blame = {"".join(sorted(word)): word for word in toys.BLAME if mends_swaps}
    mended = [" ".join(blame.get("".join(sorted(word)), word) for word in text.split()) for text in texts]
    return [int(second >= 0) for _, second in toys.keyword_scores(mended)]


@pytest.mark.parametrize("order", [(False, True), (True, False)])
def test_two_models_that_differ_only_under_attack_get_their_own_trials_from_one_cache(
    bench, tmp_path, monkeypatch, caplog, order
):
    # The difference then shows only after cached answers have been used.
    monkeypatch.setattr("textattack_disp.run.victim.FIRST_CHECKS", 1)
    trials = []
    for number, mends_swaps in enumerate([*order, order[1]]):
        cache = tmp_path / "shared.sqlite" if number < 2 else None
        model = partial(reading, mends_swaps=mends_swaps)
        bench(
            tmp_path / str(number),
            model=model,
            cache=cache,
            attacks="disp-swap",
            defenses="none",
            limit=12,
            perturbations=2,
        )
        trials.append(toys.trials_in(tmp_path / str(number)))
    assert trials[0] != trials[1] == trials[2]
    assert "another model's answers" in caplog.text


def test_a_rare_random_error_is_no_win(bench, tmp_path):
    rng = Random(0)

    def model(texts):
        """No attack fools it."""
        return [int(text != "hello") ^ (rng.random() < 0.02) for text in texts]

    data = [(f"a free prize for you and number {number}", 1) for number in range(10)] + [("hello", 0)]
    options = {"attacks": "standard", "defenses": "none", "only_class": 1, "query_budget": 120, "limit": None}
    summary = bench(tmp_path, model=model, data=data, **options)
    assert summary["cells"][0]["accuracy"] >= 0.9
    assert "unstable-outputs" in [warning["check"] for warning in summary["warnings"]]


def test_another_file_is_not_taken_for_a_cache(run, tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.db")) as database:
        database.execute("CREATE TABLE customers (name)")
    for name in ("mine.db", "client.py"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match="cache of answers"):
            run(tmp_path / "run", cache=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_the_rate_and_the_batch_size_hold(run, server, tmp_path):
    began = time.monotonic()
    run(tmp_path / "run", rate=200, batch_size=4, limit=2)
    sent = 0
    for moment, texts in server.calls:
        assert len(texts) <= 4
        assert sent <= 200 * (moment - began)
        sent += len(texts)
    gaps = server.calls[-1][0] - server.calls[1][0]
    assert gaps >= (sent - 12) / 200 > 0


def test_a_call_that_hangs_is_tried_again(run, server, healthy, tmp_path):
    server.fault = lambda call: "hang" if call == 9 else None
    run(tmp_path / "run", timeout=0.5)
    assert toys.trials_in(tmp_path / "run") == healthy


@pytest.mark.parametrize("in_a_thread", [False, True])
def test_a_model_that_only_hangs_times_out(run, server, tmp_path, in_a_thread):
    server.fault = lambda call: "hang"
    hung = partial(run, tmp_path / "run", timeout=0.05, retries=1)
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=r"time-out of 0\.05 s"):
        pool.submit(hung).result() if in_a_thread else hung()


def test_a_text_that_the_model_fails_on_is_in_no_figure_and_is_tried_again(cli, corpus_file, tmp_path):
    (tmp_path / "picky.py").write_text(
        "import pathlib\nfrom tests.toys import keyword_scores\n"
        "def model(texts):\n"
        "    if pathlib.Path(__file__).with_name('picky').exists() and 'slily' in ' '.join(texts):\n"
        "        raise RuntimeError('too silly')\n"
        "    return keyword_scores(texts)\n"
    )
    command = ["bench", "--model", f"{tmp_path}/picky.py:model", "--data", corpus_file, "--attacks", "disp-swap"]
    command += ["--limit", 12, "--defenses", "none", "--similarity", "none", "--retries", 0, "--out"]
    cli(*command, tmp_path / "whole")
    (tmp_path / "picky").touch()
    code, figures, _ = cli(*command, tmp_path / "run")
    answered = [row for row in toys.trials_in(tmp_path / "run") if not row["error"]]
    [cell] = json.loads((tmp_path / "run" / "summary.json").read_text())["cells"]
    assert (code, "too silly" in figures) == (1, True)
    assert 0 < cell["n"] == len(answered) < 12
    assert cli("report", tmp_path / "run", "--fail-under", 0)[0] == 3

    (tmp_path / "picky").unlink()
    assert cli(*command, tmp_path / "run")[0] == 0
    assert sorted(toys.trials_in(tmp_path / "run"), key=lambda row: row["example"]) == toys.trials_in(
        tmp_path / "whole"
    )


@pytest.mark.parametrize("part", ["model", "defenses"])
def test_a_call_of_sys_exit_is_no_success(bench, tmp_path, part):
    calls = []

    def leaving(texts):
        calls.append(texts)
        if len(calls) > 6:
            sys.exit(0)
        return toys.keyword_scores(texts) if part == "model" else texts

    with pytest.raises(InputError, match=r"sys\.exit\(0\)"):
        bench(tmp_path, **{part: leaving}, fail_under=0)
