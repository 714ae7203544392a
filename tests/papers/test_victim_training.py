import pytest
import torch
from transformers import pipeline

from tests import toys
from textattack_disp import InputError, TransformerWrapper
from textattack_disp.data.examples import Example, read_examples
from textattack_disp.models.hub import Source, load_tokenizer
from textattack_disp.papers import fine_tuning
from textattack_disp.papers.fine_tuning import Tuning, fine_tune
from textattack_disp.training.labelled import Labelled

TEXTS = ["the film was quite dull and the cast was weak .", "the film was quite good and the cast was great ."]


def test_the_lstm_learns_and_padding_does_not_reach_it(cli, corpus_file, tmp_path):
    assert cli("train", "victim", "--data", corpus_file, "--out", tmp_path, "--epochs", 2)[0] == 0
    together, alone = (TransformerWrapper.from_pretrained(tmp_path) for _ in range(2))
    scores = together([*TEXTS, "good"])
    assert scores[:2].argmax(dim=1).tolist() == [0, 1]
    torch.testing.assert_close(scores[2:], alone(["good"]), atol=1e-4, rtol=0)


def test_a_tuned_encoder_is_an_ordinary_folder_with_the_datas_class_names(cli, tiny_encoder, tmp_path):
    rows = [{"text": row["text"], "label": ["pan", "rave"][row["label"]]} for row in toys.reviews(300)]
    data, options = toys.write_jsonl(tmp_path / "a.jsonl", rows), ["--learning-rate", 3e-3, "--epochs", 4]
    assert cli("train", "victim", "--data", data, "--encoder", tiny_encoder, "--out", tmp_path / "v", *options)[0] == 0
    assert [found["label"] for found in pipeline("text-classification", str(tmp_path / "v"))(TEXTS)] == ["pan", "rave"]


def test_a_stray_label_makes_no_class_of_its_own(tiny_encoder):
    def labelled(labels):
        examples = [Example(index, (str(label),), label) for index, label in enumerate(labels)]
        return Labelled.of(examples, load_tokenizer(Source(str(tiny_encoder))), 16)

    data = labelled(["Rave", "pan"] * 10 + ["rave", "PAN"])
    assert data.class_names == ["pan", "Rave"]
    assert {(row.texts[0].lower(), row.label) for row in data.train} == {("pan", 0), ("rave", 1)}
    with pytest.raises(InputError, match="example 20 has 'n/a'"):
        labelled([0, 1] * 10 + ["n/a"])


@pytest.mark.parametrize(("method", "copies_of_a_row"), [("plain", {0}), ("ada", {1}), ("at", set(range(5, 99)))])
def test_ada_adds_one_copy_of_a_row_and_at_ever_new_ones(tiny_encoder, tmp_path, monkeypatch, method, copies_of_a_row):
    copies, perturbed_copy = {}, fine_tuning.perturbed_copy

    def recording(texts, rng):
        copies.setdefault(texts, set()).add(copy := perturbed_copy(texts, rng))
        assert copy != texts
        return copy

    monkeypatch.setattr(fine_tuning, "perturbed_copy", recording)
    examples = read_examples(toys.write_jsonl(tmp_path / "a.jsonl", toys.reviews(20)))
    fine_tune(examples, tmp_path / "v", Source(str(tiny_encoder)), Tuning(method, 4, 32), seed=0)
    assert max(map(len, copies.values()), default=0) in copies_of_a_row


def test_a_stopped_run_with_dropout_resumes_to_the_same_weights(corpus_file, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("textattack_disp.training.loop._CHECKPOINT_SECONDS", 0)

    def train(name, stop_at=None):
        def progress(stage, done, total, note):
            if done == stop_at:
                raise KeyboardInterrupt

        fine_tune(
            read_examples(corpus_file), tmp_path / name, Source(str(tiny_encoder)), Tuning("plain", 1, 32), 0, progress
        )
        return (tmp_path / name / "model.safetensors").read_bytes()

    with pytest.raises(KeyboardInterrupt):
        train("stopped", stop_at=7)
    assert train("stopped") == train("whole")
