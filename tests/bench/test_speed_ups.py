"""What makes a run faster leaves its trials true."""

from dataclasses import replace

import pytest

from tests import toys
from textattack_disp import InputError, TransformerWrapper
from textattack_disp.bench.lookahead import Lookahead
from textattack_disp.bench.run import run_bench
from textattack_disp.bench.steering import Steering
from textattack_disp.models.precision import has_int8

REDUCED = ["bf16", *(["int8"] if has_int8() else [])]


def test_looking_ahead_fills_batches_and_changes_no_trial(settings, trained_classifier, tmp_path, monkeypatch):
    settings = replace(settings, model=str(trained_classifier), attacks=["disp-swap", "disp-insertion"], limit=15)
    settings, sizes, score = replace(settings, threats=["adaptive"]), [], TransformerWrapper._score

    def counting(self, model, columns, rows):
        sizes.extend([len(rows)] if rows else [])
        return score(self, model, columns, rows)

    monkeypatch.setattr(TransformerWrapper, "_score", counting)
    run_bench(settings, tmp_path / "ahead")
    ahead, sizes = sizes, []
    monkeypatch.setattr(Lookahead, "prepare", lambda *_: None)
    run_bench(settings, tmp_path / "plain")
    assert toys.trials_in(tmp_path / "ahead") == toys.trials_in(tmp_path / "plain")
    assert sum(ahead) == sum(sizes)
    assert len(ahead) < len(sizes) / 2


@pytest.mark.parametrize("precision", REDUCED)
def test_reported_predictions_are_the_models_own_whatever_steers_the_search(settings, tmp_path, monkeypatch, precision):
    steered, call = [], Steering.__call__
    monkeypatch.setattr(Steering, "__call__", lambda self, texts: steered.append(1) or call(self, texts).flip(1))
    run_bench(replace(settings, defenses=["none"], precision=precision), tmp_path)
    rows, victim = toys.trials_in(tmp_path), TransformerWrapper.from_pretrained(settings.model)
    assert steered
    for text, prediction in (("original", "clean_prediction"), ("perturbed", "prediction")):
        assert victim([row[text] for row in rows]).argmax(dim=1).tolist() == [row[prediction] for row in rows]


@pytest.mark.parametrize("precision", REDUCED)
def test_reduced_precision_is_near_and_close_calls_are_exact(victim, precision):
    texts = ["A lovely surprise.", "It goes on for ever.", "a film", "it is what it is", "so so", "the end", "hm"]
    exact, rough = victim(texts), Steering(victim, precision)(texts)
    assert 0 < (exact - rough).abs().max() < 0.5
    assert exact.argmax(dim=1).tolist() == rough.argmax(dim=1).tolist()


def test_an_unknown_precision_is_refused(settings, tmp_path):
    with pytest.raises(InputError, match="choose from fp32, bf16, int8"):
        run_bench(replace(settings, precision="fp8"), tmp_path)
