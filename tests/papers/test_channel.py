import pytest

from textattack_disp import load_defense


@pytest.fixture
def restore(defenses):
    return lambda text: defenses["channel"].restore([text])[0]


@pytest.mark.parametrize(
    ("damaged", "original"),
    [
        ("The pacing is dreadfful.", "The pacing is dreadful."),
        ("It is one of the bet films of the year.", "It is one of the best films of the year."),
        ("a tuly awfl, borng pictrue", "a truly awful, boring picture"),
        ("The cast is won derful throughout.", "The cast is wonderful throughout."),
        ("I found it reallyboring and too long.", "I found it really boring and too long."),
        ("The last act is terrrrrible.", "The last act is terrible."),
        ("It has a l\u043ev\u0435ly ending.", "It has a lovely ending."),
        ("It has a terr1ble ending.", "It has a terrible ending."),
        ("It has a love\u200bly ending.", "It has a lovely ending."),
        ("The ending is \u202egnirob\u202c and slow.", "The ending is boring and slow."),
        ("The ending is \u202egnirob yrev\u202c and slow.", "The ending is very boring and slow."),
        ("It has a t.e.r.r.i.b.l.e ending and a st*pid plot.", "It has a terrible ending and a stupid plot."),
        ("The story is m.oldy and the cast $tinks.", "The story is moldy and the cast stinks."),
        ("Terrbile acting all round.", "Terrible acting all round."),
        ("THIS FILM IS TERRBILE", "THIS FILM IS TERRIBLE"),
        ("Oil prices fell shraply on Monday.", "Oil prices fell sharply on Monday."),
    ],
)
def test_damage_is_undone(restore, damaged, original):
    assert restore(damaged).text == original


def test_a_word_from_nowhere_is_replaced(restore):
    assert [edit.before for edit in restore("The film is a complete plumbing of time and money.").edits] == ["plumbing"]


@pytest.mark.parametrize(
    "text",
    [
        "Adaeze Okonjo and Wojtek Krzeminski star in Harrowgate Mill.",
        "Thandiwe is marvellous as the widow, and Mr Brigt is too.",
        "The prose is mellifluous, if a little soporific.",
        "It made $4.5m in 2019, up 12% on its 3rd weekend, and is now on mp3 and 4K.",
        "See https://exmaple.org/terible or mail suport@exmaple.org today.",
        "Thanks @flim_fan for the tip #awsome",
        "Call np.argmx(scroes) or set max_lenght=3 in `confg` before getUsrName.",
        '<p class="revew">A fine film.</p>&nbsp;',
        "La película es muy buena y los actores son excelentes.",
        "Ce film est vraiment magnifique et les acteurs sont formidables.",
        "Der Film war leider sehr langweilig und viel zu lang.",
        "Filamu hii ni nzuri sana na waigizaji wanafanya kazi nzuri.",
        "Это очень хороший фильм, \u0430 \u0441\u043e\u0440 \u0443\u0445\u043e.",
        "It has a certain je ne sais quoi that I liked.",
        "A naïve fiancée orders a café crème.",
        "We met in a cafe\u0301 after the film.",
        "We loved it 👨\u200d👩\u200d👧 and so did the kids.",
    ],
)
def test_ordinary_text_is_left_alone(restore, text):
    assert restore(text).edits == []


def test_the_text_score_tells_damaged_from_clean(restore):
    assert restore("The story is gripping from the start.").score < 0.4
    assert restore("The story is grippnig from the start.").score > 0.9


def test_a_higher_threshold_keeps_the_higher_scored_edits():
    text = "a tuly odd and plumbing story that grips in pars , then simply tops"
    [everything] = load_defense("channel", threshold=0).restore([text])
    middle = sorted(edit.score for edit in everything.edits)[0]
    [fewer] = load_defense("channel", threshold=middle).restore([text])
    assert fewer.edits == [edit for edit in everything.edits if edit.score > middle] != []
