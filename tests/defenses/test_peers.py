import random

import numpy as np
import pytest

from textattack_disp import InputError, load_defense

SENTENCE = "The film was a dreadful, tedious failure; see https://example.org/Films for more."


@pytest.fixture(scope="module")
def peers():
    return {
        "fgws": load_defense("fgws"),
        "rsv": load_defense("rsv(copies=5)"),
        "purify": load_defense("purify(copies=3)"),
    }


def recording(asked, answer=lambda text: [0.3, 0.7]):
    def model(texts):
        asked.extend(texts)
        return [answer(text) for text in texts]

    return model


def fooled_by_one_word(text):
    return [0.1, 0.9] if "abysmal" in text else [0.9, 0.1]


def test_fgws_rejects_an_answer_that_hangs_on_a_rare_word(peers):
    texts = ["an abysmal film", "a bad film", "a bad film about a zeppelin"]
    attacked, common, rare = peers["fgws"].wrap(recording([], fooled_by_one_word))(texts)
    assert (attacked.label, common.label, rare.label) == (None, 0, 0)
    assert attacked.restorations[0].score == pytest.approx(0.8)
    for lenient in ("fgws(threshold=0.9)", "fgws(rare=1)"):
        assert load_defense(lenient).wrap(recording([], fooled_by_one_word))(texts)[0].label == 1


def test_fgws_needs_only_the_class(peers):
    model = peers["fgws"].wrap(lambda texts: [int("abysmal" in text) for text in texts], scores="classes")
    assert [answer.label for answer in model(["an abysmal film", "a bad film"])] == [None, 0]


@pytest.mark.parametrize("name", ["rsv", "purify"])
def test_copies_are_fresh_follow_the_seed_and_spare_what_is_no_word(peers, name):
    asked = []
    model = peers[name].wrap(recording(asked))
    for seed in (0, None, 0):
        if seed is not None:
            random.seed(seed)
        assert model([SENTENCE])[0].probabilities == pytest.approx([0.3, 0.7])
    first, second, third = (
        asked[start : start + peers[name].copies] for start in range(0, len(asked), len(asked) // 3)
    )
    assert model.is_random
    assert first == third != second
    assert all("https://example.org/Films" in copy and "MASK" not in copy for copy in asked)


@pytest.mark.parametrize("name", ["rsv", "purify"])
def test_a_vote_averages_probabilities_and_not_logits(name):
    rows = iter([[0.2, 0.8], [0.2, 0.8], [1 - 1e-6, 1e-6]])
    model = load_defense(name, copies=3).wrap(lambda texts: [next(rows) for _ in texts], scores="probabilities")
    assert model(["a film"])[0].label == 1


def test_rsv_spares_the_thousand_commonest_words_and_changes_rarer_ones():
    # "difficult" is about the 900th word of English, and "abysmal" about the 32,000th.
    copies = load_defense("rsv(share=1)").draw(["difficult abysmal"] * 5)
    assert all(copy.startswith("difficult ") and not copy.endswith("abysmal") for copy in copies)


def test_fgws_exchanges_any_rare_word_however_short(peers):
    asked = []
    peers["fgws"].wrap(recording(asked))(["an ax"])
    assert asked == ["an ax", "an axe"]


def test_a_vote_over_classes_goes_to_the_majority():
    classes = iter([1, 0, 0])
    assert (
        load_defense("rsv(copies=3)").wrap(lambda t: [next(classes) for _ in t], scores="classes")(["a"])[0].label == 0
    )


@pytest.mark.parametrize("name", ["fgws", "rsv", "purify"])
def test_awkward_texts_and_pairs_get_an_answer(peers, awkward_texts, name):
    texts = [text[:300] for text in awkward_texts[::4]] + ["", "[MASK]", "dull " * 200]
    assert np.asarray(peers[name].wrap(recording([]))(texts))[:, 1] == pytest.approx(0.7)
    asked = []
    peers[name].wrap(recording(asked))([("a dreadful film", "a tedious story")])
    assert {len(pair) for pair in asked} == {2}


def test_they_restore_no_text_alone(cli):
    code, out, err = cli("restore", "--defense", "rsv", "a dreadful film")
    assert (code, out) == (1, "")
    assert "rsv decides by a model's answers" in err


@pytest.mark.parametrize("entry", ["rsv(copies=0)", "purify(share=2)", "fgws(rare=high)", "fgws(threshold=5)"])
def test_a_bad_option_is_named(entry):
    with pytest.raises(InputError, match=entry.partition("(")[2].partition("=")[0]):
        load_defense(entry)
