import json
import shutil

import pytest

from textattack_disp import InputError, load_defense
from textattack_disp.papers.artifact import SHIPPED


def rewrite(folder, **changes):
    manifest = json.loads((folder / "defense.json").read_text()) | changes
    (folder / "defense.json").write_text(json.dumps({k: v for k, v in manifest.items() if v is not None}))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "disp", tmp_path / "disp")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"half"), "weights.safetensors is damaged"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "weights.safetensors is damaged"),
        (lambda folder: (folder / "defense.json").write_text("{"), "defense.json is damaged"),
        (lambda folder: rewrite(folder, format_version=99), "format version 99"),
        (lambda folder: rewrite(folder, encoder=None), "defense.json is damaged.*encoder"),
        (lambda folder: rewrite(folder, threshold=2), "defense.json is damaged.*threshold"),
        (lambda folder: rewrite(folder, files={}), "checksum in defense.json"),
        (lambda folder: rewrite(folder, kind="other"), "defense.json is damaged.*kind"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(InputError, match=cause):
        load_defense(folder)


def test_a_librarys_failure_is_not_blamed_on_the_folder(folder, monkeypatch):
    monkeypatch.setattr("textattack_disp.papers.disp.defense.load_pretrained", lambda *_, **__: object().pruned_heads)
    with pytest.raises(InputError, match=r"cannot load .* transformers \d.*pruned_heads") as refusal:
        load_defense(folder)
    assert "damaged" not in str(refusal.value)
