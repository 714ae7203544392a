"""`doubt` answers where the readings agree, and rejects where they do not."""

import re

import pytest

from textattack_disp import InputError, load_defense
from textattack_disp.defenses.guesses import guesses


def counting(words):
    """Class 1 if the text has any of the words."""
    return lambda texts: [0.9 if words & set(text.split()) else 0.1 for text in texts]


def test_a_clean_text_costs_one_query_and_a_disguised_one_is_answered_mended():
    asked = []
    model = load_defense("doubt").wrap(lambda texts: asked.extend(texts) or counting({"terrible"})(texts))
    assert [answer.label for answer in model(["a fine film"])] == [0]
    assert asked == ["a fine film"]
    [answer] = model(["a t3rr1ble film"])
    assert (answer.label, answer.restorations[0].text) == (1, "a terrible film")


@pytest.mark.parametrize("scores", [None, "classes"])
def test_a_text_is_rejected_only_if_a_rival_reading_changes_its_class(scores):
    def wrapped(word):
        model = counting({word})
        return load_defense("doubt").wrap((lambda texts: list(map(round, model(texts)))) if scores else model)

    assert [wrapped(word)(["it was b*d"])[0].rejected for word in ("bad", "bed", "zebra")] == [True, True, False]


@pytest.mark.parametrize(
    "written",
    [
        *("`terrible`", "##terrible", "<code>terrible</code>", "{terrible}", "terrible123", "so-xxterriblexx,"),
        *("qwqwqterribleqwqwq", "o0terrible0o", "teerriblez", "terriblesssss", "xxterrbilexx", "(tterriblx)"),
    ],
)
def test_a_word_that_mend_cannot_read_is_still_doubted(written):
    def model(texts):
        return [0.9 if re.search(r"[ (-]terrible[ ,)]", text) else 0.1 for text in texts]

    assert model([f"it was {written} today"]) == [0.1]
    assert load_defense("doubt").wrap(model)([f"it was {written} today"])[0].label != 0


def test_nothing_is_guessed_for_known_words_links_or_numbers():
    text = "Don't (really) see https://x.org/xxbadxx, and/or the well-made cliché of 1990; it's Shakespeare."
    assert list(guesses(text, load_defense("mend").lexicon)) == []


def test_a_protected_or_taught_word_is_not_guessed_at():
    for options, is_rejected in (({}, True), ({"protect": ["xxwardxx"]}, False), ({"vocabulary": ["xxwardxx"]}, False)):
        assert load_defense("doubt", **options).wrap(counting({"ward"}))(["the xxwardxx"])[0].rejected == is_rejected


def test_rival_readings_are_tried_together():
    def both(texts):
        return [0.1 + 0.25 * len({"bed", "lack"} & set(text.split())) for text in texts]

    model = load_defense("doubt").wrap(both)
    assert [answer.rejected for answer in model(["so b*d", "no l*ck", "so b*d , no l*ck"])] == [False, False, True]


def test_options_narrow_what_is_doubted():
    for options in ({"threshold": 1}, {"protect": ["wrd"]}):
        assert not load_defense("doubt", **options).wrap(counting({"ward"}))(["the wrd"])[0].rejected
    assert load_defense("doubt").wrap(counting({"ward"}))(["the wrd"])[0].rejected
    with pytest.raises(InputError, match="between 0 and 1"):
        load_defense("doubt", threshold=2)


def test_both_halves_of_a_pair_are_read():
    model = load_defense("doubt").wrap(lambda pairs: counting({"bed"})([second for _, second in pairs]))
    assert [answer.rejected for answer in model([("so b*d", "fine"), ("fine", "so b*d")])] == [False, True]


def test_a_search_for_one_class_asks_about_rivals_only_where_the_mended_text_has_it():
    asked = []
    model = load_defense("doubt").wrap(lambda texts: asked.extend(texts) or counting({"bed", "terrible"})(texts))
    texts = ["a t3rr1ble wrd", "it was b*d", "no l*ck", "fine"]
    whole = [answer.label for answer in model(texts)]
    assert whole == [1, None, 0, 0]
    assert [answer.label for answer in model.predict_hits(texts, lambda label: label == 0)] == [None, None, 0, 0]
    asked.clear()
    assert [answer.label for answer in model.predict_hits(texts[1:], lambda label: label == 1)] == [None] * 3
    assert len(asked) == 3
