import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mend.measures import stamp
from benchmarks.tables.parts import result
from textattack_disp import load_defense
from textattack_disp.defenses.mend.candidates import candidates
from textattack_disp.defenses.mend.casing import spelt
from textattack_disp.defenses.mend.glyphs import Trick
from textattack_disp.defenses.mend.spellings import Source
from textattack_disp.text.edits import apply_edits

MEND = load_defense()
HIDDEN_WORDS = "".join(chr(0xE0000 + ord(letter)) for letter in "Go away, R2!")
# For each generator, something that no other one can read.
GENERATORS = {
    "tags": ("wo<b></b>nder<!-- a -->ful", "wonderful"),
    "hidden elements": ("wonder<i hidden>yes</i>ful", "wonderful"),
    "entities": ("w&#111;nd&#x65;rful", "wonderful"),
    "overrides": ("\u202edab yrev\u202c", "very bad"),
    "backspaces": ("Kx\bwq\bam\bbena", "Kwabena"),
    "tag characters": (HIDDEN_WORDS, "Go away, R2!"),
    "tag characters as filler": ("wonder\U000e0061\U000e0062ful", "wonderful"),
    "fonts": ("𝐊𝐰𝐚𝐛𝐞𝐧𝐚𝟐", "Kwabena2"),
    "regional indicators": ("🇾\u200b🇴\u200b🇺", "you"),
    "invisible characters": ("Kwa\u200bbena,\u200bok", "Kwabena,ok"),
    "invisible at the edge": ("\u200b(R2)", "(R2)"),
    "overlays": ("n̶o̶!̶", "no!"),
    "emphasis": ("Kwa||be||nax", "Kwabenax"),
    "brackets": ("Kwab(e)na[x]", "Kwabenax"),
    "each letter in brackets": ("[i][d][i][o][t]", "idiot"),
    "turned": ("pɐq ʎɹǝʌ", "very bad"),
    "turned words": ("ʎɹǝʌ pɐq", "very bad"),
    "turned letters": ("ʍɥɐʇ", "what"),
    "parted": ("AskKwabenaAboutIt", "Ask Kwabena About It"),
    "recased": ("sTuPiD", "stupid"),
    "stand-ins": ("$7úріd", "stupid"),
    "second readings": ("60a7s", "boats"),
    "sounded letters": ("бэд", "bed"),
    "separators": ("w.o-n_d'e/r,f~u🔥l", "wonderful"),
    "a stray digit": ("wonder2ful", "wonderful"),
    "kept marks": ("w3ll-kn0wn", "well-known"),
    "drawn letters": ("|<i|\\|gs", "kings"),
    "misread letters": ("rnurrnur", "murmur"),
    "signs at the ends": ("@$$e+$", "assets"),
    "repeats": ("gg.oooo.dd", "good"),
    "repeats in a name": ("Kwaaaabenaaaa", "Kwabena"),
    "one mask": ("b#ok", "book"),
    "stars": ("wo***rful", "wonderful"),
    "miscounted stars": ("f*ing", "fucking"),
    "one slip": ("tble", "table"),
    "two slips": ("wodrful", "wonderful"),
    "shuffles": ("wfdreonul", "wonderful"),
    "fillers": ("sxtxuxpxixd", "stupid"),
    "sounds": ("phantastik", "fantastic"),
    "vowels": ("cnvncng", "convincing"),
    "joins": ("thisisbad", "this is bad"),
    "parts at any mark": ("good:terrbile:fine", "good:terrible:fine"),
    "parts at joining marks": ("Xq,t.e.r.r.i.b.l.e,Zv", "Xq,terrible,Zv"),
    "before the last word": ("s-e-l-f-aware", "self-aware"),
    "after the first word": ("self-a-w-a-r-e", "self-aware"),
}


@pytest.mark.parametrize(("written", "meant"), GENERATORS.values(), ids=GENERATORS)
def test_each_generator_finds_what_only_it_can(written, meant):
    assert meant in map(spelt, candidates(written, MEND.lexicon))


def test_those_examples_cover_every_source_and_trick():
    found = [each for written, _ in GENERATORS.values() for each in candidates(written, MEND.lexicon)]
    assert {each.source for each in found} == {*Source}
    assert {trick for each in found for trick in each.tricks} == {*Trick}


def chances(text):
    [span] = MEND.readings(text)
    return dict(span.readings)


def test_rival_readings_share_the_probability_and_context_tells_them_apart():
    rivals = chances("the b*d")
    assert 0.02 < rivals["bed"] < rivals["bad"] < 0.95
    assert chances("time to go to b*d")["bed"] > 3 * chances("it was not too b*d")["bed"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("took the a55 to bangor", "ass"),
        ("you stoopid kunt", "cunt"),
        ("a long and stagy session", "stay"),
        ("heat the Sn4Li", "SnaIl"),
        ("this is point-less", "pointless"),
    ],
)
def test_a_doubtful_span_is_left_alone_and_still_offered(text, meant):
    assert MEND.restore([text])[0].edits == []
    assert any(meant in dict(span.readings) for span in MEND.readings(text))


def test_a_span_joins_pieces_or_holds_several_words():
    spans = MEND.readings("a won derful, verygood film")
    assert [(span.start, span.written, span.readings[0].text) for span in spans] == [
        (2, "won derful,", "wonderful,"),
        (14, "verygood", "very good"),
    ]


def test_each_part_of_a_token_is_read():
    assert MEND.readings("it was terrbile/horrbile")[-1].readings[0].text == "terrible/horrible"


def test_a_protected_word_has_no_readings():
    mend = load_defense(protect=["terrbile"])
    assert mend.readings("so terrbile") == []


PIECES = [*"aeist10$*.-'()<>éоⓐ🇺ǝʇ      \n\u200b\u202e\b", "<!-- ", " -->", "won", "derful", "b*d", " i d i o t "]
TEXTS = st.lists(st.one_of(st.sampled_from(PIECES), st.characters()), max_size=25).map("".join)


@given(TEXTS)
def test_spans_are_in_order_and_their_readings_sum_to_one(text):
    spans, position = MEND.readings(text), 0
    for start, end, written, readings in spans:
        assert position <= start < end
        assert text[start:end] == written in dict(readings)
        assert sum(dict(readings).values()) == pytest.approx(1)
        assert [*readings] == sorted(readings, key=lambda reading: -reading.probability)
        position = end
    assert apply_edits(text, filter(None, map(MEND.edit_for, spans))) == MEND.restore([text])[0].text


@pytest.mark.parametrize("name", ["restoring", "clean", "languages"])
def test_the_published_figures_are_those_of_this_code(name):
    stored, now = result(f"mend-{name}"), stamp()
    assert stored["fingerprint"] == now["fingerprint"]
    assert stored["probes"] == pytest.approx(now["probes"], abs=0.002)


@pytest.mark.parametrize(("written", "meant"), [("`idoit`", "`idiot`"), ("#terrbile", "#terrible")])
def test_a_slip_in_code_or_a_hashtag_is_offered_but_left_alone(written, meant):
    [span] = MEND.readings(f"so {written} today")
    assert meant in dict(span.readings)
    assert MEND.edit_for(span) is None
