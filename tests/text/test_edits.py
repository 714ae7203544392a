from hypothesis import given
from hypothesis import strategies as st

from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Edit, apply_edits, compose, invert

texts = st.text("ab .", max_size=20)


def draw_edits(data, text):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    spans = zip(cuts[::2], cuts[1::2], strict=False)
    return [Edit(i, j, text[i:j], data.draw(st.text("xy ", min_size=1, max_size=4))) for i, j in spans]


@given(texts, st.data())
def test_inverse_edits_give_the_input_back(text, data):
    edits = draw_edits(data, text)
    assert apply_edits(apply_edits(text, edits), invert(edits)) == text


@given(texts, st.data())
def test_composed_edits_equal_one_after_the_other(text, data):
    first = draw_edits(data, text)
    middle = apply_edits(text, first)
    second = draw_edits(data, middle)
    composed = compose(text, first, second)
    assert apply_edits(text, composed) == apply_edits(middle, second)
    assert all(text[edit.start : edit.end] == edit.before for edit in composed)


def test_an_edit_and_its_undoing_cancel():
    damage = [Edit(2, 6, "good", "god")]
    assert compose("a good film", damage, invert(damage)) == []


@given(texts, texts)
def test_the_diff_turns_one_text_into_the_other(before, after):
    assert apply_edits(before, edits_between(before, after)) == after


def test_the_diff_is_by_whole_words():
    assert edits_between("a good long film", "a godo lng film") == [
        Edit(2, 6, "good", "godo"),
        Edit(7, 11, "long", "lng"),
    ]
