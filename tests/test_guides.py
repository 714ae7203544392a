"""Each guide, followed from top to bottom."""

import json
import re
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from textattack_disp import Run

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Returns what each command printed, and the Python blocks' variables."""
    monkeypatch.chdir(tmp_path)

    def run(page, *audit_options):
        printed, variables = [], {}
        blocks = re.findall(
            r"(?:`([\w.]+)`[^`]*:\n\n)?```(\w+)( file)?\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S
        )
        for name, language, is_file, content in blocks:
            if is_file:
                Path(name).write_text(content, encoding="utf-8")
            elif language == "python":
                exec(content, variables)
            else:
                for _, *words in map(shlex.split, content.replace("\\\n", "").splitlines()):
                    code, out, errors = cli(*words, *(audit_options if words[0] == "audit" else ()))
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


def test_a_scikit_learn_model(follow):
    printed, _ = follow("guide.md")
    bare, defended = Run("run").summary["defenses"][:2]
    assert len(printed) == 3
    assert defended["mean_accuracy"] > bare["mean_accuracy"]
    assert "mine.py:respell" in Path("run/report.html").read_text(encoding="utf-8")


def test_a_moderation_model(follow):
    printed, variables = follow("guide-moderation.md", "--attacks", "evader(tries=10)")
    rows = {row["defense"]: row for row in Run("run").summary["defenses"]}
    assert rows["guard"]["worst_case_accuracy"] > 0.7 > 0.3 > rows["none"]["worst_case_accuracy"]
    assert "Use guard" in printed[0]
    assert len(Path("evasions.csv").read_text(encoding="utf-8").splitlines()) > 1
    assert variables["answer"].blocked_by


def test_a_service_that_returns_only_labels(follow, spam_filter):
    [printed], _ = follow("guide-service.md", "--query-budget", 100, "--similarity", "none")
    assert "(at most 1,200)" in printed
    assert re.search(r"an evader fools the model on \d+% of the 'spam' texts", printed)
    # Only wins and spot checks are paid for again.
    assert 6 < len(set(spam_filter)) > len(spam_filter) / 2


def test_a_detector_from_python_to_latex(follow):
    _, variables = follow("guide-detector.md")
    rows = {row["defense"]: row for row in variables["run"].summary["defenses"] if row["threat"] == "adaptive"}
    assert rows["rare 4"]["clean_rejected"] > rows["rare 2"]["clean_rejected"] == 0
    latex = Path("table.tex").read_text(encoding="utf-8")
    assert latex.count(r"\begin{table}") == 2
    assert r"& none & mend & rare 2 & rare 4 \\" in latex
