"""A cache of answers is trusted only as far as fresh answers agree with it, and holds no text."""

import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from textattack_disp import load_defense
from textattack_disp.errors import StaleAnswersError
from textattack_disp.victims.base import asking_afresh

ATTACKED = [f"pr1ze {number}" for number in range(300)]
HARMLESS = [f"hello there {number}" for number in range(300)]
# Release 0.1.0 asked this about the first texts and ATTACKED, as a file's function and as an object.
OLD_MODEL = """
ADDRESS = "the first"
state = {"is_limited": False}

def classify(texts):
    assert ADDRESS
    limited = ["pr1ze 7"] * state["is_limited"]
    return ["error: rate limited" if t in limited else t if t == "pr1ze 9" else "spam" if "ze" in t else "ham" for t in texts]
"""  # noqa: E501


def spam_filter(texts, reads_digits):
    return ["spam" if "prize" in (text.replace("1z", "iz") if reads_digits else text) else "ham" for text in texts]


def names(subject, texts):
    return {prediction.name for text in texts for prediction in subject.victim([text])}


def test_two_fitted_pipelines_each_get_and_keep_their_own_answers(tried, tmp_path):
    steps = [(CountVectorizer(), LogisticRegression(C=strength)) for strength in (0.1, 100)]
    models = [make_pipeline(*pair).fit(["hello", "prize", "pr1ze"], [0, 1, 1]) for pair in steps]
    for model, most_sent in zip(models * 2, (332, 332, 120, 120), strict=True):
        subject = tried(model.predict_proba, tmp_path / "cache")
        scores = [prediction.probabilities[1] for prediction in subject.victim(ATTACKED)]
        assert scores == pytest.approx(model.predict_proba(ATTACKED)[:, 1], abs=1e-6)
        assert subject.service.sent <= most_sent
        assert not subject.victim.is_random


def test_models_that_agree_on_clean_text_alone(tried, tmp_path):
    for reads_digits in (False, True, False, True):
        subject = tried(partial(spam_filter, reads_digits=reads_digits), tmp_path / "cache")
        assert names(subject, ATTACKED) == {"spam" if reads_digits else "ham"}
    assert subject.service.sent < 120


def test_a_disagreement_after_the_cache_was_trusted_is_never_silent(tried, tmp_path):
    first, second = (partial(spam_filter, reads_digits=choice) for choice in (False, True))
    names(tried(first, tmp_path / "cache"), HARMLESS + ATTACKED)
    subject = tried(second, tmp_path / "cache")
    with pytest.raises(StaleAnswersError, match="another model"):
        names(subject, HARMLESS + ATTACKED)
    assert names(subject, ATTACKED) == {"spam"}
    assert not subject.victim.is_random


def test_the_file_of_a_run_folder_is_checked_too(tried, tmp_path):
    for reads_digits in (False, True):
        subject = tried(partial(spam_filter, reads_digits=reads_digits))
        subject.service.cache.move_to(tmp_path / "cache")
        assert names(subject, ATTACKED) == {"spam" if reads_digits else "ham"}


@pytest.mark.parametrize("is_defended", [False, True])
def test_a_model_that_contradicts_itself_is_random_from_then_on(tried, is_defended):
    slips = []

    def model(texts):
        return [slips.pop() if slips else name for name in spam_filter(texts, False)]

    subject = tried(load_defense("none").wrap(model) if is_defended else model)
    slips.append("ham")
    assert (names(subject, ["a prize"] * 2), subject.victim.is_random) == ({"ham"}, False)
    with asking_afresh():
        assert names(subject, ["a prize"]) == {"spam"}
    assert (names(subject, ["a prize"]), subject.victim.is_random) == ({"spam"}, True)


def test_scores_that_only_wobble_are_not_random(tried, tmp_path):
    for _ in range(2):
        subject = tried(lambda texts: [[1 + len(texts) * 1e-5, 3] for _ in texts], tmp_path / "cache")
        with asking_afresh():
            names(subject, ["hello 1"])
        assert not subject.victim.is_random


def test_an_echo_is_counted_and_not_stored(tried, tmp_path):
    def llm(texts):
        return [f"You wrote: {text}" if "pr1ze" in text else spam_filter([text], False)[0] for text in texts]

    for _ in range(2):
        subject = tried(llm, tmp_path / "cache")
        names(subject, ["pr1ze", "pr1ze", "my pr1ze: an error"])
        assert subject.stray_answers == {"You wrote: pr1ze": 1, "You wrote: my pr1ze: an error": 1}
    assert b"pr1ze" not in (tmp_path / "cache").read_bytes()


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="its keys hold for the Python that wrote it")
@pytest.mark.parametrize("as_object", [False, True])
def test_the_paid_answers_of_version_1_are_found_and_its_texts_and_errors_go(tried, tmp_path, as_object):
    cache = Path(shutil.copy(Path(__file__).with_name("cache-version-1.sqlite"), tmp_path))
    assert b"pr1ze 9" in cache.read_bytes()
    (tmp_path / "old.py").write_bytes(OLD_MODEL.encode())
    exec(OLD_MODEL, scope := {"__name__": "old"})
    for _ in range(2):
        subject = tried(scope["classify"] if as_object else f"{tmp_path / 'old.py'}:classify", cache)
        assert names(subject, ATTACKED) == {"spam", "(another answer)"}
        assert subject.stray_answers == {"pr1ze 9": 1}
        assert subject.service.sent < 120
    assert b"pr1ze" not in cache.read_bytes()
