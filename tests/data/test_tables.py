import gzip

import datasets
import pytest

from textattack_disp import InputError
from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import Example, read_examples
from textattack_disp.data.labels import class_numbers

TEXTS = ['a "fine", warm; film', "NA", "two\nlines"]
EXPECTED = [Example(index, (text,), label) for index, (text, label) in enumerate(zip(TEXTS, [1, 0, 1], strict=True))]
CSV = 'text,label\n"a ""fine"", warm; film",1\nNA,0\n"two\nlines",1\n'
SEMICOLONS = CSV.replace(",1", ";1").replace(",0", ";0").replace(",label", ";label")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV.encode()),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("a.CSV", SEMICOLONS.encode()),
        ("a.tsv", SEMICOLONS.replace(";1", "\t1").replace(";0", "\t0").replace(";l", "\tl").encode()),
        ("a.tsv", b'text\tlabel\t\t\n"a ""fine"", warm; film"\t1\t\t\nNA\t0\t\t\n"two\nlines"\t1\t\t\n'),
        ("a.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace("text,label", " Text,LABEL ").encode()),
        ("a.csv", ("Reviews, spring,\n,\n" + CSV.replace("NA,0\n", "NA,0.0\n,\n\n")).encode()),
        ("a.csv", ("sep=;\n" + SEMICOLONS).encode()),
    ],
)
def test_tables_as_spreadsheets_save_them_read_the_same(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_examples(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\nwarm, fine,1\n", "line 2: 3 cells under a header of 2"),
        ('text,label\n"warm,1\nfine,0\n', "line 2.*unclosed quote"),
        ("text,label\nwarm,\n", "no examples: 1 row without a label"),
        ("a,b,c\nwarm,1,1\nfine,0,1\n", "no 'text' field"),
        ("Document,Q3\nauthor,review\nAnn,warm\n", "rows 1 and 2 could both be the header"),
        ("warm film,1\nfine, slow,0\ncold film,0\n", "line 2: 3 cells where most rows have 2"),
        ("n/a,A warm fine film\n0,A dull film\n1,A good film\n", "line 1 .the header.: no 'text' field"),
        ("text,label\n,1\n ,0\n", "every text is empty"),
        ("review,comment,label\na,b,1\n", "choose with --text-column"),
        ("text,Text,label\na,b,1\n", "two columns"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_examples(tmp_path / "a.csv")


def test_stray_quotes_in_a_tsv_stay_text(tmp_path):
    (tmp_path / "a.tsv").write_text('sentence\tlabel\n"so he said\t1\nand left"\t0\n')
    assert [example.texts for example in read_examples(tmp_path / "a.tsv")] == [('"so he said',), ('and left"',)]


def test_columns_can_be_named(tmp_path):
    (tmp_path / "a.csv").write_text("Q,A,text,verdict\nwhy,because,no,yes\n")
    assert read_examples(tmp_path / "a.csv", Columns(("q", "a"), "verdict")) == [Example(0, ("why", "because"), "yes")]


def test_parquet_and_a_data_set_keep_their_own_class_names(tmp_path):
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["good", "bad"]))
    datasets.Dataset.from_dict({"text": TEXTS, "label": [1, 0, 1]}, features).to_parquet(tmp_path / "test.parquet")
    for examples in (read_examples(tmp_path / "test.parquet"), read_examples(tmp_path, split="test")):
        assert [example.texts[0] for example in examples] == TEXTS
        assert class_numbers(examples, ["bad", "good"]) == {0: 1, 1: 0}
    with pytest.raises(InputError, match="cannot load the data set"):
        read_examples(tmp_path, split="train")
