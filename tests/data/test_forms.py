"""Files as people have them."""

import csv
import json
import runpy
import zipfile
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings, strategies

from textattack_disp import InputError
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import read_data, read_texts

ROWS = [("a good film", 1), ("a bad film", 0)]
FRAME = pandas.DataFrame(ROWS, columns=["text", "label"])
RECORDS = FRAME.to_dict("records")
NEWS = '"2","Rovers win cup","A late goal settled it."\n"3","Shares dip","Markets closed lower."\n'


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def rows(*arguments):
    return [(*example.texts, example.label) for example in read_data(*arguments).examples]


def workbook(path, **sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{value:d}</v></c>'

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(path, "w") as book:
        names = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{names}</sheets></workbook>')
        links = "".join(f'<Relationship Id="{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>' for n in sheets)
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        root = f'<Relationship Id="a" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        for name, table in sheets.items():
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in table)
            book.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{body}</sheetData></worksheet>")
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps(ROWS)),
        ("a.json", json.dumps({"version": 2, "data": RECORDS}, indent=2)),
        *(("a.json", FRAME.to_json(orient=orient)) for orient in ("columns", "split", "table")),
        ("a.json", FRAME.to_json(orient="records", lines=True)),
        ("a.valid", "__label__1 a good film\n\n__label__0 , a bad film\n"),
        ("a.txt", "a good film __label__1\na bad film __label__0\n"),
        ("a.txt", "1 a good film\n0 a bad film\n"),
        ("a", "1\ta good film\n0\ta bad film\n"),
        ("a.csv", "a good film,1\na bad film,0\n"),
        ("a.csv", "Spring's reviews\n\na good film;1\na bad film;0\n"),
        ("a.csv", "0,1\na good film,1\na bad film,0\n"),
        ("a.csv", "v1,v2,,,\n1,a good film,,,\n0,a bad film,,,\n"),
        ("a.csv", FRAME.to_csv()),
        ("a.csv", "text,label\na good film,1.000e+00\na bad film,0E+00\n"),
        ("a.csv", "Document,Q3 export\nid,review,label\n1,a good film,1\n2,a bad film,0\n"),
    ],
)
def test_every_form_gives_the_same_rows(saved, name, content):
    assert rows(saved(name, content)) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "Document,Q3 export\nid,review\n1,good film\n2,bad film\n", ["good film", "bad film"]),
        ("a.csv", "good film,1\nbad film,0\nreview,1\nnice one,1\n", ["good film", "bad film", "review", "nice one"]),
        ("a.csv", "ham,see you soon\nspam,message\nham,at six\n", ["see you soon", "message", "at six"]),
        ("a.csv", "text\nreview\na;b\nc;d\n", ["review", "a;b", "c;d"]),
        (
            "a.tsv",
            'text\tlabel\n"opens\t1\nmid\t0\ncloses"\t1\nlast\t0\t\n',
            ['"opens', "mid", 'closes"', "last"],
        ),
        ("a.tsv", 'ham\tAt six, then.\nham\tShe said,"soon" too.\n', ["At six, then.", 'She said,"soon" too.']),
        ("a.csv", "text,label\ntotal,0\ngood,1\nTotal,1\n", ["total", "good"]),
        ("a.json", '["good", "bad"]', ["good", "bad"]),
        ("a.jsonl", '{"text": "good"}\n{"text": null}\n{"id": 3}\n{"text": "bad"}', ["good", "bad"]),
        ("a.txt", "Yes, at six\nNo, never\nYes, soon, I hope", ["Yes, at six", "No, never", "Yes, soon, I hope"]),
    ],
)
def test_titles_totals_and_quotes_do_not_hide_or_add_texts(saved, name, content, texts):
    assert list(read_texts(saved(name, content))) == texts


def test_a_bad_row_does_not_let_stray_quotes_join_others(saved):
    with pytest.raises(InputError, match="line 4: 1 cell under"):
        read_data(saved("a.tsv", 'text\tlabel\n"opens\t1\ncloses"\t1\nshort\n'))


def test_rows_that_are_no_examples_are_counted(saved):
    data = read_data(saved("a.csv", "id,text,label\n1,good,1\n2,odd,-\nid,text,label\n3,so,\n4,bad,0\nTotal,,1\n"))
    assert [example.index for example in data.examples] == [0, 3]
    assert data.describe().endswith("1 row repeating the header, 1 row with a total, 2 rows without a label.")


def test_without_a_header_columns_go_by_number(saved):
    with pytest.raises(InputError, match=r"no header.*2: 'Rovers win cup'.*--text-column 2"):
        read_data(saved("a.csv", NEWS))
    assert rows(saved("a.csv", NEWS), Columns(("2",), "1")) == [("Rovers win cup", 2), ("Shares dip", 3)]
    assert rows(saved("a.csv", "a,b,c\n" + NEWS), Columns(("2",), "1")) == [("Rovers win cup", 2), ("Shares dip", 3)]
    assert rows(saved("a.csv", "good,pos\nbad,neg\n"), Columns(("1",))) == [("good", "pos"), ("bad", "neg")]
    with pytest.raises(InputError, match="numbered from 1 to 3"):
        read_data(saved("a.csv", NEWS), Columns(("0",), "1"))


def test_a_text_that_spills_into_nameless_columns_is_joined(saved):
    data = read_data(saved("a.csv", "v1,v2,,,\nham,See you at six.,,,\nspam,Claim your prize, it ends today,,\n"))
    assert [example.texts for example in data.examples] == [("See you at six.",), ("Claim your prize, it ends today",)]
    assert "joined the cells of 1 row" in data.describe()
    for content in ("text,label,\nfine,1,\nbad,0,note\n", "label,text,\n1,fine,Ann\n0,bad,Bo\n"):
        with pytest.raises(InputError, match="stands in column 3 of 3, which has no name"):
            read_data(saved("a.csv", content))


@pytest.mark.parametrize(
    ("last", "count"), [("average,0", 4), ("Mean,2", 4), ("count,1", 4), ("Total,2", 3), ("Count,3", 3), ("mean,.7", 3)]
)
def test_a_last_row_is_a_total_only_if_it_holds_no_label(saved, last, count):
    assert len(rows(saved("a.csv", f"text,label\ngood,1\nbad,0\nfine,1\n{last}\n".replace(",.", ",0.")))) == count


def task(text, *votes):
    annotations = [{"result": [{"value": {"choices": [vote]}}], "was_cancelled": vote == "skip"} for vote in votes]
    return {"id": 1, "annotations": annotations, "predictions": [], "data": {"text": text}}


def test_what_labelling_tools_export_is_read_without_the_unlabelled_rows(saved):
    tasks = [task("a", "rude", "rude"), task("b"), task("c", "polite", "skip"), task("d", "rude", "polite")]
    doccano = [{"text": "a", "label": ["rude"]}, {"text": "b", "label": []}, {"text": "c", "label": ["polite"]}]
    for path in (saved("a.json", json.dumps(tasks)), saved("a.jsonl", "\n".join(map(json.dumps, doccano)))):
        assert rows(path) == [("a", "rude"), ("c", "polite")]
        assert rows(path, Columns(heads=("rude",))) == [("a", 1), ("c", 0)]
    path = saved("a.csv", "text,label\na,rude#spam\nb,rude\nc,spam\n")
    assert rows(path, Columns(heads=("rude",))) == [("a", 1), ("b", 1), ("c", 0)]


def test_labels_and_columns_are_known_as_the_file_spelt_them(saved):
    data = read_data(saved("a.jsonl", '{"Text": "a", "Y": "1.0"}\n{"Text": "b", "Y": false}'))
    assert [repr(example.written_label) for example in data.examples] == ["'1.0'", "False"]
    assert (data.text_columns, data.written_label_column) == (("Text",), "Y")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "text,label\ncaf\xe9 au lait,1\n"), ("a.txt", "1 caf\xe9 au lait\n")]
)
def test_another_encoding_is_refused_until_it_is_named(saved, encoding, name, content):
    path = saved(name, content.encode(encoding))
    for read in (read_data, lambda path: list(read_texts(path))):
        with pytest.raises(InputError, match="--encoding"):
            read(path)
    assert rows(path, Columns(encoding=encoding)) == [("caf\xe9 au lait", 1)]
    with pytest.raises(InputError, match="no text encoding"):
        read_data(path, Columns(encoding="ansi-ish"))


def test_a_workbook_is_read_from_the_sheet_that_has_texts(tmp_path):
    table = [["Reviews"], [], ["Text", "Label"], ["a good film", True], [1984, 0], ["Total", 1]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["made in May"]], Spring=table)
    assert rows(path) == [("a good film", "True"), ("1984", 0)]
    path = workbook(tmp_path / "b.xlsx", Spring=table, Autumn=[["text", "label"], *ROWS])
    with pytest.raises(InputError, match="'Spring', 'Autumn'; choose one with --split"):
        read_data(path)
    assert rows(path, Columns(), "Autumn") == ROWS


def test_fasttexts_several_labels_are_heads(saved):
    path = saved("a.train", "__label__joy __label__love so good\n__label__anger so bad\n")
    assert rows(path, Columns(heads=("love",))) == [("so good", 1), ("so bad", 0)]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    texts=strategies.lists(strategies.text('ab ,;|"\n1', min_size=1).map("x{}".format), min_size=1, max_size=5),
    delimiter=strategies.sampled_from(",;\t|"),
    order=strategies.sampled_from([1, -1]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, delimiter, order):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    expected = [(text, number % 2) for number, text in enumerate(texts)]
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(row[::order] for row in [("text", "label"), *expected])
    assert rows(path) == expected


def test_textattacks_own_command_reads_named_labels(saved, tmp_path, monkeypatch):
    recipe = str(Path(__file__).parents[2] / "recipes" / "local_data.py")
    monkeypatch.setenv("DATA", str(saved("a.csv", "text,label\nlovely,positive\nso so,\nstale,negative\n")))
    monkeypatch.delenv("MODEL", raising=False)
    monkeypatch.setattr("sys.argv", ["textattack"])
    with pytest.raises(SystemExit, match="set MODEL, or LABEL_MAP"):
        runpy.run_path(recipe)
    saved("config.json", json.dumps({"model_type": "bert", "id2label": {0: "POSITIVE", 1: "NEGATIVE"}}))
    monkeypatch.setattr("sys.argv", ["textattack", "attack", "--model-from-huggingface", str(tmp_path)])
    assert [(row["text"], label) for row, label in runpy.run_path(recipe)["dataset"]] == [("lovely", 0), ("stale", 1)]
