"""`benchmark` on live objects, entries with options, and the record of a run."""

import inspect
import json
from functools import partial
from pathlib import Path

import pandas
import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

import textattack_disp
import textattack_disp.attacks
import textattack_disp.attacks.constraints
from tests import toys
from textattack_disp import InputError, Run, benchmark, load_defense
from textattack_disp.attacks import DispSwap
from textattack_disp.cli.audit import bench as command
from textattack_disp.registry.options import split_options, with_options
from textattack_disp.run.cluster import share_out

ROWS = toys.reviews(8)
QUICK = {"attacks": "disp-swap", "defenses": "none", "threat": "transfer", "similarity": "none"}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(model=toys.keyword_scores, data=None, **options):
    return benchmark(model, [(r["text"], r["label"]) for r in ROWS] if data is None else data, **QUICK | options)


def test_it_takes_every_option_of_the_command():
    flags, arguments = (inspect.signature(function).parameters for function in (command, benchmark))
    assert set(arguments) == {*flags, "progress"}
    with pytest.raises(TypeError, match="no option 'limt'"):
        run(limt=3)


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"half": "third"}, {"seed": "x"}, {"fail_under": 101}, {"preset": "x"}]
)
def test_a_wrong_value_is_refused_by_its_flag(options):
    with pytest.raises(InputError, match=f"--{next(iter(options)).replace('_', '-')} cannot be"):
        run(**options)


def test_the_papers_preset_gives_way_to_other_options():
    settings = benchmark(
        toys.keyword_scores, ROWS[:2], preset="paper", defenses="none", similarity="none"
    ).figures.settings
    assert (len(settings.attacks), settings.defenses, settings.threat, settings.limit) == (
        5,
        ("none",),
        ("transfer",),
        None,
    )


def test_all_that_is_public_documents_its_arguments():
    public = [getattr(module, name) for module in (textattack_disp, textattack_disp.attacks) for name in module.__all__]
    methods = [
        member
        for kind in filter(inspect.isclass, public)
        for name, member in inspect.getmembers(kind, callable)
        if not name.startswith("_")
        and getattr(member, "__module__", None) == kind.__module__
        and not any(hasattr(base, name) for base in kind.__mro__ if base.__module__.startswith("textattack."))
    ]
    undocumented = []
    for found in (*public, *methods):
        is_own = not inspect.isclass(found) or "__init__" in vars(found)
        names = [name for name in inspect.signature(found).parameters if name != "self"] if is_own else []
        if not found.__doc__ or any(f"{name}:" not in found.__doc__ for name in names):
            undocumented.append(found.__qualname__)
    assert undocumented == []


def test_every_form_of_data_gives_the_same_trials():
    forms = [None, pandas.DataFrame(ROWS), Dataset.from_list(ROWS), toys.write_jsonl(Path("rows.jsonl"), ROWS)]
    first, *others = (toys.trials_in(run(data=data).path) for data in forms)
    assert others == [first] * 3
    assert [row["original"] for row in first] == [row["text"] for row in ROWS]


def test_the_run_has_its_summary_trials_and_a_table_whose_text_stays_text():
    found = run(defenses={"<b>mine</b>": lambda texts: texts}, out="run")
    assert found.summary == json.loads(Path("run/summary.json").read_text()) == Run("run").summary
    assert found.table.accuracy.item() == (found.trials.prediction == found.trials.label).mean()
    page = found._repr_html_()
    assert f"{found.table.accuracy.item():.0%} <small>(" in page
    assert "&lt;b&gt;mine" in page
    assert "<b>" not in page


def test_an_attack_is_a_name_a_class_a_function_or_already_built():
    attacks = {
        "name": "disp-swap(perturbations=2)",
        "function": partial(DispSwap.build, perturbations=2, seed=0),
        "built": DispSwap.build(toys.wrap(lambda texts: [[0, 1]] * len(texts)), perturbations=2, seed=0),
    }
    found = run(attacks=attacks).trials.groupby("attack").perturbed.apply(list)
    assert found["name"] == found["function"] == found["built"]
    assert run(attacks=DispSwap).summary["settings"]["attacks"] == ["DispSwap"]


def test_an_entrys_options_win_over_the_flags_and_are_recorded():
    found = run(attacks="disp-swap,disp-swap(perturbations=3, candidates=4)", perturbations=2)
    changed = found.trials.assign(words=found.trials.attack_edits.map(len)).groupby("attack").words.max()
    assert changed.to_dict() == {"disp-swap": 2, "disp-swap(perturbations=3, candidates=4)": 3}
    assert found.summary["settings"]["attack_options"]["disp-swap"]["perturbations"] == 2


def test_two_thresholds_of_one_defence(defenses):
    listed = ["disp(threshold=1)", load_defense("disp", threshold=0.1)]
    edits = run(defenses=listed, limit=3).trials.groupby("defense").edits.sum().map(len)
    assert edits["disp(threshold=1)"] == 0 < edits["disp(threshold=0.1)"]


@given(st.dictionaries(st.sampled_from(["a", "top_k"]), st.integers() | st.booleans() | st.lists(st.integers())))
def test_options_survive_being_written(options):
    assert split_options(with_options("my file.py:name", options)) == ("my file.py:name", options)


def test_two_entries_of_one_name_are_refused():
    with pytest.raises(InputError, match="two defences are named <lambda>"):
        run(defenses=[lambda texts: texts, lambda texts: texts[::-1]])


@pytest.mark.parametrize("change", ["LIMIT = 9", "def cut(text): return text[1:LIMIT]"])
def test_a_notebooks_function_that_has_changed_is_not_given_the_old_figures(change):
    cell = "LIMIT = 20\ndef cut(text): return text[:LIMIT]\ndef mine(texts): return [cut(text) for text in texts]"
    for _ in range(2):
        exec(cell, notebook := {"__name__": "__main__"})
        run(defenses=notebook["mine"], out="run")
    exec(change, notebook)
    with pytest.raises(InputError, match="differs in defense mine"):
        run(defenses=notebook["mine"], out="run")


def test_another_packages_attack_is_found_by_its_entry_point(tmp_path, monkeypatch):
    Path("theirs.py").write_text(
        "from textattack_disp.attacks import DispSwap\n"
        "def build(model, words=1, seed=None): return DispSwap.build(model, perturbations=words, seed=seed)"
    )
    (info := Path("theirs-1.0.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[textattack_disp.attacks]\nswaps = theirs:build\n")
    monkeypatch.syspath_prepend(tmp_path)
    found = run(attacks="swaps(words=2)", seed=3).trials
    assert found.perturbed.tolist() == run(perturbations=2, seed=3).trials.perturbed.tolist()


def test_a_config_file_fills_in_what_the_call_leaves_out(tiny_classifier):
    toys.write_jsonl(Path("rows.jsonl"), ROWS)
    Path("run.toml").write_text(f"model = '{tiny_classifier}'\ndata = 'rows.jsonl'\nseed = 5\nlimit = 2")
    settings = benchmark(config="run.toml", seed=0, **QUICK).summary["settings"]
    assert (settings["seed"], settings["limit"]) == (0, 2)


def stop_after(trials):
    def progress(stage, done, total, note):
        if done >= trials:
            raise KeyboardInterrupt

    return progress


def test_without_a_folder_an_unfinished_run_resumes_and_a_finished_one_is_not_shown_again():
    with pytest.raises(KeyboardInterrupt):
        run(progress=stop_after(3))
    [stopped], reports = Path("runs").iterdir(), []
    assert run(progress=lambda *report: reports.append(report)).path == stopped
    assert reports[0][1] == 3
    assert run().path != stopped


@pytest.mark.parametrize("added", [{"attacks": "disp-deletion"}, {"defenses": "sc"}, {"threat": "adaptive"}])
def test_a_run_with_a_cell_that_was_added_and_never_run_is_unfinished(cli, added):
    run(out="run")
    assert cli("report", "run", "--fail-under", 0)[0] == 0
    with pytest.raises(KeyboardInterrupt):
        run(out="run", progress=stop_after(0), **added)
    code, figures, _ = cli("report", "run", "--fail-under", 0)
    assert code == 3
    assert f"{next(iter(added.values()))}" in figures.partition("it lacks")[2]


def test_resuming_keeps_the_record(monkeypatch):
    before = run(out="run", epsilon=0.1).summary["settings"]
    monkeypatch.setattr("textattack_disp.run.run.version", lambda name: "99")
    after = run(out="run").summary["settings"]
    assert after.pop("later_versions")[0]["torch"] == "99"
    assert after | {"later_versions": []} == before


@pytest.mark.parametrize(
    ("nodes", "wanted", "count", "cores", "gpus"),
    [
        ([(1, 0), (1, 0)], None, 2, 1, 0),
        ([(3, 0), (3, 0)], 3, 3, 1, 0),
        ([(0, 0), (8, 0)], None, 4, 2, 0),
        ([(16, 0), (8, 2)], None, 2, 2, 1),
        ([(8, 1)], 3, 3, 2, 0.3333),
    ],
)
def test_ray_workers_fit_on_the_nodes(nodes, wanted, count, cores, gpus):
    resources = [{"CPU": cpu, "GPU": gpu} for cpu, gpu in nodes]
    assert share_out(resources, 100, wanted) == (count, {"num_cpus": cores, "num_gpus": gpus})
    with pytest.raises(InputError, match="99 workers were asked for"):
        share_out(resources, 100, 99)
