"""The guides, and the commands of the README and of two reference pages, followed from top to bottom."""

import json
import re
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests import toys
from textattack_disp import Ranking, Run

ROOT = Path(__file__).parents[1]
# A block marked "file" is saved under the name that stands last before it.
BLOCK = re.compile(r"(?:`([\w.]+)`[^`]*:\n\n)?```(\w+)( file)?\n(.*?)```", re.DOTALL)
MESSAGES = """text,label
Claim your prize before midnight.,spam
You are our lucky winner today.,spam
Free tickets for the first ten callers.,spam
I will be home around six.,ham
The meeting has moved to Friday.,ham
The weather was terrbile.,ham
"""


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Runs a page's blocks, and returns what each of our commands printed and the Python blocks' variables.

    `swaps` replaces parts of the commands, to make their work smaller.
    """
    monkeypatch.chdir(tmp_path)

    def run(page, swaps=None):
        text, printed, variables = (ROOT / page).read_text("utf-8"), [], {}
        for old, new in (swaps or {}).items():
            assert old in text
            text = text.replace(old, new)
        for name, language, is_file, content in BLOCK.findall(text):
            if is_file:
                Path(name).write_text(content, encoding="utf-8")
            elif language == "python":
                exec(content, variables)
            else:
                for arguments in re.findall(r"textattack-disp (.*)", content.replace("\\\n", "")):
                    code, out, errors = cli(*shlex.split(arguments))
                    assert code == 0, errors
                    printed.append(errors + out)
        return printed, variables

    return run


@pytest.fixture
def spam_filter(monkeypatch):
    """A local service whose third call fails. Yields the texts that it answered."""
    answered, calls = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["texts"]
            calls.append(texts)
            if len(calls) == 3:
                return self.send_error(503)
            answered.extend(texts)
            labels = ["spam" if re.search(r"\b(prize|winner|free)\b", text.lower()) else "ham" for text in texts]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"labels": labels}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("SERVICE_URL", f"http://127.0.0.1:{server.server_port}")
        yield answered
        server.shutdown()


def test_protecting_a_filter_and_the_readme(follow):
    printed, variables = follow(
        "docs/guide-filter.md", {"--out run": "--out run --attacks evader(tries=10) --defenses none,guard"}
    )
    rows = {row["defense"]: row for row in Run("run").summary["defenses"]}
    assert rows["guard"]["worst_case_accuracy"] > 0.7 > 0.3 > rows["none"]["worst_case_accuracy"]
    assert "Use guard" in printed[0]
    assert len(Path("evasions.csv").read_text(encoding="utf-8").splitlines()) > 1
    assert variables["answer"].blocked_by

    [printed], _ = follow("README.md", {"messages.csv": "messages.csv --attacks evader --defenses none --limit 5"})
    assert "an evader fools the model" in printed


def test_comparing_models_and_defences(follow):
    swaps = {
        "--out ranking": "--out ranking --limit 6",
        "--limit 20 --out run": "--limit 2 --query-budget 30 --similarity none --out run",
    }
    _, variables = follow("docs/guide-compare.md", swaps)
    assert set(Ranking("ranking").table.index) == {"models.py:words", "models.py:letters"}
    assert "reject" in Path("tables.tex").read_text(encoding="utf-8")
    rows = {row["defense"]: row for row in variables["run"].summary["defenses"]}
    assert rows["strict"]["worst_case_accuracy"] > rows["none"]["worst_case_accuracy"]


def test_reproducing_the_papers(follow, tiny_encoder, vectors_file):
    for name, count in (("train.csv", 60), ("test.csv", 2)):
        Path(name).write_text("text,label\n" + "".join("{text},{label}\n".format(**row) for row in toys.reviews(count)))
    swaps = {
        "--out my-disp": f"--out my-disp --steps 2 --vectors {vectors_file}",
        "train victim --data": "train victim --epochs 0.1 --data",
        "--out coder": f"--out coder --encoder {tiny_encoder} --width 8 --epochs 0.1",
        "--out disp-run": "--out disp-run --candidates 2 --similarity none",
        "--out latent-run": "--out latent-run --similarity none",
        "bert-base-uncased": str(tiny_encoder),
    }
    follow("docs/guide-papers.md", swaps)
    paper, latent = Run("disp-run"), Run("latent-run")
    assert len(paper.table) == 5 * 5 and set(paper.trials.threat) == {"transfer"}
    assert len(latent.trials) == 2
    assert paper.trials.error.isna().all() and latent.trials.error.isna().all()


def test_a_service_that_returns_only_labels(follow, spam_filter):
    Path("messages.csv").write_text(MESSAGES)
    [printed], _ = follow("docs/models.md", {"--out run": "--out run --query-budget 100 --similarity none"})
    assert "(at most 1,200)" in printed
    assert re.search(r"an evader fools the model on \d+% of the 'spam' texts", printed)
    # Only wins and spot checks are paid for again.
    assert 6 < len(set(spam_filter)) > len(spam_filter) / 2


def test_restoring_a_text_and_a_file(follow):
    Path("messages.csv").write_text(MESSAGES)
    printed, _ = follow("docs/deployment.md")
    assert "The ride was terrible." in printed[0]
    assert Path("restored.csv").read_text() == MESSAGES.replace("terrbile", "terrible")
