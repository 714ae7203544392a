"""Needs the `use` extra, which slows every import of TextAttack. .ci/run installs it last, for this file alone."""

import pytest

from tests import toys

pytest.importorskip("tensorflow_hub")
tf = pytest.importorskip("tensorflow")


class BagOfWords(tf.Module):
    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def __call__(self, texts):
        words = tf.strings.to_hash_bucket_fast(tf.strings.split(texts), 4096)
        return tf.reduce_sum(tf.one_hot(words, 4096), axis=1)


def test_a_saved_model_is_the_measure_and_the_constraint(bench, mine, tmp_path):
    tf.saved_model.save(BagOfWords(), str(tmp_path / "use"))
    rows = [{"text": "good", "label": 1}, {"text": "it is a very good one of them", "label": 1}]
    data = toys.write_jsonl(tmp_path / "data.jsonl", rows)
    options = {"attacks": ["disp-swap", "textfooler-style"], "defenses": ["none"], "similarity": str(tmp_path / "use")}
    bench(tmp_path / "run", model=mine("logits"), scores="logits", data=data, **options)
    assert {(row["attack"], row["example"]): row["similarity"] for row in toys.trials_in(tmp_path / "run")} == {
        ("disp-swap", 0): 0,
        ("disp-swap", 1): 0.875,
        # No substitute for a text's only word reaches the floor, so the text stays.
        ("textfooler-style", 0): 1,
        ("textfooler-style", 1): 0.875,
    }
