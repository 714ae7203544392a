"""What holds for every registered attack."""

import pickle
import re
import zlib

import numpy as np
import pytest

from tests import toys
from textattack_disp import DefendedModelWrapper, InputError, TransformerWrapper, benchmark, load_defense
from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.defenses.foreign import FunctionDefense
from textattack_disp.defenses.rewriter import NoDefense
from textattack_disp.models.hub import Source
from textattack_disp.registry.attacks import ATTACKS
from textattack_disp.registry.options import option_names
from textattack_disp.run.attacks import aim, run_attacks
from textattack_disp.run.recipes import load_recipe
from textattack_disp.run.tasks import Case
from textattack_disp.victims.base import Prediction
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim

TEXT, OTHER_TEXT = "the film was quite good and the cast was dull .", "the story was rather weak ."
BUDGET = 25
DEFENSES = {
    "rewriter": NoDefense,
    "function": lambda: FunctionDefense(lambda texts: [text.lower() for text in texts], "lower"),
    "rejecter": lambda: FunctionDefense(lambda texts: [None if "e." in text else text for text in texts], "some"),
    "decider": lambda: load_defense("fgws"),
    "voter": lambda: load_defense("rsv(copies=3, share=0.01)"),
}

pytestmark = pytest.mark.parametrize("name", ATTACKS.own)


@pytest.fixture(scope="module")
def model(trained_classifier):
    return TransformerWrapper.from_pretrained(trained_classifier)


@pytest.fixture(autouse=True)
def small_inputs(tmp_path, monkeypatch, tiny_encoder):
    monkeypatch.setattr("textattack_disp.attacks.word_recipes.BERT", Source(str(tiny_encoder)))
    rows = [{"original": text, "perturbed": text.replace("was", "wsa")} for text in (TEXT, OTHER_TEXT)]
    monkeypatch.setenv("TEXTATTACK_DISP_REPLAY", str(toys.write_jsonl(tmp_path / "replay.jsonl", rows)))


class ByRule(TransformerVictim):
    """A tiny model's gradient, and the classes that a rule gives."""

    class_names = ("a", "b", "c")

    def __init__(self, model, rule):
        super().__init__(model.as_victim().classifier, ScoreOptions())
        self.rule = rule

    def predict(self, texts):
        return [Prediction(label, np.log(0.1 + 0.7 * np.eye(3)[label])) for label in map(self.rule, texts)]


def outcomes(name, victim, *cases, budget=BUDGET, **options):
    built = aim(load_recipe(name, name, {"seed": 0}, None), victim, budget, None, **options)
    found = run_attacks(built, [Case(0, (text,), label) for text, label in cases], 0)
    assert [outcome.error for outcome in found] == [None] * len(cases)
    return found


def build(name, model, **offered):
    make = ATTACKS.load(name).build
    attack = make(model, **{key: value for key, value in ({"seed": 0} | offered).items() if key in option_names(make)})
    attack.goal_function.query_budget, attack.goal_function.allow_skip = BUDGET, False
    return attack


def run(attack, model, text=TEXT):
    return attack.attack(text, int(model([text]).argmax()))


def test_it_says_what_it_needs_and_documents_its_options(name):
    recipe = ATTACKS.load(name)
    assert recipe.needs in ("labels", "scores", "gradients")
    assert [option for option in option_names(recipe.build) if f"{option}:" not in recipe.build.__doc__] == []


def test_its_claim_is_true_and_a_pickled_copy_does_the_same_after_another_text(name, model):
    attack = build(name, model)
    result = run(attack, model)
    is_flipped = model([result.perturbed_text()]).argmax() != model([TEXT]).argmax()
    assert succeeded(result.perturbed_result) == is_flipped
    copied = pickle.loads(pickle.dumps(attack))
    run(copied, model, OTHER_TEXT)
    assert run(copied, model).perturbed_text() == result.perturbed_text()


def test_the_model_is_asked_no_more_than_the_budget_or_than_is_reported(name, model):
    asked = []
    counted = DefendedModelWrapper(model, FunctionDefense(lambda texts: texts, "same")).as_victim()
    predict = counted.predict
    counted.predict = lambda texts: asked.extend(texts) or predict(texts)
    result = run(build(name, VictimWrapper(counted)), model)
    assert 1 < len(asked) <= result.num_queries <= BUDGET


@pytest.mark.parametrize("kind", [None, *DEFENSES])
def test_behind_any_defence_a_frail_text_falls_and_a_firm_one_holds(name, model, kind):
    victim = ByRule(model, lambda text: int(text == TEXT))
    victim = DEFENSES[kind]().wrap(victim) if kind else victim
    frail, firm = outcomes(name, victim, (TEXT, 1), (OTHER_TEXT, 0))
    assert frail.ending == "succeeded" and frail.perturbed != (TEXT,) and firm.ending in ("failed", "budget")
    assert [answer.label for answer in victim([*frail.perturbed, *firm.perturbed])] in ([0, 0], [0, None])


def test_only_the_target_class_is_a_success(name, model):
    victim = ByRule(model, lambda text: 2 if text == TEXT else zlib.crc32(text.encode()) % 2)
    [reached] = outcomes(name, victim, (TEXT, 2), target_class=0)
    assert name == "replay" or (reached.ending, victim.rule(*reached.perturbed)) == ("succeeded", 0)
    victim = ByRule(model, lambda text: 2 if text == TEXT else 1)
    missed, there = outcomes(name, victim, (TEXT, 2), (OTHER_TEXT, 0), target_class=0)
    assert missed.ending != "succeeded" and missed.perturbed == (TEXT,) and there.ending == "spared"


def test_words_to_keep_stay_though_only_they_decide(name, model):
    victim = ByRule(model, lambda text: int(bool(re.search(r"\bquite good\b.*\bdull\b", text))))
    [outcome] = outcomes(name, victim, (TEXT, 1), budget=60, keep=["Quite  GOOD", "dull"])
    assert outcome.ending != "succeeded" and victim.rule(*outcome.perturbed) == 1 and outcome.queries > 1


def test_an_attack_that_could_try_next_to_nothing_ends_on_its_budget(name, model):
    assert outcomes(name, ByRule(model, lambda text: 1), (TEXT, 1), budget=2)[0].ending == "budget"


def test_a_rejected_text_is_no_success(name, model):
    guarded = DefendedModelWrapper(model, FunctionDefense(lambda texts: [t if t == TEXT else None for t in texts], "x"))
    assert not succeeded(run(build(name, guarded), model).perturbed_result)


def test_an_unknown_option_is_refused(name, tmp_path):
    with pytest.raises(InputError, match="has no epsilom"):
        options = {"attacks": f"{name}(epsilom=1)", "defenses": "none", "similarity": "none", "out": tmp_path}
        benchmark(lambda texts: [1] * len(texts), [("good", 1)], **options)
