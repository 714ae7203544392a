import pickle

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from textattack.models.wrappers import HuggingFaceModelWrapper

from tests import toys
from textattack_disp import DefendedModelWrapper, InputError, TransformerWrapper, load_defense
from textattack_disp.attacks import DispSwap
from textattack_disp.models.classifier import Classifier


def reference(wrapper, texts):
    rows = [
        wrapper.model(**wrapper.tokenizer([text], return_tensors="pt").to(wrapper.model.device)).logits
        for text in texts
    ]
    return torch.cat(rows).log_softmax(dim=1).detach().cpu()


@pytest.fixture
def tiny(tiny_classifier):
    return TransformerWrapper.from_pretrained(tiny_classifier)


@pytest.mark.parametrize(
    "texts",
    [["the film was good and the cast was dull", "", "good", "good"], [("good film", "dull"), ("good", "film")]],
)
def test_scores_are_the_models_own_in_the_callers_order(tiny, texts):
    torch.testing.assert_close(tiny(texts), reference(tiny, texts), atol=1e-4, rtol=0)


def test_a_text_just_scored_does_not_reach_the_model_again(tiny, monkeypatch):
    batches, run = [], Classifier._run
    monkeypatch.setattr(Classifier, "_run", lambda *arguments: batches.append(len(arguments[-1])) or run(*arguments))
    first = tiny(["good", "dull"])
    torch.testing.assert_close(tiny(["weak", "DULL", "good"])[1:], first.flip(0))
    assert batches == [2, 1]


def test_a_pair_is_not_taken_for_a_text_with_the_same_tokens(tiny):
    tiny(["good [SEP] dull"])
    torch.testing.assert_close(tiny([("good", "dull")]), reference(tiny, [("good", "dull")]), atol=1e-4, rtol=0)


def test_the_hub_victim_scores_as_under_the_stock_wrapper(victim):
    texts = ["A lovely surprise.", "Nothing in it works, and it goes on for ever."]
    stock = HuggingFaceModelWrapper(victim.model, victim.tokenizer)(texts).log_softmax(dim=1).cpu()
    torch.testing.assert_close(victim(texts), stock, atol=1e-3, rtol=0)


def test_overlong_and_broken_text_is_scored(tiny):
    assert tiny(["good " * 500, "lone \ud800 surrogate"]).exp().sum(dim=1).tolist() == pytest.approx([1, 1])


def test_training_the_model_reaches_the_wrapper(tiny):
    before = tiny(["good"])
    with torch.no_grad():
        tiny.model.classifier.weight.mul_(-1)
    assert not torch.allclose(tiny(["good"]), before)
    torch.testing.assert_close(tiny(["good"]), reference(tiny, ["good"]), atol=1e-4, rtol=0)


@pytest.mark.parametrize("is_defended", [False, True])
def test_an_attack_moves_the_model_to_its_device(tiny, monkeypatch, is_defended):
    monkeypatch.setattr("textattack.shared.utils.device", "meta")
    DispSwap.build(DefendedModelWrapper(tiny, load_defense("none")) if is_defended else tiny).cuda_()
    assert tiny.model.device.type == "meta"


def test_textattacks_trainer_may_hand_back_another_model(tiny, trained_classifier):
    trained = TransformerWrapper.from_pretrained(trained_classifier)
    tiny.model = trained.model
    torch.testing.assert_close(tiny(["good"]), trained(["good"]))


def test_a_used_wrapper_can_go_to_another_process(tiny):
    scores = tiny(["good"])
    torch.testing.assert_close(pickle.loads(pickle.dumps(tiny))(["good"]), scores)


def test_an_encoder_without_a_trained_classifier_is_refused(tiny_encoder):
    with pytest.raises(InputError, match="not a trained"):
        TransformerWrapper.from_pretrained(tiny_encoder)


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ([0.25, 0.75], {}),
        ([0.249, 0.747], {}),
        ([1.0, 1.0 + np.log(3)], {}),
        (np.log([0.25, 0.75]), {}),
        (0.75, {}),
        ([0.75], {}),
        ([np.log(3)], {"scores": "logits"}),
    ],
)
def test_any_kind_of_score_becomes_log_probabilities(row, options):
    scores = DefendedModelWrapper(lambda texts: [row] * len(texts), load_defense("none"), **options)(["a", "b"])
    assert scores.dtype == torch.float32
    torch.testing.assert_close(scores.exp(), torch.tensor([[0.25, 0.75]] * 2))


def test_logits_stay_logits_when_a_later_batch_looks_like_probabilities():
    model = DefendedModelWrapper(lambda texts: [[3, -1] if texts == ["a"] else [0, 1]], load_defense("none"))
    model(["a"])
    torch.testing.assert_close(model(["b"]), torch.tensor([[0.0, 1.0]]).log_softmax(dim=1))


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [(["yes", "no"], "numbers"), ([[0.5, 0.5]], "shape"), ([[np.nan, 1], [0, 1]], "NaN"), ([3.0, -2.0], "logit")],
)
def test_unreadable_scores_are_refused(outputs, cause):
    with pytest.raises(InputError, match=cause):
        DefendedModelWrapper(lambda _: outputs, load_defense("none"))(["a", "b"])


@pytest.mark.parametrize("classifier", [LogisticRegression, LinearSVC])
def test_a_scikit_learn_pipeline_is_defended(classifier):
    rows = toys.reviews(200)
    pipeline = make_pipeline(CountVectorizer(), classifier()).fit([r["text"] for r in rows], [r["label"] for r in rows])
    assert DefendedModelWrapper(pipeline, load_defense("sc"))(["lovvely", "awfull"]).argmax(dim=1).tolist() == [1, 0]


def test_each_half_of_a_pair_is_restored_and_repeats_are_scored_once():
    seen = []
    model = DefendedModelWrapper(lambda texts: seen.extend(texts) or toys.keyword_scores(texts), load_defense("sc"))
    assert len(model([("lovvely", "clevver"), ("lovely", "clevver")])) == 2
    assert seen == [("lovely", "clever")]
