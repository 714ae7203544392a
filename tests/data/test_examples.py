import gzip

import pytest

from textattack_disp import InputError
from textattack_disp.data.examples import Example, read_examples, read_texts

CLEAN = '{"text": "caf\u00e9\u2028noir", "label": 1}\n{"text": "", "label": 0}\n'
EXPECTED = [Example(0, ("caf\u00e9\u2028noir",), 1), Example(1, ("",), 0)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", CLEAN.encode()),
        ("a.jsonl.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.jsonl", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.jsonl", CLEAN.replace("\n", "\n\n").rstrip().encode()),
        ("a.jsonl", CLEAN.replace('"text"', '"Text"').replace("1}", "1.0}").encode()),
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_examples(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"", "no examples"),
        ("a.jsonl", b'{"text": "a", "label": 1}\n{"text": ', "line 2: not JSON"),
        ("a.jsonl", b'{"text": "a", "label": 1}\n5', "line 2: not a JSON object"),
        ("a.jsonl", b'{"words": "a", "label": 1}', "no 'text' field"),
        ("a.jsonl", b'{"text": 5, "label": 1}', "not a string"),
        ("a.jsonl", b'{"text": "a"}', "no 'label' field"),
        ("a.jsonl", b'{"text": "a", "label": 0.5}', "whole number"),
        ("a.jsonl", b'{"text": "a", "label": 1}\n{"text": "a", "text_pair": "b", "label": 1}', "mixes"),
        ("a.jsonl", b'{"text": "' + b"a" * 1_000_001 + b'", "label": 1}', "limit is 1,000,000"),
        ("a.jsonl", CLEAN.encode("utf-16"), "not UTF-8.*--encoding"),
        ("a.json", b'[\n{"text": "a", "label": 1},\n]', "line [23]: not JSON"),
        ("a.json", b'{"text": ["a", "b"], "label": [1]}', "differ in length"),
        ("a.json", b'{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "train, test; choose one with --split"),
        ("a.xlsx", b"text,label", "cannot be read as a workbook"),
        ("a.jsonl.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_examples(tmp_path / name)


def test_pairs_are_read(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"premise": "a", "hypothesis": "b", "label": "yes"}')
    assert read_examples(tmp_path / "a.jsonl") == [Example(0, ("a", "b"), "yes")]


def test_plain_text_keeps_its_lines(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf one \r\n\r\ntwo")
    assert list(read_texts(tmp_path / "a.txt")) == [" one ", "", "two"]
