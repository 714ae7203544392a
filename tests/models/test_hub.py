import os
import re
import socket
import subprocess
import sys

from textattack.constraints.semantics.sentence_encoders import UniversalSentenceEncoder

from tests import toys
from textattack_disp.models.hub import MINILM, Source, load_tokenizer, pinned
from textattack_disp.models.meaning import USE_URL


def test_a_cached_victim_loads_when_the_hub_does_not_answer(victim):
    code = f"""
import sys
connections = []
sys.addaudithook(lambda event, _: event == "socket.connect" and connections.append(1))
from textattack_disp import load_defense
[answer] = load_defense("none").wrap({toys.HUB_VICTIM!r})(["A lovely film."])
print(answer.name, len(connections))
"""
    # It takes connections, and never answers.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}", "no_proxy": "127.0.0.1"}
        done = subprocess.run([sys.executable, "-c", code], env=os.environ | hub, capture_output=True, timeout=300)
    assert done.stdout.split() == [b"POSITIVE", b"1"], done.stderr[-2000:]


def test_a_hub_model_is_pinned_to_the_commit_that_was_loaded():
    load_tokenizer(source := Source(MINILM.name))
    assert re.fullmatch("[0-9a-f]{40}", pinned(source).revision)


def test_use_is_the_version_that_textattacks_thresholds_are_for():
    assert UniversalSentenceEncoder()._tfhub_url == USE_URL
