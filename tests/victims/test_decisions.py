"""A victim's class is the model's own, whatever settings the model carries."""

import numpy as np
import pytest
import transformers
from sklearn import model_selection
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from tests import toys
from textattack_disp import InputError
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.reduced import at_precision
from textattack_disp.victims.scores import ScoreOptions

TEXTS = [row["text"] for row in toys.reviews(200)]
# A third are wrong, so that the scores spread over both sides of any threshold.
LABELS = [["ham", "spam"][row["label"] ^ (n % 3 == 0)] for n, row in enumerate(toys.reviews(200))]


def fixed(classifier, **options):
    return model_selection.FixedThresholdClassifier(classifier, **options)


def counting(classifier):
    return make_pipeline(CountVectorizer(), classifier)


@pytest.mark.parametrize(
    "build",
    [
        lambda: fixed(counting(LogisticRegression()), threshold=0.3),
        lambda: counting(fixed(LogisticRegression(), threshold=0.3, pos_label="ham")),
        lambda: counting(fixed(LogisticRegression(), threshold=1, response_method="decision_function")),
        lambda: counting(fixed(LinearSVC(), threshold=0.4, pos_label="ham")),
        lambda: counting(fixed(RandomForestClassifier(4, random_state=0), threshold=0.25)),
        lambda: GridSearchCV(fixed(counting(LogisticRegression())), {"threshold": [0.3, 0.7]}, cv=2),
        lambda: counting(
            model_selection.TunedThresholdClassifierCV(
                LogisticRegression(), scoring=make_scorer(f1_score, pos_label="ham"), cv=2
            )
        ),
    ],
)
def test_a_threshold_of_scikit_learn(build):
    model = build().fit(TEXTS, LABELS)
    predictions = as_victim(model, ScoreOptions())(TEXTS)
    assert [prediction.name for prediction in predictions] == model.predict(TEXTS).tolist()
    shifted = np.asarray(predictions)
    assert shifted.argmax(axis=1).tolist() == [prediction.label for prediction in predictions]
    own = model.predict_proba(TEXTS)[:, 1] if hasattr(model, "predict_proba") else model.decision_function(TEXTS)
    assert (np.diff(shifted[own.argsort(), 1]) >= -1e-4).all()
    assert [p.name for p in as_victim(model, ScoreOptions("classes"))(TEXTS)] == model.predict(TEXTS).tolist()


class Wary(LogisticRegression):
    def predict(self, rows):
        return self.classes_[(self.predict_proba(rows)[:, 1] > 0.3).astype(int)]


@pytest.mark.parametrize("classifier", [Wary(), SVC(probability=True, class_weight={"spam": 2}, random_state=0)])
def test_a_predict_that_overrules_the_scores(classifier):
    model = counting(classifier).fit(TEXTS, LABELS)
    decided = model.predict(TEXTS).tolist()
    assert decided != model.classes_[model.predict_proba(TEXTS).argmax(axis=1)].tolist()
    assert [prediction.name for prediction in as_victim(model, ScoreOptions())(TEXTS)] == decided


def test_the_users_cutoff_wins_over_the_models():
    model = fixed(counting(LogisticRegression()), threshold=0.3).fit(TEXTS, LABELS)
    labels = [prediction.label for prediction in as_victim(model, ScoreOptions(cutoff=0.6))(TEXTS)]
    assert labels == (model.predict_proba(TEXTS)[:, 1] > 0.6).tolist()


def test_a_pipelines_max_length_holds_and_a_cut_is_told(tried, trained_classifier):
    pipeline = transformers.pipeline("text-classification", str(trained_classifier), truncation=True, max_length=6)
    texts = ["the film was good", *TEXTS[:10]]
    victim = tried(pipeline).victim
    expected = [found["score"] for found in pipeline(texts)]
    assert np.asarray(victim(texts)).max(axis=1) == pytest.approx(expected, abs=1e-4)
    for model in (victim, at_precision(victim, "int8")):
        assert (model.token_limit, [p.is_cut for p in model(texts[:2])]) == (6, [False, True])


def test_a_hugging_face_model_can_give_classes_alone(trained_classifier):
    whole, blind = (as_victim(trained_classifier, ScoreOptions(scores)) for scores in (None, "classes"))
    found = at_precision(blind, "int8")(TEXTS[:8])
    assert [(p.label, p.log_probs) for p in found] == [(p.label, None) for p in whole(TEXTS[:8])]
    assert not blind.has_scores


@pytest.mark.parametrize("first", [[0, 1.0000001], [-1e-9, 1], [0, 1.001], [0.5, 0.5]])
def test_rounding_leaves_probabilities_what_they_are(first):
    rows = {"first": first, "rounded": [0, 1.0000001], "later": [0.1, 0.9], "logits": [-2, 3]}
    victim = as_victim(lambda texts: [rows[text] for text in texts], ScoreOptions(cutoff=0.8))
    assert [victim([text])[0].label for text in ("first", "rounded", "later")][1:] == [1, 1]
    with pytest.raises(InputError, match="--scores logits"):
        victim(["logits"])


@pytest.mark.parametrize("name", ["m.joblib", "m.pkl", "m.onnx", "m.pt:model"])
def test_a_models_file_is_pointed_to_python(tmp_path, name):
    (tmp_path / name.partition(":")[0]).write_bytes(b"\x80\x04")
    with pytest.raises(InputError, match=r"--model load\.py:model"):
        as_victim(str(tmp_path / name), ScoreOptions())
