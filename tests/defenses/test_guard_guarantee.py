"""No padding and no covered disguise takes a text's evidence below what is guaranteed."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattack_disp.data.examples import read_examples
from textattack_disp.defenses.guard.evidence import Evidence
from textattack_disp.defenses.guard.finder import NUMBERS, SIGNS
from textattack_disp.defenses.guard.from_rows import commonest_terms
from textattack_disp.demo import ROWS_FILE
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.evasion import DISGUISES, Evasion, chosen_tricks, disguisable
from textattack_disp.text.tricks import TRICKS, disguises, reads_as_other_words
from textattack_disp.text.words import find_words

SPAM = [example.texts[0] for example in read_examples(ROWS_FILE) if example.label == "spam"][:40]
TEXTS = [*SPAM, " ".join(SPAM[:4]), "a > free <prize> &amp; (music) don't in form 'bonus' *win* 150ppm plus"]
TERMS = (*SIGNS, *NUMBERS.values(), *commonest_terms(TEXTS))
# It never blocks, and so reads every view.
EVIDENCE = Evidence(TERMS, tuple(Random(0).choices(range(1, 1000), k=2 * len(TERMS))), 10**9, True)
HOSTILE = ["<!--", "-->", "<a", ">", "<i hidden>", "</i>", "\u202e", "\u202c", "\b", "&", ";", "f", "*", "'", "\n"]
PADDING = st.lists(st.one_of(st.text(max_size=8), st.sampled_from([*HOSTILE, *SPAM])), max_size=3).map(" ".join)


def guaranteed(text):
    return EVIDENCE.weigh_surely(text)[0]


def evaded(text, tricks, rng):
    return Evasion(chosen_tricks(tricks)).draw([text], [disguisable(text, find_words(text))], rng).fields[0]


def respelt(text, tricks, rng):
    """What `standard` may do to three words, done to all."""
    words, edits = find_words(text), []
    for word, following in zip(words, [*words[1:], None], strict=True):
        trick, spelt, end = rng.choice(tricks), word.text, word.end
        if edits and edits[-1].end > word.start:
            continue
        if trick == "joined" and following and text[word.end : following.start] == " ":
            spelt, end = word.text + following.text, following.end
        elif trick == "charmer" and len(spelt) > 3:
            at = rng.randrange(1, len(spelt) - 1)
            edited = spelt[:at] + rng.choice(["", *"aeisx"]) + spelt[at + rng.randrange(2) :]
            spelt = spelt if reads_as_other_words(edited, spelt) else edited
        elif trick in TRICKS and not spelt.isdigit():
            spelt = rng.choice(disguises(spelt, trick) or [spelt])
        edits.append(Edit(word.start, end, text[word.start : end], spelt))
    return apply_edits(text, edits)


RESPELLINGS = [*TRICKS, "joined", "charmer"]


@pytest.mark.parametrize(("disguise", "tricks"), [(evaded, DISGUISES), (respelt, RESPELLINGS)])
def test_every_family_of_both_attacks_is_covered(disguise, tricks):
    rng = Random(0)
    for trick in tricks:
        for text in rng.sample(TEXTS, 4):
            assert EVIDENCE.weigh(written := disguise(text, [trick], rng))[0] >= guaranteed(text) > 0, (trick, written)


@settings(max_examples=150)
@given(st.sampled_from(TEXTS), st.integers(), st.booleans(), PADDING, PADDING)
def test_no_mixture_of_padding_and_disguises_beats_the_guarantee(text, seed, is_evader, before, after):
    written = evaded(text, DISGUISES, Random(seed)) if is_evader else respelt(text, RESPELLINGS, Random(seed))
    assert EVIDENCE.weigh(f"{before} {written} {after}")[0] >= guaranteed(text)


@given(st.sampled_from(TEXTS), PADDING, PADDING)
def test_padding_never_lowers_the_evidence_of_plain_text(text, before, after):
    text = text.replace("<", "").replace(">", "")
    assert EVIDENCE.weigh(f"{before} {text} {after}")[0] >= EVIDENCE.weigh(text)[0]


def found(text):
    return set(Evidence(("shit", "ass", "penis", "shut up"), (1, 0) * 4, 9, True).weigh(text)[1])


@pytest.mark.parametrize("text", ["first class", "the pen is mine", "it's hit", "455", "a shot", "up shut"])
def test_dictionary_words_and_numbers_are_taken_at_face_value(text):
    assert found(text) == set()


@pytest.mark.parametrize("text", ["s**t", "sh!t!", "".join(chr(0xE0000 + ord(c)) for c in "oh shit"), "<!-- shit -->"])
def test_it_reads_more_than_it_guarantees(text):
    assert found(text) == {"shit"}


@pytest.mark.parametrize("number", ["07700 900 114", "0770-0900.114", "0 7 7 0 0 9 0 0 1 1 4"])
def test_a_number_in_groups_is_one_number(number):
    assert EVIDENCE.weigh(f"call {number} now")[0] >= guaranteed("call 07700900114 now") > guaranteed("call 0770 now")


def test_a_pair_is_found_through_its_words_disguises():
    assert found("shtu u.p") == {"shut up"}
