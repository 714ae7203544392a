import csv
import json
import tracemalloc

import pytest
from hypothesis import given, strategies

from textattack_disp import InputError
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import read_texts
from textattack_disp.data.rewriting import rewrite as rewrite_file


def rewrite(path, content, change):
    if content is not None:
        path.write_bytes(content.encode())
    rewrite_file(path, path, lambda texts: map(change, texts), Columns())
    return path


# Each @ is in a text, and each % is not.
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '\ufeffId,Text,Note,\r\n007,"@, ""so""\r\n@",  %,""\r\n\r\n"8","@",,\r\nId,Text,Note,\r\n9,,%'),
        ("a.csv", 'Export of %\n\nid; comment; label\n1; "@; no"; %\n2; @; 1\n'),
        ("a.csv", "v1,v2,,,\nham%,see @,,,\nspam%,so @,, and @,\n"),
        ("a.csv", ""),
        ("a.tsv", 'label\thypothesis\tpremise\n%\t"@\t@\n%\t@ "\t@\n'),
        ("a.txt", "text\tlabel\tuser\n@\tneg\t%\n@\tpos\t%\n"),
        ("a.txt", "a @,%1\nb @,%2\nc @,%1\nd @,%2\ne @,%1\n"),
        ("a.txt", "Well @, I said @\r\n\r\n\t@, and so on @, @\r{@}"),
        ("a.train", "@\n__label__% , @\n@ __label__% __label__%% @ \n"),
        ("a.jsonl", '\ufeff{"Text":"@ \\u00e9", "a":1.000000000000000001,"x":1e400,"m":{"text":"%"}}\r\n'),
        ("a.txt", '{"text": "@ é", "id": "%"}\n{"text": null}\n{"a": "%"}\n{"text": "@"}'),
        ("a.json", '{"hypothesis":{"%":"@","1":"@"},"premise":{"%":"@","1":"@"},"label":{"%":"%","1":1}}'),
        ("a.json", '\ufeff{"columns": ["id", "text"],\r\n "data": [["%", "@"]]}'),
        ("a.json", '[{"annotations": [{"result": [{"value": {"choices": ["%"]}}]}], "data": {"text": "@"}}]'),
    ],
)
def test_only_the_texts_change(tmp_path, name, content):
    path = rewrite(tmp_path / name, content, lambda text: text.replace("@", "new").replace("%", "wrong"))
    assert path.read_bytes().decode() == content.replace("@", "new")


TEXT = strategies.text('a ,;\t"\n\\é', max_size=6)


@given(strategies.dictionaries(TEXT.map("x{}".format), TEXT, min_size=1, max_size=4), strategies.sampled_from(",;{"))
def test_any_new_text_is_read_back(tmp_path_factory, changes, mark):
    rows = [{"n": "1", "text": text, "label": " 0"} for text in changes]
    with (path := tmp_path_factory.getbasetemp() / "any.txt").open("w", newline="", encoding="utf-8") as file:
        if mark == "{":
            json.dump(rows, file)
        else:
            csv.writer(file, delimiter=mark).writerows([rows[0], *(row.values() for row in rows)])
    assert list(read_texts(rewrite(path, None, changes.get))) == list(changes.values())


@pytest.mark.parametrize(("name", "content"), [("a.txt", "__label__1 @\n"), ("a.tsv", 'text\tlabel\n"so @\t1\n')])
def test_a_text_that_cannot_be_quoted_keeps_to_its_line(tmp_path, name, content):
    path = rewrite(tmp_path / name, content, lambda text: text.replace("@", "a\nb"))
    assert path.read_text() == content.replace("@", "a b")


def test_restore_refuses_a_defence_that_only_decides(cli):
    code, _, errors = cli("restore", "a l1e", "--defense", "fgws")
    assert (code, "decides by a model's answers" in " ".join(errors.split())) == (1, True)


def test_a_field_that_is_no_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 1: 'text' is not a string"):
        rewrite(tmp_path / "a.jsonl", '{"text": ["a l1e"]}', str)


@pytest.mark.parametrize(("name", "line"), [("a.tsv", "so {}\t1\n"), ("a.json", '{{"text": "{}"}}\n'), ("a", "1 {}\n")])
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, name, line):
    for limit in ("grid.ROWS_CONSULTED", "delimited._LINES_CONSULTED"):
        monkeypatch.setattr(f"textattack_disp.data.{limit}", 10)
    (path := tmp_path / name).write_text(line.format("a" * 10_000) * 500)
    tracemalloc.start()
    rewrite(path, None, str.upper)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2
