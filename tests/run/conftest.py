import pytest

from textattack_disp import benchmark

USER_CODE = """
import math, random
import numpy as np
from tests.toys import keyword_scores as logits

def probabilities(texts):
    powers = np.exp(logits(texts))
    return powers / powers.sum(axis=1, keepdims=True)

sigmoid = lambda texts: probabilities(texts)[:, 1]
one_logit = lambda texts: [[second - first] for first, second in logits(texts)]
saturated = lambda texts: np.array(logits(texts)) * 1000
flattened = lambda texts: np.array(logits(texts)) / 1e5
noisy = lambda texts: [[first + random.random(), second] for first, second in logits(texts)]
classes = lambda texts: np.argmax(logits(texts), axis=1)
backwards = lambda texts: [row[::-1] for row in logits(texts)]

def picky(texts):
    if any("silly" in text for text in texts):
        raise RuntimeError("too silly")
    return logits(texts)

unchanged = lambda texts: texts
shuffling = lambda texts: [" ".join(random.sample(text.split(), len(text.split()))) for text in texts]
blanking = lambda texts: ["the" for _ in texts]
"""


@pytest.fixture
def bench(tiny_classifier, corpus_file):
    """Runs a small benchmark into a folder, and returns its summary."""
    options = {"model": tiny_classifier, "data": corpus_file, "attacks": ["disp-swap", "deepwordbug"]}
    options |= {"defenses": ["none", "sc"], "threat": "transfer", "limit": 6, "similarity": "none"}
    return lambda out, **changes: benchmark(**options | changes, out=out).summary


@pytest.fixture
def mine(tmp_path):
    """Names an object in a file of the user's own."""
    (tmp_path / "mine.py").write_text(USER_CODE)
    return lambda name: f"{tmp_path / 'mine.py'}:{name}"
