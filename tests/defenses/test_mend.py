import cProfile
import json
import pickle
import pstats
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mend.families import FAMILIES
from tests import toys
from textattack_disp import InputError, load_defense
from textattack_disp.defenses.mend.defense import Mend

CASES = Path(__file__).with_name("mend")
MEND = load_defense()


def lines(name):
    return (CASES / name).read_text(encoding="utf-8").splitlines()


def restored(text, defense=MEND):
    return defense.restore([text])[0].text


def test_it_is_the_default_and_needs_no_model_library():
    code = (
        "import sys; from textattack_disp import load_defense; "
        "print(load_defense(precision='fp32').wrap(lambda texts: [int('lie' in t) for t in texts])(['a l1e'])[0].label,"
        "*{'torch', 'textattack', 'transformers', 'scipy', 'pandas', 'sklearn'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1"]
    assert isinstance(MEND, Mend)


@pytest.mark.parametrize("line", lines("disguised.tsv"))
def test_a_disguise_is_read(line):
    disguised, meant = line.split("\t")
    assert restored(disguised) == meant


@pytest.mark.parametrize("text", lines("correct.txt"))
def test_correct_text_is_left_alone(text):
    [result] = MEND.restore([text])
    assert result.edits == []


@pytest.mark.parametrize("case", list(map(json.loads, lines("readings.jsonl"))), ids=lambda case: case["kind"])
def test_markup_and_styles_are_read_and_their_innocent_likenesses_stay(case):
    assert restored(case["text"], load_defense(language=case.get("language", "en"))) == case["right"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("simply \u202elufwa\u202c today", "simply awful today"),
        ("simply \u202elufwa yrev\u202c and terrbile", "simply very awful and terrible"),
        ("you idx\bioq\bt", "you idiot"),
        ("you\ni\nd\ni\no\nt", "you\nidiot"),
        ("a st" + "u" * 5000 + "pid film", "a stupid film"),
        ("stu" + "\u200b" * 5000 + "pid", "stupid"),
        ("a cafe\u0301 in a nai\u0308ve town", "a cafe\u0301 in a nai\u0308ve town"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_characters_that_do_not_show(text, meant):
    assert restored(text) == meant


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_of_the_benchmark_is_read(family):
    rng, disguise = Random(0), FAMILIES[family]
    words = ["terrible", "pathetic", "worthless", "disgusting", "horrible", "miserable", "ridiculous", "dreadful"]
    read = [restored(f"what a {disguise(word, rng)} thing") == f"what a {word} thing" for word in words]
    assert sum(read) >= 6


def test_a_real_word_is_never_exchanged():
    text = "It is one of the bet films of the year, a complete plumbing of time, and we wan to sea it."
    assert restored(text, load_defense(threshold=0)) == text


PIECES = [*"ast10$@*.-_'()`Iéßоⓐ🔥🇺日  \n\u200b\u0301\u202e\b\0", "n't", "sh", "stu", "pid", "terrbile"]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.characters()), max_size=30).map("".join))
def test_a_higher_threshold_makes_some_of_the_same_edits(text):
    [all_of], [some] = (load_defense(threshold=at).restore([text]) for at in (0, 0.8))
    toys.assert_only_edits_changed(text, all_of)
    assert some.edits == [edit for edit in all_of.edits if edit.score > 0.8]
    assert 0 <= some.score == all_of.score <= 1


def test_the_threshold_holds_in_a_text_with_a_backspace():
    text = "you idx\biot, it was terrbile and the clam was flse"
    scores = sorted(edit.score for edit in restored_edits(text, 0))
    assert len(scores) == 3
    assert [len(restored_edits(text, score)) for score in scores] == [2, 1, 0]


def restored_edits(text, threshold):
    return load_defense(threshold=threshold).restore([text])[0].edits


@pytest.mark.parametrize(
    "text", ["Thanks Phuc", "ask harshit about it", "took the a55 to bangor", "take it prn", "sux"]
)
def test_no_threshold_makes_a_doubtful_word_rude(text):
    assert MEND.lexicon.abusive.isdisjoint(restored(text, load_defense(threshold=0)).lower().split())


@pytest.mark.parametrize("unit", ["s.t.u.p.1.d ", "sa*e*", "x ", "(a", "ǝɥʇ ", "a<b>", "a e "])
def test_the_work_grows_in_step_with_the_length(unit):
    def calls(length):
        profile, text = cProfile.Profile(), unit * (length // len(unit))
        toys.assert_only_edits_changed(text, profile.runcall(MEND.restore, [text])[0])
        return pstats.Stats(profile).total_calls

    calls(800)
    assert calls(1600) < 2.5 * calls(800) + 1000


@pytest.mark.parametrize("text", ["you i.d.i.o.t", "you are st.upid", "you l0ser", "f*ck off", "you m o r o n"])
def test_a_deliberate_disguise_scores_high(text):
    assert MEND.restore([text])[0].score > 0.6


@pytest.mark.parametrize(
    "text", ["omg thats sooooo goood lol", "i dont no wat ur talkin abt", "I recieved it yesterdya", "ok c u l8r m8"]
)
def test_sloppiness_scores_low(text):
    assert MEND.restore([text])[0].score < 0.3


@pytest.mark.parametrize("word", ["terrbile", "Sh1t", "#terr1ble", "st*pid", "m.oldy", "fines_t"])
def test_protected_words_stay(word):
    text = f"it is {word} now"
    assert restored(text) != text == restored(text, load_defense(protect=[word]))


@pytest.mark.parametrize(
    ("language", "disguised", "meant", "correct"),
    [
        ("es", "qué p3lícula tan h.o.r.r.i.b.l.e", "qué película tan horrible", "Íñigo, cómpratelo ya, jajaja q asco"),
        ("fr", "t'es un c0nnard, l'1di0t", "t'es un connard, l'idiot", "aujourd'hui j'ai mangé un œuf, peut-être"),
        ("de", "so eine Sch3iße, du 1di0t", "so eine Scheiße, du idiot", "Die Straßenbahnhaltestellenansage, gell"),
        ("pt", "que m3rd@ de filme h0rr1vel", "que merda de filme horrível", "vc nao sabe kkkkk, dá-me o guarda-chuva"),
    ],
)
def test_other_languages(language, disguised, meant, correct):
    defense = load_defense(language=language)
    assert [restored(disguised, defense), restored(correct, defense), restored(correct)] == [meant, correct, correct]


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="it reads en, es, fr, de, pt"):
        load_defense(language="xx")


OWN_TEXT = ["our acmetrix dashbord is down", "the sh1t invoce again", *["send the invoice"] * 12]


def test_taught_words_stay_and_are_restored_but_slips_and_abuse_are_not_learnt(tmp_path, cli):
    (file := tmp_path / "own.txt").write_text("\n".join(OWN_TEXT))
    assert cli("train", "mend", "--data", file, "--out", tmp_path / "own")[0] == 0
    text = "the dashbord in acm3trix shows a sh1t invoce"
    assert "dashboard" in restored(text)
    taught = [load_defense(vocabulary=file), load_defense(vocabulary=OWN_TEXT), load_defense(tmp_path / "own")]
    for defense in (*taught, pickle.loads(pickle.dumps(taught[0]))):
        assert restored(text, defense) == "the dashbord in acmetrix shows a shit invoice"
        assert defense.fingerprint == taught[0].fingerprint != MEND.fingerprint


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged"),
        ('{"format_version": 9}', "format version 9"),
        ('{"format_version": 1, "language": "en", "words": {"a": "b"}}', "damaged"),
    ],
)
def test_damaged_taught_words_are_refused(tmp_path, content, cause):
    (tmp_path / "mend.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        load_defense(tmp_path)
