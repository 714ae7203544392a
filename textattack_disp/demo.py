"""The demo's spam filter and its rows, which are model-written and model-labelled."""

from pathlib import Path
from typing import Any

from textattack_disp.data.examples import read_examples

ROWS_FILE = Path(__file__).parent / "shipped" / "demo-spam-model-labelled.jsonl"
_TRAINING_ROWS = 150


def demo_filter() -> tuple[Any, list[tuple[str, str]]]:
    """A word TF-IDF filter, and the (text, "spam" or "ham") rows that it was not fitted on."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = [(example.texts[0], str(example.label)) for example in read_examples(ROWS_FILE)]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    return model.fit(*zip(*rows[:_TRAINING_ROWS], strict=True)), rows[_TRAINING_ROWS:]
