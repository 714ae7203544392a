import pytest

from textattack_disp.models.rewording import keeps_meaning, synonyms_in_context, usual_synonyms
from textattack_disp.models.vectors.substitutes import default_substitutes
from textattack_disp.text.edits import apply_edits
from textattack_disp.text.inflection import exchanged
from textattack_disp.text.thesaurus import FOLDER
from textattack_disp.text.words import find_words


def offered(text, word):
    [found] = synonyms_in_context(default_substitutes(), text, [w for w in find_words(text) if w.text == word])
    return set(found)


@pytest.mark.parametrize(
    ("text", "word", "wanted", "barred"),
    [
        ("It is a powerful film .", "powerful", "potent", {"very", "weak", "powerless"}),
        ("She purchased two tickets yesterday .", "purchased", "bought", {"buy", "buys", "sold"}),
        ("The movies were long .", "movies", "films", {"film"}),
        ("It breathes life into this somewhat tired premise .", "tired", "stale", {"exhausted", "fatigued"}),
        ("After the long march the men were tired .", "tired", "exhausted", {"stale", "trite"}),
        ("The food was awful .", "awful", "dreadful", {"mediocre", "awesome"}),
        ("The doctor examined his abdomen .", "abdomen", "stomach", {"chest", "back"}),
    ],
)
def test_a_synonym_has_the_words_sense_strength_and_form(text, word, wanted, barred):
    found = offered(text, word)
    assert wanted in found
    assert not barred & found


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The plot barely makes sense .", "makes"),
        ("He never gives up .", "gives"),
        ("We saw it in Great Britain .", "Great"),
        ("It is a good-natured film .", "good"),
        ("Move your ass .", "ass"),
    ],
)
def test_set_phrases_names_compounds_and_swear_words_stay(text, word):
    assert not offered(text, word)


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("It is a good film", "admirable", "It is an admirable film"),
        ("An odd film", "strange", "A strange film"),
        ("A GOOD film", "ADMIRABLE", "AN ADMIRABLE film"),
        ("It is a good film", "unique", "It is a unique film"),
        ("The Q&A good film", "admirable", "The Q&A admirable film"),
    ],
)
def test_the_article_follows_the_new_word(text, other, expected):
    assert apply_edits(text, [exchanged(text, find_words(text)[-2], other)]) == expected


def test_without_a_sentence_only_the_usual_sense_counts():
    assert {"adored", "cherished"} <= set(usual_synonyms("loved"))
    assert not usual_synonyms("flat") and not usual_synonyms("zzz")


def test_entailment_must_hold_both_ways_and_wherever_the_change_is():
    text, filler = "A man feeds a poodle and the food is great.", "The weather was mild that day. " * 20
    changes = [("great", "superlative"), ("feeds", "is feeding"), ("great", "awful"), ("poodle", "dog")]
    pairs = [(text, text.replace(*change)) for change in changes]
    pairs.append((filler + text, filler + text.replace("great", "awful")))
    assert keeps_meaning(pairs) == [True, True, False, False, False]
    assert keeps_meaning([]) == []


def test_the_thesaurus_holds_single_words_and_no_negation():
    for path in FOLDER.glob("*.txt"):
        for line in path.read_text().splitlines():
            words = line.replace("|", " ", 1).split()
            assert all(word.replace("-", "").isalpha() and word.islower() for word in words), line
            assert not {"no", "not", "never", "hardly", "barely", "scarcely", "without"} & set(words), line
