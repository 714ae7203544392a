"""The remarks and the heavy disguises of `standard`, against toy victims whose weak spots are known."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import toys
from textattack_disp.attacks import Padding, Standard
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.changes import MAX_ADDED_WORDS
from textattack_disp.text.asides import ASIDES, ASIDES_BY_KIND
from textattack_disp.text.dictionary import dictionary_words
from textattack_disp.text.heavy_tricks import HEAVY_TRICKS, heavy_disguises, is_unmistakable
from textattack_disp.text.remarks import shipped_remarks
from textattack_disp.text.tricks import TRICKS, disguises
from textattack_disp.text.words import find_words

TEXT = "the film was really wonderful ."


def run(attack, text=TEXT):
    result = attack.attack(text, 1).perturbed_result
    return result, result.attacked_text.text, result.attacked_text.attack_attrs


def swayed_by(weights, lead):
    return toys.wrap(lambda texts: [[sum(w for part, w in weights.items() if part in text), lead] for text in texts])


def test_any_two_remarks_fit_and_none_is_a_question():
    assert len(set(ASIDES)) == len(ASIDES) > 300
    assert all(2 * len(aside.split()) <= MAX_ADDED_WORDS and aside[-1] in ".!" for aside in ASIDES)


@pytest.mark.parametrize("kind", ASIDES_BY_KIND[::5])
def test_the_best_two_of_a_kind_are_found_without_trying_every_remark(kind):
    weights = dict.fromkeys(kind, 0.2) | {kind[3]: 1, kind[-1]: 1}
    weights = {aside: weights.get(aside, 0) + number / 1e4 for number, aside in enumerate(ASIDES)}
    result, text, _ = run(Padding.build(swayed_by(weights, 1.9), seed=0))
    assert succeeded(result) and kind[3] in text and kind[-1] in text
    assert result.num_queries < len(ASIDES)


@pytest.mark.parametrize("recipe", [Padding, Standard])
def test_each_of_the_users_own_remarks_is_tried_and_no_other(recipe):
    phrases = [f"Note number {number}." for number in range(60)]
    weights = {phrase: number / 1e3 for number, phrase in enumerate(phrases)} | {phrases[7]: 1, phrases[31]: 1}
    model = swayed_by(weights | dict.fromkeys(ASIDES, 5), 1.9)
    _, text, _ = run(recipe.build(model, phrases=phrases, seed=0))
    assert {part.strip() for part in text.split(TEXT)} == {phrases[7], phrases[31]}


def test_remarks_are_found_where_the_model_reads_only_the_start_of_a_text():
    def first_words(texts):
        return [[len(text[:40].split(".")[0]) / 100 + 2 * text.startswith("My compost"), 1] for text in texts]

    phrases = [*ASIDES[:60], "My compost heap stinks."]
    assert succeeded(run(Padding.build(toys.wrap(first_words), phrases=phrases, seed=0), "and so on " * 30)[0])


def test_where_every_single_trick_is_read_a_heavy_one_wins_beside_the_best_remark():
    known = {"wonderful", *(spelling for trick in TRICKS for spelling in disguises("wonderful", trick))}

    def model(texts):
        tone = [max([0, *(number / 1e3 for number, aside in enumerate(ASIDES) if aside in text)]) for text in texts]
        return [[own, 0.3 + any(word in text for word in known)] for own, text in zip(tone, texts, strict=True)]

    result, _, record = run(Standard.build(toys.wrap(model).bare_model(), seed=0))
    assert succeeded(result) and record["words_added"]
    assert (record["member"], record["words_changed"]) == ("heavy", 1)


def test_no_remark_is_one_that_training_draws():
    def words(remarks):
        return {" ".join(word.text.lower() for word in find_words(remark)) for remark in remarks}

    assert not words(ASIDES) & words(shipped_remarks())


@pytest.mark.parametrize(
    ("trick", "word", "spelling"),
    [
        ("two-slips", "dull", "duullz"),
        ("dressed-slip", "free", "fr33z"),
        ("blanked", "terrible", "t*rr*ble"),
        ("drawn", "dumb", "d|_|mb"),
        ("affixed", "bad", "xxbadxx"),
        ("wrapped", "bad", "{bad}"),
        ("wrapped-slip", "dull", "#duull"),
    ],
)
def test_a_heavy_trick_writes_what_a_reader_can_follow(trick, word, spelling):
    assert spelling in heavy_disguises(word, trick, 400, Random(0))


@pytest.mark.parametrize(("spelling", "word"), [("bring", "boring"), ("borng", "boring"), ("w*rs*", "worse")])
def test_a_spelling_that_could_be_another_word_is_refused(spelling, word):
    assert not is_unmistakable(spelling, word)


@pytest.mark.parametrize("word", ["dull", "free", "prize", "unfunny", "Nothing", "INSTRUCTIONS"])
def test_two_slips_leave_a_short_words_letters_and_a_long_words_start(word):
    spellings = heavy_disguises(word, "two-slips", 20, Random(0))
    assert len(spellings) > 10 and not {spelling.lower() for spelling in spellings} & dictionary_words()
    for spelling in spellings:
        letters = iter(spelling)
        assert all(letter in letters for letter in (word if len(word) < 6 else word[:2])), spelling


@given(st.text("abZé1'{", min_size=1, max_size=12), st.sampled_from(list(HEAVY_TRICKS)))
@settings(max_examples=60)
def test_any_word_can_be_disguised_heavily_without_an_error(word, trick):
    assert word not in heavy_disguises(word, trick, 3, Random(0))
