import csv
import gzip
import io
import json
import multiprocessing
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from textattack_disp import InputError, files, load_defense
from textattack_disp.defenses.foreign import as_defense
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.models.vectors.index import NearestWords
from textattack_disp.papers import artifact, trained
from textattack_disp.papers.artifact import SHIPPED, Artifact


def test_other_formats_and_encodings_are_kept(cli, tmp_path):
    frame = pd.DataFrame({"n": [1, 2], "premise": ["a l1e", None], "hypothesis": ["café", "so st*pid"]})
    meant = frame.assign(premise=["a lie", None], hypothesis=["café", "so stupid"])
    for name, write, read, options in (
        ("a.parquet", pd.DataFrame.to_parquet, pd.read_parquet, {}),
        ("a.json", lambda f, path: f.to_json(path, orient="records"), pd.read_json, {}),
        ("a.csv.gz", lambda f, path, **o: f.to_csv(path, index=False, **o), pd.read_csv, {"encoding": "utf-16"}),
    ):
        write(frame, tmp_path / name, **options)
        flags = [f"--{key}={value}" for key, value in options.items()]
        assert cli("restore", "--input", tmp_path / name, "--out", tmp_path / f"new-{name}", *flags)[0] == 0
        assert read(tmp_path / f"new-{name}", **options).fillna("").equals(meant.fillna(""))


def test_several_workers_keep_the_order(cli, tmp_path):
    with gzip.open(path := tmp_path / "a.csv.gz", "wt", newline="") as file:
        csv.writer(file).writerows([("text", "n"), *((f"you 1d10t number {n}", n) for n in range(3000))])
    code, _, errors = cli("restore", "--input", path, "--out", tmp_path / "b.csv", "--workers", 2)
    assert (code, "3,000 of 3,000 texts changed" in errors) == (0, True)
    assert (tmp_path / "b.csv").read_text().splitlines()[1:] == [f"you idiot number {n},{n}" for n in range(3000)]


@pytest.mark.parametrize(
    ("name", "content", "out", "cause"),
    [
        ("a.csv", b"text,n\n" + b"a l1e,1\n" * 300 + b'"open,2\n', "b.csv", "line 302"),
        ("a.csv", b"text,n\n" + b"a l1e,1\n" * 300 + b"a, l1e,2\n", "b.csv", "3 cells"),
        ("a.csv", b"text,n\ncaf\xe9,1\n", "b.csv", "--encoding"),
        ("a.jsonl", b'{"text": "a"}\n{', "b.jsonl", "line 2: not JSON"),
        ("a.csv", b"text,n\na,1\n", "b.jsonl", "must end in .csv"),
    ],
    ids=["quote", "cells", "encoding", "json", "suffix"],
)
def test_a_bad_file_leaves_the_output_as_it_was(cli, tmp_path, name, content, out, cause):
    (tmp_path / name).write_bytes(content)
    (tmp_path / out).write_text("earlier")
    code, _, errors = cli("restore", "--input", tmp_path / name, "--out", tmp_path / out)
    assert (code, cause in errors) == (1, True)
    assert (tmp_path / out).read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_the_rows_before_a_bad_one_are_all_printed(cli, tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "a l1e"}\n' * 100 + '{"text": 5}\n')
    code, out, errors = cli("restore", "--input", path, "--json")
    assert (code, len(out.splitlines()), "line 101" in errors) == (1, 100, True)


def test_standard_input_is_read(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("una pel1cula\r\nniño\n".encode("latin-1"))))
    _, out, _ = cli("restore", "--json", "--language", "es", "--encoding", "latin-1")
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["una película", "niño"]


def test_a_defence_is_a_step_of_a_pipeline():
    texts, labels = ["wonderful", "terrible", "w0nd3rful", "t3rr1ble"], [1, 0, 1, 0]
    pipeline = make_pipeline(load_defense(), CountVectorizer(), MultinomialNB())
    assert cross_val_score(pipeline, texts, labels, cv=2).tolist() == [1, 1]
    copy = pickle.loads(pickle.dumps(clone(pipeline).fit(texts, labels)))
    assert copy.predict(pd.Series(["t.e.r.r.i.b.l.e"])).tolist() == [0]
    columns = make_column_transformer((pipeline[:2], "text")).fit(pd.DataFrame({"text": texts}))
    assert len(columns.get_feature_names_out()) == 2
    with pytest.raises(InputError, match="one column"):
        pipeline.fit(pd.DataFrame({"text": texts}), labels)
    with pytest.raises(InputError, match="rejects texts"):
        as_defense(lambda texts: [None] * len(texts), "strict", {}).transform(texts)


def restore_in_worker(defense):
    return defense.restore(["a wonderflu day"])[0].text, artifact._kept.cache_info().misses


def test_a_forked_worker_loads_a_pickled_defence_once(defenses, tmp_path, monkeypatch):
    # As TextAttack does on import. The folder is a copy, so that the worker has to load it.
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "true")
    defenses["channel"].examiner._network.encoder._tokenizer.encode_batch(["start the thread pool"] * 64)
    sent = pickle.loads(pickle.dumps(defenses["channel"]))
    vars(sent)["folder"] = shutil.copytree(SHIPPED / "channel", tmp_path / "channel")
    artifact._kept.cache_clear()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        answers = pool.map_async(restore_in_worker, [sent] * 3, chunksize=1).get(timeout=180)
    assert answers == [("a wonderful day", 1)] * 3


def test_changed_line_ends_are_no_damage(tmp_path):
    folder = shutil.copytree(SHIPPED / "channel", tmp_path / "channel")
    for path in folder.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Artifact.open(folder).fingerprint == Artifact.open(SHIPPED / "channel").fingerprint


def test_after_fetch_nothing_is_written(defenses, cli, monkeypatch):
    assert cli("fetch", "disp")[:1] == (0,)

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(files.FileLock, "acquire", refuse)
    vectors = default_vectors.__wrapped__()
    assert NearestWords(vectors)(vectors.matrix[:1]) == vectors.words[:1]
    with pytest.raises(InputError, match="textattack-disp fetch"):
        files.cached(Path("missing"), lambda _: None, lambda _: 1)


def test_the_command_warns_of_channel_once(defenses, caplog):
    trained._warn_of_exchanges.cache_clear()
    with caplog.at_level("INFO", "textattack_disp"):
        load_defense("channel"), load_defense("channel", threshold=0.9), load_defense()
    assert caplog.text.count("safe only on the kind of text") == 1


def test_sc_keeps_negations_and_american_spellings():
    texts = ["I didnt like it and I dont. It wasnt fresh, it isnt good.", "My favorite colors faded."]
    assert [result.edits for result in load_defense("sc").restore(texts)] == [[], []]
