"""Tiny models and texts, built in the tests."""

import itertools
import json
import string
from random import Random

import numpy as np

HUB_VICTIM = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

NOUNS = ["film", "story", "cast", "score", "script", "ending"]
PRAISE = ["good", "great", "lovely", "clever"]
BLAME = ["dull", "awful", "weak", "silly"]
ADVERBS = ["really", "rather", "quite", "mostly"]
WORDS = [*NOUNS, *PRAISE, *BLAME, *ADVERBS, "the", "was", "and"]


def reviews(count):
    rows = [
        {"text": f"the {noun} was {adverb} {first} and the {other} was {second} .", "label": label}
        for label, adjectives in enumerate((BLAME, PRAISE))
        for noun, other, adverb, first, second in itertools.product(NOUNS, NOUNS, ADVERBS, adjectives, adjectives)
    ]
    return Random(0).sample(rows, count)


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def trials_in(folder):
    return [json.loads(line) for line in (folder / "trials.jsonl").read_text().splitlines()]


def write_vectors(path):
    matrix = np.random.default_rng(0).normal(size=(len(WORDS), 8))
    lines = [" ".join([word, *(f"{x:.4f}" for x in row)]) for word, row in zip(WORDS, matrix, strict=True)]
    path.write_text("\n".join([f"{len(WORDS)} 8", *lines]) + "\n")
    return path


def save_bert(folder, architecture):
    import torch
    import transformers

    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters, *WORDS]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
        initializer_range=0.2,
        id2label={0: "bad", 1: "good"},
    )
    torch.manual_seed(0)
    getattr(transformers, architecture)(config).save_pretrained(folder)
    return folder


def keyword_scores(texts):
    """A victim that counts praise against blame, and leans to the negative."""
    joined = [text if isinstance(text, str) else " ".join(text) for text in texts]
    return [[0.5, sum(word in PRAISE for word in t.split()) - sum(word in BLAME for word in t.split())] for t in joined]


def wrap(function):
    from textattack_disp import DefendedModelWrapper, load_defense

    return DefendedModelWrapper(function, load_defense("none"), scores="logits")


def assert_only_edits_changed(text, restoration):
    position, rebuilt = 0, ""
    for edit in restoration.edits:
        assert position <= edit.start < edit.end
        assert text[edit.start : edit.end] == edit.before != edit.after
        assert 0 <= edit.score <= 1
        rebuilt += text[position : edit.start] + edit.after
        position = edit.end
    assert rebuilt + text[position:] == restoration.text
