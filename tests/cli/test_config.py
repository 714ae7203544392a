import json
import shutil

import pytest


def test_a_file_holds_the_run_its_paths_start_beside_it_and_flags_win(cli, tiny_classifier, corpus_file, tmp_path):
    shutil.copy(corpus_file, tmp_path / "reviews.jsonl")
    (tmp_path / "run.toml").write_text(f"""
model = '{tiny_classifier}'
data = "reviews.jsonl"
attacks = ["disp-swap"]
defenses = "none, sc"
similarity = "none"
limit = 3
seed = 5
out = "run"
label-map = {{ 0 = "good", 1 = "bad" }}
""")
    assert cli("bench", "--config", tmp_path / "run.toml", "--limit", 2)[0] == 0
    settings = json.loads((tmp_path / "run" / "summary.json").read_text())["settings"]
    assert [settings[key] for key in ("limit", "seed", "defenses")] == [2, 5, ["none", "sc"]]
    assert settings["label_map"] == {"0": "good", "1": "bad"}


@pytest.mark.parametrize(("content", "cause"), [("limt = 3", "unknown key 'limt'"), ("limit = ", "not TOML")])
def test_a_mistake_in_it_is_named(cli, tmp_path, content, cause):
    (tmp_path / "run.toml").write_text(content)
    code, _, errors = cli("bench", "--config", tmp_path / "run.toml")
    assert code == 1
    assert cause in errors
