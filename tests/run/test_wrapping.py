"""Defences that reject or vote, and evasion in one direction."""

import random
from functools import partial

import numpy as np
import pytest
from textattack.attack_recipes import DeepWordBugGao2018

from tests import toys
from textattack_disp import DefendedModelWrapper, Defense, GateError, InputError, benchmark
from textattack_disp.defenses.foreign import FunctionDefense

KNOWN = {*toys.WORDS, ".", "[UNK]"}
# The model's answer hangs on one word of each.
GOOD = [(f"the {noun} was {word} .", 1) for noun in toys.NOUNS for word in toys.PRAISE]
BAD = [(f"the {noun} was {word} .", 0) for noun in toys.NOUNS for word in toys.BLAME]


@pytest.fixture
def run(tmp_path):
    options = {"attacks": "disp-swap", "threat": "transfer,adaptive", "similarity": "none", "scores": "logits"}
    return partial(benchmark, model=toys.keyword_scores, data=GOOD, out=tmp_path / "run", **options)


def strict(texts):
    return [text if KNOWN.issuperset(text.split()) else None for text in texts]


def lenient(texts):
    """It lets a damaged word through if its first letter is no longer first."""
    starts = {word[0] for word in toys.PRAISE}
    return [text if all(word in KNOWN or word[0] not in starts for word in text.split()) else None for text in texts]


def accuracy(found, defense, threat):
    return found.table.loc[(threat, slice(None), defense), "accuracy"].item()


def test_a_rejected_attack_is_stopped(run):
    found = run(defenses=["none", strict])
    assert [accuracy(found, name, t) for name in ("none", "strict") for t in ("transfer", "adaptive")] == [0, 0, 1, 1]
    assert set(found.trials.query("defense == 'strict' and threat == 'transfer'").outcome) == {"stopped"}


@pytest.mark.parametrize("attack", ["disp-swap", "deepwordbug"])
def test_an_adaptive_search_finds_the_way_past_a_detector(run, attack):
    found = run(defenses=[lenient], attacks=attack)
    assert accuracy(found, "lenient", "transfer") > accuracy(found, "lenient", "adaptive") + 0.25
    wins = found.trials.query("threat == 'adaptive' and ending == 'succeeded'")
    assert None not in lenient(wins.perturbed)
    assert set(wins.prediction) == {0}


def test_a_rejected_clean_text_is_wrong_and_rejecting_all_earns_nothing(run, tmp_path):
    def no_films(texts):
        return [None if "film" in text else text for text in texts]

    found = run(data=GOOD + BAD, defenses=no_films)
    cell = found.summary["cells"][0]
    assert (cell["clean_accuracy"], cell["clean_rejected"], cell["false_positive_rate"]) == (5 / 6, 1 / 6, 1 / 6)
    assert "rejected" in found.to_markdown()
    with pytest.raises(GateError, match=r"keeps 0\.0%") as failure:
        run(defenses=lambda texts: [None] * len(texts), out=tmp_path / "all", fail_under=0.1)
    assert set(failure.value.run.table.accuracy) == {0}


def test_textattack_alone_is_told_that_it_cannot_show_a_rejection():
    model = DefendedModelWrapper(toys.keyword_scores, FunctionDefense(strict, "strict"), scores="logits")
    with pytest.raises(InputError, match="benchmark"):
        DeepWordBugGao2018.build(model).attack(*GOOD[0])


class Unsure(Defense):
    def __init__(self, least=0.5):
        self.least = least

    def defend(self, victim, texts):
        return [answer if answer.probabilities.max() >= self.least else None for answer in victim(texts)]


class Voting(Defense):
    """Says nothing of being random."""

    def defend(self, victim, texts):
        copies = ([" ".join(random.sample(text.split(), 3)) for _ in range(3)] for text in texts)
        return [np.mean(victim(some), axis=0) for some in copies]


def test_a_defence_can_use_the_victims_answers_and_two_thresholds_stand_in_one_run(run):
    data = [("the film was good and great", 1), ("the film was good", 1)]
    found = run(data=data, defenses={"low": Unsure(), "high": Unsure(0.7)}, threat="transfer")
    assert found.table.clean_accuracy.tolist() == [1, 0.5]
    with pytest.raises(InputError, match="differs in defense high"):
        run(data=data, defenses={"high": Unsure(0.9)}, threat="transfer")


def test_a_voting_defence_is_judged_over_several_draws_and_repeats_with_the_seed(run, tmp_path):
    found = run(defenses=Voting(), draws=20, limit=8)
    cell, trials = found.summary["cells"][0], found.trials.query("threat == 'transfer'")
    assert cell["clean_accuracy"] == pytest.approx(np.mean(trials.clean_draws.tolist()))
    assert 0.1 < cell["clean_accuracy"] < 0.9
    assert all(len(set(draws)) == 2 for draws in trials.clean_draws)
    assert "unstable-outputs" in [warning["check"] for warning in found.summary["warnings"]]
    run(defenses=Voting(), draws=20, limit=8, out=tmp_path / "again")
    assert toys.trials_in(tmp_path / "again") == toys.trials_in(found.path)


def asking_again(model):
    """An attack that sends one text many times, and fails unless it gets different answers."""
    attack = DeepWordBugGao2018.build(model)

    def search(initial):
        text, ask = initial.attacked_text, attack.search_method.get_goal_results
        assert len({result.score for result in ask([text] * 30)[0]}) > 1
        assert len({ask([text])[0][0].score for _ in range(30)}) > 1
        return initial

    attack.search_method.perform_search = search
    return attack


@pytest.mark.parametrize(
    "random_part",
    [
        {"defenses": lambda texts: [random.choice([text, "the"]) for text in texts]},
        {"defenses": "none", "model": lambda texts: [[random.random(), 2] for _ in texts]},
    ],
)
def test_no_cache_freezes_what_is_random(run, random_part):
    assert run(attacks=asking_again, threat="adaptive", limit=3, **random_part).table.errors.tolist() == [0]


def test_one_class_is_attacked_and_clean_figures_cover_all(run, tmp_path):
    asked, alarms = [], [(f"a good way to be {word}", 0) for word in ("rude", "late", "loud")]

    def model(texts):
        asked.extend(texts)
        return toys.keyword_scores(texts)

    found = run(model=model, data=GOOD[:5] + BAD[:9] + alarms, defenses=["none", strict], only_class=1)
    bare, guarded = found.summary["defenses"][:2]
    assert (bare["n"], bare["attacked"], bare["clean_accuracy"]) == (17, 5, 14 / 17)
    assert (bare["worst_case_accuracy"], guarded["worst_case_accuracy"]) == (0, 1)
    assert [(c["n"], c["clean_recall"], c["recall"]) for c in bare["classes"]] == [(12, 0.75, None), (5, 1, 0)]
    assert bare["false_positive_rate"] == 0.25
    spared = found.trials.query("label == 0")
    assert (spared.perturbed == spared.original).all()
    assert set(spared.queries) == {0}
    assert "n = 17, of which 5 are attacked" in repr(found)
    with pytest.raises(InputError, match="differs in only_class"):
        run(model=model, data=GOOD[:5] + BAD[:9] + alarms, defenses="none")
    for wrong, cause in (("rude", "the classes are 0, 1"), (0, "none of the 24 rows")):
        with pytest.raises(InputError, match=cause):
            run(defenses="none", only_class=wrong, out=tmp_path / "other")
