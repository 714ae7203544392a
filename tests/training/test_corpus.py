import pytest

from tests import toys
from textattack_disp import InputError
from textattack_disp.training.corpus import read_corpora


def test_held_out_text_shares_no_row_or_excerpt_with_training_text(tmp_path):
    sentences = [row["text"] for row in toys.reviews(100)]
    (tmp_path / "a.txt").write_text("\n".join(sentences * 2 + [text.removeprefix("the ") for text in sentences]))
    [corpus] = read_corpora([tmp_path / "a.txt"])
    assert len(corpus.held_out) == 10
    assert sorted(corpus.train + corpus.held_out) == sorted(sentences)


def test_too_little_text_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("one line\n" * 50)
    with pytest.raises(InputError, match="at least 20"):
        read_corpora([tmp_path / "a.txt"])
