import gc
import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests import toys

# At the default, a quarter of the time for importing the model libraries goes on collecting garbage.
gc.set_threshold(100_000)

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None)
settings.load_profile("quick")

_SLOW = ("run/test_resuming", "run/test_cluster", "test_hook", "test_packaging", "papers/", "benchmarks/", "harden/")
_QUICK = ("data/", "text/", "results/")


def pytest_collection_modifyitems(items):
    """Files that start processes or train go first and quick ones last, so that two workers end together."""

    def place(item):
        name = item.path.relative_to(Path(__file__).parent).as_posix()
        return name.startswith(_QUICK) - name.startswith(_SLOW)

    items.sort(key=place)


def _path_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data_folder():
    return _path_from("TEXTATTACK_DISP_DATA")


@pytest.fixture(scope="session")
def awkward_texts():
    lines = _path_from("TEXTATTACK_DISP_TEXTS").read_text(encoding="utf-8").split("\n")
    return [json.loads(line)["text"] for line in lines if line]


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return toys.save_bert(tmp_path_factory.mktemp("encoder"), "BertForMaskedLM")


@pytest.fixture(scope="session")
def tiny_classifier(tmp_path_factory):
    return toys.save_bert(tmp_path_factory.mktemp("classifier"), "BertForSequenceClassification")


@pytest.fixture(scope="session")
def trained_classifier(tmp_path_factory, tiny_encoder):
    """A tiny BERT that has learnt the toy reviews."""
    from textattack_disp.data.examples import Example
    from textattack_disp.models.hub import Source
    from textattack_disp.papers.fine_tuning import Tuning, fine_tune

    folder = tmp_path_factory.mktemp("trained")
    examples = [Example(i, (row["text"],), row["label"]) for i, row in enumerate(toys.reviews(300))]
    fine_tune(examples, folder, Source(str(tiny_encoder)), Tuning("plain", 4, 32, 3e-3), seed=0)
    return folder


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    return toys.write_jsonl(tmp_path_factory.mktemp("corpus") / "reviews.jsonl", toys.reviews(300))


@pytest.fixture(scope="session")
def vectors_file(tmp_path_factory):
    return toys.write_vectors(tmp_path_factory.mktemp("vectors") / "words.vec")


@pytest.fixture(scope="session")
def victim():
    from textattack_disp import TransformerWrapper

    return TransformerWrapper.from_pretrained(toys.HUB_VICTIM)


@pytest.fixture(scope="session")
def defenses():
    from textattack_disp.defenses.loading import load_defense
    from textattack_disp.registry.defenses import RESTORING

    return {name: load_defense(name) for name in RESTORING}


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, and returns its exit code, output and errors."""
    from textattack_disp.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["textattack-disp", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
