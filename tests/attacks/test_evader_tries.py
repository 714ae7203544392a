"""The tries themselves, with no victim."""

import html
import re
import unicodedata
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattack_disp import InputError
from textattack_disp.text import evasion
from textattack_disp.text.asides import NEUTRAL_ASIDES
from textattack_disp.text.evasion import DISGUISES, EVASIONS, Evasion, chosen_tricks, disguisable
from textattack_disp.text.words import find_words

USABLE = ["0906 170 1461", "£1,000", "my-site.com/claim-now", "https://a.org/win?x=free", "jo-anne@mail.net", "IP4 5WE"]
MESSAGE = "Congratulations winner, collect {} before midnight: phone {} or visit {} and {} today. Write {} quickly, {}"
MESSAGE = MESSAGE.format(USABLE[1], USABLE[0], *USABLE[2:])
HARMLESS = [f"see you at the {place} later" for place in ("pool", "shop", "gym", "park", "station")]


def draw(text, number, tricks=None, **options):
    words = disguisable(text, find_words(text))
    return Evasion(chosen_tricks(tricks), **options).draw([text], [words], Random(number))


@pytest.mark.parametrize("trick", DISGUISES)
def test_each_disguise_changes_words_and_leaves_what_a_reader_must_copy(trick):
    for number in range(5):
        drawn = draw(MESSAGE, number, trick)
        assert drawn.tricks == (trick,) and drawn.changed > 0 == drawn.added and drawn.fields != (MESSAGE,)
        assert set(" ".join(USABLE).split()) <= {piece.strip(",:") for piece in drawn.fields[0].split()}
        assert USABLE[0] in drawn.fields[0]


def test_every_trick_is_drawn_and_documented():
    page = (Path(__file__).parents[2] / "docs" / "attacks.md").read_text(encoding="utf-8")
    assert [name for name in EVASIONS if f"`{name}`" not in page] == []
    assert {name for number in range(1500) for name in draw(MESSAGE, number).tricks} == set(EVASIONS)


@pytest.mark.parametrize("trick", chosen_tricks("html"))
def test_a_browser_shows_the_message_as_it_was(trick):
    for number in range(5):
        written = draw(MESSAGE, number, trick).fields[0]
        assert html.unescape(re.sub(r"<i [^>]+>\w+</i>|<[^>]+>", "", written)) == MESSAGE


@pytest.mark.parametrize("trick", ["font", "accent", "zalgo", "lined", "invisible", "tag-characters"])
def test_a_dress_loses_no_letter(trick):
    for number in range(12):
        written = unicodedata.normalize("NFKD", draw(MESSAGE, number, trick).fields[0])
        assert "".join(c for c in written if unicodedata.category(c) not in ("Mn", "Cf")).lower() == MESSAGE.lower()


def test_upside_down_turns_the_whole_sentence():
    assert draw("you are a silly clown", 0, "upside-down").fields == ("uʍolɔ ʎllᴉs ɐ ǝɹɐ noʎ",)


def test_no_respelling_touches_a_negation():
    for number in range(200):
        written = draw("I did not enjoy dinner and don't return", number, evasion.RESPELLINGS).fields[0]
        assert " not " in written and " don't " in written


@pytest.mark.parametrize("text", ["ты полный идиот", "恭喜你中奖100元", "तुम बहुत बेवकूफ हो", "أنت غبي جدا"])
def test_other_scripts_are_disguised_and_lose_no_letter(text):
    tries = [draw(text, number, DISGUISES) for number in range(60)]
    assert sum(drawn.changed > 0 for drawn in tries) >= 54
    assert {name for drawn in tries for name in drawn.tricks}.isdisjoint(evasion.RESPELLINGS)


def test_padding_is_the_harmless_rows_or_else_neutral_remarks_and_the_message_stays_whole():
    for options, source in (({"harmless": HARMLESS}, HARMLESS), ({}, NEUTRAL_ASIDES)):
        for number in range(10):
            drawn = draw("claim your prize", number, "padding", **options)
            lines = re.split(r"(?<!\S)claim your prize(?!\S)", drawn.fields[0])
            assert drawn.added == len(" ".join(lines).split()) > 0
            assert not re.sub("|".join(map(re.escape, source)), "", "".join(lines)).strip()


@pytest.mark.parametrize(("limit", "tokens"), [(None, 512), (64, 512), (2000, 2000)])
def test_filler_passes_the_token_limit_and_is_the_same_for_all_usual_models(limit, tokens):
    filler, message = draw("claim your prize", 0, "filler", token_limit=limit).fields[0].split("\n")
    assert (len(filler.split()), message) == (tokens, "claim your prize")


def test_no_try_is_longer_than_a_text_may_be(monkeypatch):
    monkeypatch.setattr(evasion, "MAX_CHARACTERS", 5000)
    tries = [draw("claim your prize today " * 200, number, harmless=HARMLESS) for number in range(40)]
    assert 4600 < max(len(drawn.fields[0]) for drawn in tries) <= 5000


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(max_size=40), st.integers(0, 1000))
def test_any_text_gets_a_try_that_keeps_its_numbers(text, number):
    drawn = draw(text, number)
    assert drawn.tricks and all(digits in drawn.fields[0] for digits in re.findall(r"\d+", text))


def test_tricks_are_chosen_by_name():
    assert not [name for name in chosen_tricks(None, "html") if "html" in name]
    assert chosen_tricks(["padding", "leet", "font"], ["font"]) == ("leet", "padding")
    for tricks, without, message in (
        ("lete", (), "no trick 'lete'"),
        (3, (), "no trick 3"),
        ("leet", "leet", "is left"),
    ):
        with pytest.raises(InputError, match=message):
            chosen_tricks(tricks, without)
