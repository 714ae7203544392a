"""What `benchmark` adds to an attack: its record, the half of a pair, replay, and speed on long texts."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from textattack.shared import AttackedText

from tests import toys
from textattack_disp import InputError, benchmark
from textattack_disp.attacks import Standard
from textattack_disp.attacks.long_texts import QuickText
from textattack_disp.results.trials import read_trials
from textattack_disp.run.attacks import aim, run_attacks
from textattack_disp.run.recipes import load_recipe
from textattack_disp.run.tasks import Case
from textattack_disp.text.diff import count_changes
from textattack_disp.victims.base import Prediction
from textattack_disp.victims.reduced import ReducedPrecision

PAIR = ("the film was really lovely", "the cast was quite clever")


def shout(texts):
    return [text.upper() for text in texts]


@pytest.fixture
def bench(tmp_path):
    def run(data, attacks, model=toys.keyword_scores, out="run", **options):
        options = {"defenses": "none", "similarity": "none", "scores": "logits"} | options
        benchmark(model, data, attacks=attacks, out=tmp_path / out, **options)
        return list(read_trials(tmp_path / out / "trials.jsonl"))

    return run


def test_a_trial_records_the_winner_and_the_run_records_the_version(bench, monkeypatch, tmp_path):
    data = [("the film was lovely", 1)]
    bench(data, "standard,disp-swap")
    trials = bench(data, "standard,disp-swap", defenses=["none", shout], threat="transfer")
    found = {(t.attack, t.defense): (t.member, bool(t.trick), t.words_changed, t.words_added) for t in trials}
    assert found["standard", "none"] == found["standard", "shout"] == ("disguise", True, 1, 0)
    assert found["disp-swap", "none"] == (None, False, 1, 0)
    monkeypatch.setattr(Standard, "version", Standard.version + 1)
    bench(data, "standard")
    assert {trial.attack for trial in read_trials(tmp_path / "run" / "outdated.jsonl")} == {"standard"}


def test_a_flip_that_only_reduced_precision_sees_does_not_end_the_search(bench, trained_classifier, monkeypatch):
    monkeypatch.setattr(ReducedPrecision, "predict", lambda _, texts: [Prediction(0, np.log([0.9, 0.1]))] * len(texts))
    data = [("the film was really good and the cast was great .", 1)]
    rough, exact = (
        bench(data, "disguise", trained_classifier, p, precision=p, scores=None)[0] for p in ("bf16", "fp32")
    )
    assert rough.perturbed == exact.perturbed != rough.original


@pytest.mark.parametrize(("half", "field"), [(None, 1), ("first", 0)])
def test_one_option_picks_the_half_for_every_attack(bench, tmp_path, trained_classifier, half, field):
    data = toys.write_jsonl(tmp_path / "pairs.jsonl", [{"premise": PAIR[0], "hypothesis": PAIR[1], "label": 1}])
    attacks = "deepwordbug,textfooler-style,disp-swap,disguise,charmer,padding,synonym,latent-fgsm"

    def any_change(texts):
        return [[sum(a != b for a, b in zip(text, PAIR, strict=False)), 0.5] for text in texts]

    trials = bench(data, attacks, any_change, half=half, surrogate=str(trained_classifier), query_budget=60)
    for trial in trials:
        assert trial.perturbed[1 - field] == PAIR[1 - field], trial.attack
        assert trial.perturbed[field] != PAIR[field] or trial.attack == "latent-fgsm", trial.attack


@pytest.mark.parametrize("name", ["disguise", "disp-swap", "deepwordbug"])
def test_a_models_chance_errors_are_no_wins(bench, name):
    rng, data = Random(3), [(row["text"], 1) for row in toys.reviews(20)]
    trials = bench(data, name, lambda texts: [int(rng.random() > 0.02) for _ in texts], scores=None, query_budget=100)
    assert sum(trial.prediction != 1 for trial in trials) <= 2


def test_the_users_harmless_texts_reach_the_attack_and_are_not_stored():
    recipe = load_recipe("evader", "evader(tricks=padding, tries=2)", {"harmless": ["see you at noon"]}, None)
    asked = []
    built = aim(
        recipe, toys.wrap(lambda texts: asked.extend(texts) or [[0.0, 2.0]] * len(texts)).as_victim(), None, None
    )
    [outcome] = run_attacks(built, [Case(0, ("win a prize",), 1)], 0)
    assert "see you at noon" in asked[-1] and "noon" not in repr((recipe.options, recipe.fingerprint))
    assert (outcome.ending, outcome.record["tries"]) == ("failed", 2)


@pytest.mark.parametrize("name", ["deepwordbug", "pruthi"])
def test_a_stock_recipe_takes_a_target_words_to_keep_and_a_tiny_budget(name):
    def run(budget=None, **options):
        model = toys.wrap(lambda texts: [[3.0 * ("good" not in t), 2.0 * ("story" not in t), 1.5] for t in texts])
        built = aim(load_recipe(name, name, {}, None), model.as_victim(), budget, None, **options)
        return run_attacks(built, [Case(0, ("it is a good story",), 2)], 0)[0]

    for outcome in (run(target_class=1), run(keep=["GOOD"])):
        assert outcome.ending == "succeeded" and "good" in outcome.perturbed[0]
    assert [run(keep=["good story"]).ending, run(1).ending] == ["failed", "budget"]
    assert run(2, keep=["good", "story"]).ending == "budget"


def test_replay_tries_each_text_of_the_file_and_names_its_trick(bench, tmp_path):
    file = tmp_path / "evasions.csv"
    rows = ["Plain,Evasion,attack,label", "so good,so good!,mark,1", "so good,so g00d,leet,1", "great,a great,word,1"]
    file.write_text("\n".join([*rows, "so good,so  good,space,1"]).replace("so good!", "so good !"))
    attack = f"replay(file={file}, original=Plain, attacked=Evasion)"
    trials = bench(file, attack, text_column="Plain")
    assert [(t.perturbed[0], t.outcome, t.trick) for t in trials][1:3] == [
        ("so g00d", "fooled", "leet"),
        ("a great", "held", None),
    ]
    with pytest.raises(InputError, match=r"no attacked text for the example 'lovely'"):
        bench([("lovely", 1)], attack, out="other")
    with pytest.raises(InputError, match="replay needs a file"):
        bench(file, "replay", text_column="Plain", out="none")
    file.write_text("\n".join([*rows, "so good,so go od,split,1"]))
    with pytest.raises(InputError):
        bench(file, attack, text_column="Plain")


@pytest.mark.parametrize("name", ["textbugger", "pwws"])
def test_a_stock_recipe_runs_or_says_in_one_line_what_to_do(bench, name):
    try:
        assert bench([("the film was lovely", 1)], name)[0].error is None
    except InputError as error:
        assert "With only the hub, use" in str(error)
        assert "\n" not in str(error) and "***" not in str(error)


@pytest.mark.parametrize("name", ["deepwordbug", "pruthi"])
def test_a_stock_recipe_makes_no_more_copies_of_a_longer_text(bench, monkeypatch, name):
    copies, replace = [], QuickText.replace_words_at_indices
    monkeypatch.setattr(QuickText, "replace_words_at_indices", lambda *given: copies.append(1) or replace(*given))
    counts = []
    for words in (60, 600):
        copies.clear()
        bench([("good " + "story " * words, 1)], name, out=str(words), query_budget=5)
        counts.append(len(copies))
    assert 0 < counts[0] == counts[1]


WORDS = st.sampled_from(["a", "cat", "it's", "well-made", "(x)", "é", "İt", "b,c", "--", "<br />", "猫", "a\n", "_a_"])


@given(st.lists(WORDS, max_size=6), st.lists(st.tuples(st.integers(0, 9), WORDS | st.sampled_from(["", "[UNK]"]))))
def test_a_quick_text_is_edited_as_textattack_edits_it(start, edits):
    text = " ".join(start + ["word"] * 45)
    quick, stock = QuickText(text), AttackedText(text)
    for index, word in edits[:3]:
        quick, stock = quick.replace_word_at_index(index, word), stock.replace_word_at_index(index, word)
        assert (quick.text, quick.words) == (stock.text, stock.words)
        for key in ("modified_indices", "newly_modified_indices", "original_index_map"):
            assert sorted(quick.attack_attrs[key]) == sorted(stock.attack_attrs[key])


@pytest.mark.parametrize(
    ("after", "counts"),
    [("a good film", (0, 0)), ("a g o o d film", (1, 0)), ("a film", (1, 0)), ("oh my a good film", (0, 2))],
)
def test_changed_and_added_words_are_counted_apart(after, counts):
    assert count_changes("a good film", after) == counts
