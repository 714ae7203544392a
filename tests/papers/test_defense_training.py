import shutil

import pytest
from transformers import AutoModel

from tests import toys
from textattack_disp import InputError, load_defense
from textattack_disp.models.hub import Source
from textattack_disp.papers.disp.training import train_disp
from textattack_disp.training.corpus import read_corpora


@pytest.fixture
def train(corpus_file, tiny_encoder, vectors_file):
    def run(out, steps, **options):
        corpora, encoder = read_corpora([corpus_file]), Source(str(tiny_encoder))
        return train_disp(corpora, out, encoder=encoder, vectors_file=vectors_file, steps=steps, seed=0, **options)

    return run


def test_disp_learns_on_any_encoder_and_vectors(cli, corpus_file, tiny_encoder, vectors_file, tmp_path):
    options = ["--encoder", tiny_encoder, "--vectors", vectors_file, "--steps", 300]
    code, _, progress = cli("train", "disp", "--data", corpus_file, "--out", tmp_path / "disp", *options)
    assert code == 0
    assert "discriminator: 300/300" in progress
    shutil.rmtree(tmp_path / "disp" / "checkpoints")
    clean = "the film was quite good and the cast was great ."
    untouched, restored = load_defense(tmp_path / "disp").restore([clean, clean.replace("cast", "csat")])
    assert untouched.edits == []
    [edit] = restored.edits
    assert edit.before == "csat"
    assert edit.after in toys.WORDS
    chained = load_defense(f"{tmp_path}/disp+sc")
    assert chained.restore([clean.replace("great", "graet")])[0].text == clean
    assert chained.second is load_defense(tmp_path / "disp")


def test_with_all_weights_the_stored_encoders_are_the_trained_ones(train, tiny_encoder, tmp_path):
    train(tmp_path, 8, all_weights=True)
    original = AutoModel.from_pretrained(tiny_encoder).get_input_embeddings().weight
    disp = load_defense(tmp_path, precision="fp32")
    for probe in (disp.discriminator, disp.estimator):
        [table] = (weight for weight in probe.parameters() if weight.shape == original.shape)
        assert 1e-4 < (table - original).abs().max() < 1e-2


def test_a_stopped_run_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    monkeypatch.setattr("textattack_disp.training.loop._CHECKPOINT_SECONDS", 0)
    train(tmp_path / "whole", 24)

    def stop(stage, done, total, note):
        if done == 19:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "stopped", 24, progress=stop)
    with pytest.raises(InputError, match="not a trained defence"):
        load_defense(tmp_path / "stopped")
    reports = []
    train(tmp_path / "stopped", 24, progress=lambda *report: reports.append(report))
    assert reports[0][:2] == ("discriminator", 20)
    whole, resumed = ((tmp_path / name / "weights.safetensors").read_bytes() for name in ("whole", "stopped"))
    assert whole == resumed
    with pytest.raises(InputError, match=r"other settings \(steps\)"):
        train(tmp_path / "stopped", 25)


def test_a_local_encoder_that_has_changed_is_refused(corpus_file, tiny_encoder, vectors_file, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    options = {"encoder": Source(str(encoder)), "vectors_file": vectors_file, "steps": 1, "seed": 0}
    train_disp(read_corpora([corpus_file]), tmp_path / "disp", **options)
    toys.save_bert(encoder, "BertModel")
    with pytest.raises(InputError, match="has changed since"):
        load_defense(tmp_path / "disp")


def test_a_folder_with_other_files_is_not_overwritten(train, tmp_path):
    (tmp_path / "defense.json").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        train(tmp_path, 1)
    assert (tmp_path / "defense.json").read_text() == "mine"


def test_channel_trains_from_scratch_on_another_encoder(cli, corpus_file, tiny_encoder, tmp_path):
    options = ["--encoder", tiny_encoder, "--steps", 250]
    assert cli("train", "channel", "--data", corpus_file, "--out", tmp_path / "channel", *options)[0] == 0
    clean = "the film was quite good and the script was great ."
    results = load_defense(tmp_path / "channel").restore([clean, clean.replace("script", "scirpt")])
    assert [result.text for result in results] == [clean, clean]


def test_adapting_channel_teaches_it_the_users_words(cli, defenses, tmp_path):
    lines = [f"{row['text']} ask the glorbex desk" for row in toys.reviews(20)]
    (tmp_path / "mine.txt").write_text("\n".join(lines))
    assert cli("train", "channel", "--data", tmp_path / "mine.txt", "--out", tmp_path / "mine", "--steps", 2)[0] == 0
    text = "the ending was terible , so ask the glrobex desk"
    assert "glorbex" not in defenses["channel"].restore([text])[0].text
    assert (
        load_defense(tmp_path / "mine").restore([text])[0].text == "the ending was terrible , so ask the glorbex desk"
    )
