"""What makes a run faster leaves its trials true."""

import numpy as np
import pytest

from tests import toys
from textattack_disp import InputError, TransformerWrapper
from textattack_disp.models.classifier import Classifier
from textattack_disp.models.precision import has_int8
from textattack_disp.run.lookahead import Lookahead
from textattack_disp.victims.base import Prediction
from textattack_disp.victims.reduced import ReducedPrecision
from textattack_disp.victims.scores import ScoreOptions

REDUCED = ["bf16", *(["int8"] if has_int8() else [])]


def test_looking_ahead_fills_batches_and_changes_no_trial(bench, trained_classifier, tmp_path, monkeypatch):
    options = {"model": trained_classifier, "attacks": ["disp-swap", "disp-insertion"], "limit": 15}
    sizes, run = [], Classifier._run

    def counting(self, model, columns, rows):
        sizes.extend([len(rows)] if rows else [])
        return run(self, model, columns, rows)

    monkeypatch.setattr(Classifier, "_run", counting)
    bench(tmp_path / "ahead", threat="adaptive", **options)
    ahead, sizes = sizes, []
    monkeypatch.setattr(Lookahead, "prepare", lambda *_: None)
    bench(tmp_path / "plain", threat="adaptive", **options)
    assert toys.trials_in(tmp_path / "ahead") == toys.trials_in(tmp_path / "plain")
    assert sum(ahead) == sum(sizes)
    assert len(ahead) < len(sizes) / 2


@pytest.mark.parametrize("precision", REDUCED)
def test_reported_predictions_are_the_models_own_whatever_steers_the_search(
    bench, trained_classifier, tmp_path, monkeypatch, precision
):
    def backwards(self, texts):
        asked.extend(texts)
        return [Prediction(1 - p.label, p.log_probs[::-1].copy()) for p in predict(self, texts)]

    asked, predict = [], ReducedPrecision.predict
    monkeypatch.setattr(ReducedPrecision, "predict", backwards)
    bench(tmp_path, model=trained_classifier, defenses=["none"], precision=precision)
    rows, victim = toys.trials_in(tmp_path), TransformerWrapper.from_pretrained(trained_classifier)
    assert asked
    assert not any(row["ending"] == "succeeded" and row["prediction"] == row["label"] for row in rows)
    for text, prediction in (("original", "clean_prediction"), ("perturbed", "prediction")):
        assert victim([row[text] for row in rows]).argmax(dim=1).tolist() == [row[prediction] for row in rows]


@pytest.mark.parametrize("precision", REDUCED)
def test_reduced_precision_is_near_and_close_calls_are_exact(victim, precision):
    texts = ["A lovely surprise.", "It goes on for ever.", "a film", "it is what it is", "so so", "the end", "hm"]
    # At this cutoff the fourth text is a close call.
    exact = victim.as_victim().reread(ScoreOptions(cutoff=float(victim.as_victim()(texts)[3].probabilities[1])))
    errors = [
        abs(np.diff(first.log_probs) - np.diff(second.log_probs))[0]
        for first, second in zip(exact(texts), ReducedPrecision(exact, precision)(texts), strict=True)
    ]
    assert errors[3] < 1e-4
    assert 0 < errors[1] <= max(errors) < 0.5


def test_an_unknown_precision_is_refused(bench, tmp_path):
    with pytest.raises(InputError, match="choose from fp32, bf16, int8"):
        bench(tmp_path, precision="fp8")
