import os
import subprocess
import sys

import numpy as np
import pytest

from textattack_disp import InputError
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.models.vectors.index import NearestWords
from textattack_disp.models.vectors.table import WordVectors, read_word2vec

BODY = "cat 1 0\nCat 0 1\n, 1 1\ndog 2 0.5\ncar 0 3\n"


@pytest.mark.parametrize("content", [BODY, "5 2\n" + BODY, "5 2\r\n" + BODY.replace("\n", " \r\n")])
def test_word2vec_glove_and_fasttext_files_read_the_same(tmp_path, content):
    (tmp_path / "a.vec").write_bytes(content.encode())
    vectors = read_word2vec(tmp_path / "a.vec")
    assert vectors.words == ["cat", "dog", "car"]
    assert vectors.neighbours("cat") == ["dog", "car"]
    assert vectors.neighbours("cow") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("9 2\n" + BODY, "promises 9"),
        (BODY + "cow 1\n", "line 6"),
        (BODY + "cow 1 2 3\n", "line 6"),
        (BODY + "cow 1 nan\n", "line 6"),
        (BODY + "cow 1,5 2\n", "line 6"),
        ("9000000 300\n" + BODY, "over the limit of 5,000,000"),
        ("4000000 1000\n" + BODY, "1,000,000,000 numbers"),
        ("", "fewer than two"),
    ],
)
def test_a_bad_vector_file_is_refused(tmp_path, content, cause):
    (tmp_path / "a.vec").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_word2vec(tmp_path / "a.vec")


def test_a_huge_vector_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.vec").open("wb") as file:
        file.truncate(11 * 10**9)
    with pytest.raises(InputError, match="the limit for word vectors"):
        read_word2vec(tmp_path / "a.vec")


def test_processes_can_share_an_empty_cache(tmp_path):
    code = """
import numpy as np
from textattack_disp.models.vectors.index import NearestWords
from textattack_disp.models.vectors.table import WordVectors
matrix = np.random.default_rng(0).normal(size=(3000, 32)).astype(np.float32)
vectors = WordVectors.normalised(list(map(str, range(3000))), matrix)
print(*NearestWords(vectors)(vectors.matrix[:3]))
"""
    options = {"env": os.environ | {"TEXTATTACK_DISP_CACHE": str(tmp_path)}, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", code], **options) for _ in range(3)]
    assert [process.communicate()[0] for process in processes] == ["0 1 2\n"] * 3
    assert len(list(tmp_path.glob("*.bin"))) == 1


def test_glove_is_read(data_folder):
    vectors = read_word2vec(data_folder / "vectors" / "glove.6B.50d.top100k.vec.gz")
    assert vectors.matrix.shape[1] == 50
    assert "movie" in vectors.neighbours("film")


def test_default_neighbours_are_related_words():
    neighbours = default_vectors().neighbours("film")
    assert len(neighbours) == 10
    assert "movie" in neighbours
    assert "film" not in neighbours


def test_the_index_is_built_once_and_rebuilt_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTATTACK_DISP_CACHE", str(tmp_path))
    matrix = np.random.default_rng(0).normal(size=(500, 16)).astype(np.float32)
    vectors = WordVectors.normalised([f"w{row}" for row in range(500)], matrix)
    assert NearestWords(vectors)(vectors.matrix) == vectors.words
    [saved] = tmp_path.glob("*.bin")
    built_at = saved.stat().st_mtime_ns
    assert NearestWords(vectors)(vectors.matrix) == vectors.words
    assert saved.stat().st_mtime_ns == built_at
    saved.write_bytes(saved.read_bytes()[:100])
    assert NearestWords(vectors)(vectors.matrix) == vectors.words
