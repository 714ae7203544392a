import pytest
from textattack.shared import AttackedText

from textattack_disp.attacks.constraints import (
    Entailed,
    MaxShareChanged,
    NoAntonyms,
    SameForm,
    SameMeaning,
    SameNegation,
    SentenceSimilarity,
    WholeWords,
)

TEXT = "The film is never dull , and its actors are good ."


@pytest.mark.parametrize(
    ("constraint", "allowed", "refused"),
    [
        (WholeWords, ("film", "movie"), ("film", "fi lm")),
        (WholeWords, ("film", "movie"), ("good", "!")),
        (SameNegation, ("film", "movie"), ("never", "always")),
        (SameNegation, ("film", "movie"), ("are", "aren't")),
        (MaxShareChanged, ("film is", "movie was"), ("The film is", "A movie was")),
        (SameForm, ("actors", "players"), ("actors", "player")),
        (NoAntonyms, ("good", "fine"), ("good", "bad")),
        (NoAntonyms, ("dull", "boring"), ("dull", "exciting")),
        (Entailed, ("film", "movie"), ("good", "awful")),
        (SameMeaning, ("film", "movie"), ("good", "awful")),
        (SentenceSimilarity, ("film", "movie"), ("film is never dull , and its actors", "tax rates")),
    ],
)
def test_each_passes_one_change_and_stops_another(constraint, allowed, refused):
    texts = [AttackedText(TEXT.replace(*change)) for change in (allowed, refused)]
    assert constraint()._check_constraint_many(texts, AttackedText(TEXT)) == texts[:1]


def test_one_word_may_always_change():
    assert MaxShareChanged()._check_constraint(AttackedText("fine film"), AttackedText("good film"))
