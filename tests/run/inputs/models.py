"""Tiny victims for the inputs in this folder."""


def _has(text, words):
    return any(w in str(text).lower().replace(".", " ").split() for w in words)


def sentiment(texts):
    return [[0.1, 0.9] if _has(t, ["lovely", "superb", "tasty"]) else [0.8, 0.2] for t in texts]


def nli(texts):
    return [[0.1, 0.8, 0.1] for _ in texts]


nli.class_names = ["contradiction", "entailment", "neutral"]


def multilabel(texts):
    """Independent probabilities of (rude, threat); neither applies to a polite text."""
    return [[0.95 if _has(t, ["idiot", "moron"]) else 0.02, 0.01] for t in texts]


multilabel.class_names = ["rude", "threat"]


def class_only(texts):
    """Returns the predicted class alone: 0, 1 or 2."""
    return [2 if _has(t, ["lovely", "superb", "tasty"]) else 0 for t in texts]
