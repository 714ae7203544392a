from random import Random

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, Indel

from textattack_disp.text.perturbations import delete_letter, draw_edits, insert_letter, substitute_from, swap_letters
from textattack_disp.text.words import find_words

words = st.text("abcéß", min_size=3, max_size=10)
rngs = st.integers().map(Random)


@given(words, rngs)
def test_insertion_and_deletion_change_one_letter(word, rng):
    for perturb, growth in ((insert_letter, 1), (delete_letter, -1)):
        changed = perturb(word, rng)
        assert (len(changed) - len(word), Indel.distance(word, changed)) == (growth, 1)


@given(words, rngs)
def test_a_swap_exchanges_two_different_neighbours(word, rng):
    changed = swap_letters(word, rng)
    if len(set(word)) == 1:
        assert changed is None
    else:
        assert (sorted(changed), OSA.distance(word, changed)) == (sorted(word), 1)


@given(rngs)
def test_a_substitute_differs_and_keeps_the_case(rng):
    assert substitute_from(lambda _: ["good", "fine"])("Good", rng) == "Fine"
    assert substitute_from(lambda _: ["good"])("Good", rng) is None


@given(st.integers(1, 5), rngs)
def test_edits_fall_on_different_words_that_can_be_perturbed(count, rng):
    edits = draw_edits(find_words("one aaa two three"), swap_letters, count, rng)
    assert len({edit.before for edit in edits} - {"aaa"}) == len(edits) == min(count, 3)
