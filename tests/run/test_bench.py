import json

import pytest
from filelock import FileLock

from tests import toys
from textattack_disp import DefendedModelWrapper, InputError, TransformerWrapper, load_defense


def test_trials_are_true_and_the_summary_follows_from_them(bench, tiny_classifier, tmp_path):
    summary = bench(tmp_path, threat=["transfer", "adaptive"])
    assert summary == json.loads((tmp_path / "summary.json").read_text())
    assert (summary["format_version"], len(summary["cells"])) == (4, 8)
    source, victim = toys.reviews(300), TransformerWrapper.from_pretrained(tiny_classifier)
    for cell in summary["cells"]:
        rows = [
            row
            for row in toys.trials_in(tmp_path)
            if all(row[key] == cell[key] for key in ("attack", "defense", "threat"))
        ]
        model = DefendedModelWrapper(victim, load_defense(cell["defense"]))
        assert cell["n"] == len(rows) == 6
        assert [{"text": row["original"], "label": row["label"]} for row in rows] == [
            source[r["example"]] for r in rows
        ]
        for text, prediction, accuracy in (
            ("original", "clean_prediction", "clean_accuracy"),
            ("perturbed", "prediction", "accuracy"),
        ):
            assert model([row[text] for row in rows]).argmax(dim=1).tolist() == [row[prediction] for row in rows]
            assert cell[accuracy] == sum(row[prediction] == row["label"] for row in rows) / 6


def test_transfer_is_shared_and_adaptive_is_not(bench, tmp_path):
    bench(tmp_path, threat=["transfer", "adaptive"])

    def texts(defense, threat):
        return [
            row["perturbed"] for row in toys.trials_in(tmp_path) if (row["defense"], row["threat"]) == (defense, threat)
        ]

    assert texts("none", "transfer") == texts("sc", "transfer") != texts("sc", "adaptive")


def test_a_run_cut_in_mid_line_resumes_to_the_same_trials(bench, tmp_path):
    bench(tmp_path)
    whole = (tmp_path / "trials.jsonl").read_bytes()
    (tmp_path / "trials.jsonl").write_bytes(whole[: len(whole) * 3 // 5])
    bench(tmp_path)
    assert (tmp_path / "trials.jsonl").read_bytes() == whole


def test_adding_a_defence_repeats_no_attack(bench, tmp_path, monkeypatch):
    bench(tmp_path, defenses=["none"])
    monkeypatch.delattr("textattack_disp.run.attacks._run_attack")
    summary = bench(tmp_path, defenses=["sc"])
    assert summary["settings"]["defenses"] == ["none", "sc"]
    assert len(toys.trials_in(tmp_path)) == 24


def test_changed_settings_and_a_second_writer_are_refused(bench, tmp_path):
    bench(tmp_path / "run")
    before = toys.trials_in(tmp_path / "run")
    other_data = toys.write_jsonl(tmp_path / "other.jsonl", toys.reviews(10))
    for change in ({"seed": 1}, {"limit": 5}, {"data": other_data}):
        with pytest.raises(InputError, match=f"differs in {next(iter(change))}"):
            bench(tmp_path / "run", **change)
    with FileLock(tmp_path / "run" / ".lock"), pytest.raises(InputError, match="another process"):
        bench(tmp_path / "run")
    assert toys.trials_in(tmp_path / "run") == before


def test_an_attack_that_raises_is_never_counted_as_robust(bench, tmp_path):
    (tmp_path / "broken.py").write_text(
        "from textattack_disp.attacks import DispSwap\n"
        "def build(model):\n"
        "    attack = DispSwap.build(model)\n"
        "    attack.search_method.perform_search = lambda _: 1 / 0\n"
        "    return attack\n"
    )
    [cell, _] = bench(tmp_path / "run", attacks=[f"{tmp_path}/broken.py:build"])["cells"]
    assert (cell["errors"], cell["accuracy"]) == (6, 0)
    assert toys.trials_in(tmp_path / "run")[0]["error"].startswith("ZeroDivisionError")


def test_no_text_ends_a_run(bench, awkward_texts, tmp_path):
    texts = [text[:600] for text in awkward_texts]
    data = toys.write_jsonl(tmp_path / "data.jsonl", [{"text": text, "label": "good"} for text in texts])
    summary = bench(tmp_path / "run", data=data, limit=None)
    assert [
        row["original"]
        for row in toys.trials_in(tmp_path / "run")
        if row["attack"] == "disp-swap" and row["defense"] == "sc"
    ] == texts
    assert [cell["errors"] for cell in summary["cells"] if cell["attack"] == "disp-swap"] == [0, 0]


def test_pairs_are_attacked_and_restored(bench, tmp_path):
    data = toys.write_jsonl(tmp_path / "data.jsonl", [{"premise": "it was", "hypothesis": "so lovely", "label": 1}])
    bench(tmp_path / "run", data=data, attacks=["disp-insertion"], defenses=["sc"])
    [row] = toys.trials_in(tmp_path / "run")
    assert row["original"] == row["restored"] == ["it was", "so lovely"] != row["perturbed"]
    assert [edit["field"] for edit in row["edits"]] == [1]
