import pytest

from tests import toys
from textattack_disp import InputError, TransformerWrapper
from textattack_disp.attacks import LatentFGSM, LatentPGD
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.data.examples import read_examples
from textattack_disp.models.hub import Source
from textattack_disp.papers.latent.sentence_level import SentenceAutoencoder
from textattack_disp.papers.latent.training import Shape, train_autoencoder

ROWS = toys.reviews(20)


@pytest.fixture(scope="module")
def folder(corpus_file, tiny_encoder, tmp_path_factory):
    folder, shape = tmp_path_factory.mktemp("autoencoder"), Shape(width=32, vocabulary=100, max_tokens=16)
    options = {"class_weight": 1.0, "epochs": 15, "seed": 0}
    train_autoencoder(read_examples(corpus_file), folder, Source(str(tiny_encoder)), shape, **options)
    return folder


def reconstruct(autoencoder, text):
    code = autoencoder.encode(text, [])
    return code.soft_decode(code.z).text


def test_reconstructions_keep_the_class(folder):
    autoencoder = SentenceAutoencoder(folder)
    texts = [reconstruct(autoencoder, row["text"]) for row in ROWS]
    assert toys.wrap(toys.keyword_scores)(texts).argmax(dim=1).tolist() == [row["label"] for row in ROWS]


def test_the_gradient_beats_random_signs(folder, trained_classifier):
    victim = TransformerWrapper.from_pretrained(trained_classifier)

    def successes(**options):
        # The toy's two classes lie at opposite corners of z's cube, far beyond the searched ε.
        attacks = [r.build(victim, autoencoder=folder, epsilon=1, seed=0, **options) for r in (LatentFGSM, LatentPGD)]
        return sum(succeeded(a.attack(row["text"], row["label"]).perturbed_result) for a in attacks for row in ROWS)

    assert successes() > 2 * successes(random_signs=True)


def test_a_reconstruction_that_changes_the_class_is_no_success(folder, trained_classifier):
    autoencoder, text = SentenceAutoencoder(folder), "a text that it cannot write"
    model = toys.wrap(lambda texts: [[0.5, float(seen == text)] for seen in texts])
    assert model([text, reconstruct(autoencoder, text)]).argmax(dim=1).tolist() == [1, 0]
    result = LatentFGSM.build(model, autoencoder=autoencoder, surrogate=trained_classifier).attack(text, 1)
    assert (succeeded(result.perturbed_result), result.perturbed_text()) == (False, text)


def test_bench_takes_a_trained_folder(cli, folder, trained_classifier, corpus_file, tmp_path):
    options = ["--attacks", "latent-fgsm,latent-pgd", "--defenses", "none", "--limit", 3, "--similarity", "none"]
    options += ["--model", trained_classifier, "--data", corpus_file, "--out", tmp_path]
    assert cli("bench", *options, "--autoencoder", folder)[0] == 0
    assert [(row["error"], row["queries"] > 2) for row in toys.trials_in(tmp_path)] == [(None, True)] * 6
    assert "differs in attack latent-fgsm" in cli("bench", *options, "--autoencoder", folder, "--epsilon", 0.1)[2]


def test_a_folder_without_an_autoencoder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a trained autoencoder"):
        SentenceAutoencoder(tmp_path)
