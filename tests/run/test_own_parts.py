"""The user's own models, defences and attacks."""

import runpy

import pytest
import textattack

from tests import toys
from textattack_disp import InputError, TransformerWrapper


def results(bench, folder, *fields, **changes):
    bench(folder, **changes)
    return [[row[field] for field in fields] for row in toys.trials_in(folder)]


def test_every_form_of_score_gives_the_same_trials(bench, mine, tmp_path):
    forms = {"logits": None, "probabilities": None, "sigmoid": None, "one_logit": "logits"}
    first, *others = (
        results(bench, tmp_path / name, "clean_prediction", "prediction", model=mine(name), scores=scores)
        for name, scores in forms.items()
    )
    assert others == [first] * 3
    assert any(clean != attacked for clean, attacked in first)


@pytest.mark.parametrize(
    ("name", "cause"), [("one_logit", "--scores logits"), ("math", "cannot score"), ("x", "nothing")]
)
def test_a_model_that_cannot_be_read_is_refused(bench, mine, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        bench(tmp_path / "run", model=mine(name))
    assert not (tmp_path / "run").exists()


def test_a_text_that_the_model_raises_on_costs_only_its_own_trial(bench, mine, tmp_path):
    options = {"model": mine("picky"), "attacks": ["disp-swap"], "defenses": ["none"], "limit": 20, "retries": 0}
    rows = results(bench, tmp_path / "run", "original", "error", "prediction", **options)
    assert {("silly" in text, error, prediction is None) for text, error, prediction in rows} == {
        (True, "RuntimeError: too silly", True),
        (False, None, False),
    }


def test_another_packages_defence_is_found_by_its_entry_point(bench, tmp_path, monkeypatch):
    (tmp_path / "loud.py").write_text("def shout(texts): return [text.upper() for text in texts]")
    (info := tmp_path / "loud-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: loud\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[textattack_disp.defenses]\nshout = loud:shout\n")
    monkeypatch.syspath_prepend(tmp_path)
    rows = results(bench, tmp_path / "run", "perturbed", "restored", defenses=["shout"])
    assert [restored for _, restored in rows] == [perturbed.upper() for perturbed, _ in rows]


def test_a_changed_file_is_refused_in_the_same_folder(bench, mine, tmp_path):
    bench(tmp_path / "run", defenses=[mine("unchanged")])
    (tmp_path / "mine.py").write_text("unchanged = lambda texts: texts[::-1]")
    with pytest.raises(InputError, match="differs in defense"):
        bench(tmp_path / "run", defenses=[mine("unchanged")])


def test_a_retrained_victim_is_a_row_beside_the_defences(bench, trained_classifier, tmp_path):
    options = {"defenses": ["none", str(trained_classifier)], "threat": ["transfer", "adaptive"]}
    rows = results(bench, tmp_path, "defense", "threat", "perturbed", "prediction", **options)
    retrained = TransformerWrapper.from_pretrained(trained_classifier)
    own = [row for row in rows if row[0] != "none"]
    assert retrained([row[2] for row in own]).argmax(dim=1).tolist() == [row[3] for row in own]
    shared = [row[2] for row in rows if row[:2] == ["none", "transfer"]]
    assert [row[2] for row in own if row[1] == "transfer"] == shared != [row[2] for row in own if row[1] == "adaptive"]


def test_our_loop_gives_what_textattacks_attacker_does(bench, trained_classifier, tmp_path):
    rows = toys.reviews(5)
    data = toys.write_jsonl(tmp_path / "data.jsonl", rows)
    options = {"model": str(trained_classifier), "data": data, "defenses": ["none"]}
    (tmp_path / "fixed.py").write_text(
        "from textattack import Attack\n"
        "from textattack.constraints.pre_transformation import RepeatModification\n"
        "from textattack.goal_functions import UntargetedClassification\n"
        "from textattack.search_methods import GreedyWordSwapWIR\n"
        "from textattack.transformations import WordSwapRandomCharacterDeletion as Deletion\n"
        "def build(model):\n"
        "    parts = [RepeatModification()], Deletion(random_one=False), GreedyWordSwapWIR()\n"
        "    return Attack(UntargetedClassification(model), *parts)\n"
    )
    options["attacks"] = [f"{tmp_path / 'fixed.py'}:build"]
    ours = results(bench, tmp_path / "run", "perturbed", "prediction", "queries", **options)

    victim = TransformerWrapper.from_pretrained(trained_classifier)
    stock = textattack.models.wrappers.HuggingFaceModelWrapper(victim.model, victim.tokenizer)
    attack = runpy.run_path(str(tmp_path / "fixed.py"))["build"](stock)
    dataset = textattack.datasets.Dataset([(row["text"], row["label"]) for row in rows])
    theirs = textattack.Attacker(attack, dataset, textattack.AttackArgs(5, disable_stdout=True)).attack_dataset()
    assert ours == [[r.perturbed_text(), r.perturbed_result.output, r.num_queries] for r in theirs]
    assert any(text != row["text"] for (text, *_), row in zip(ours, rows, strict=True))


def test_a_stock_recipe_says_which_download_it_lacks_before_any_work(bench, tmp_path, monkeypatch):
    def unreachable(_):
        raise ConnectionError("no route")

    monkeypatch.setattr(textattack.attack_recipes.TextFoolerJin2019, "build", unreachable)
    with pytest.raises(InputError, match=r"counter-fitted vectors.*textfooler-style"):
        bench(tmp_path / "run", attacks=["disp-swap", "textfooler"])
    assert not (tmp_path / "run").exists()
