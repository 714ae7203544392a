"""What holds for every shipped defence."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import toys
from textattack_disp import Defense, InputError, load_defense
from textattack_disp.defenses.rewriter import as_rewriter
from textattack_disp.models.encoder import forget_windows
from textattack_disp.registry.defenses import DEFENSES, RESTORING
from textattack_disp.registry.options import option_names
from textattack_disp.victims.base import Prediction, Victim

DAMAGED = "The acting is wonderflu and the story moves quickly."
NAMES = RESTORING
REWRITING = ("restore", "transform")
ACTIVE = [name for name in NAMES if name != "none"]


def taking(option):
    return [name for name in ACTIVE if option in option_names(DEFENSES.load(name))]


@pytest.mark.parametrize("name", NAMES)
def test_awkward_texts_come_back_whole_outside_the_edits(defenses, awkward_texts, name):
    for text, restoration in zip(awkward_texts, defenses[name].restore(awkward_texts), strict=True):
        toys.assert_only_edits_changed(text, restoration)


@pytest.mark.parametrize("name", ACTIVE)
@settings(max_examples=25)
@given(
    st.lists(st.one_of(st.text(max_size=6), st.sampled_from([" flim ", "a", "\u202e", "\u202c", "\ud800", "'"]))).map(
        "".join
    )
)
def test_any_text_comes_back_whole_outside_the_edits(defenses, name, text):
    toys.assert_only_edits_changed(text, defenses[name].restore([text])[0])


def restore_afresh(defense, texts):
    forget_windows()
    return defense.restore(texts)


def assert_same(first, second):
    assert [result.text for result in first] == [result.text for result in second]
    assert [result.score for result in first] == pytest.approx([result.score for result in second], abs=1e-4)


@pytest.mark.parametrize("name", ACTIVE)
@settings(max_examples=8)
@given(st.lists(st.lists(st.sampled_from([*toys.WORDS, "flim", "xq"]), max_size=25).map(" ".join), max_size=4))
def test_a_result_does_not_depend_on_its_batch(defenses, name, others):
    texts = [DAMAGED, *others]
    alone = [restore_afresh(defenses[name], [text])[0] for text in texts]
    assert [edit.before for edit in alone[0].edits] == ["wonderflu"]
    assert_same(restore_afresh(defenses[name], texts), alone)


@pytest.mark.parametrize("name", ACTIVE)
def test_threads_can_share_a_defence(defenses, name):
    batches = [[row["text"].replace("was", f"wsa {n}", 1), DAMAGED] for n, row in enumerate(toys.reviews(12))]
    with ThreadPoolExecutor(6) as pool:
        shared = list(pool.map(defenses[name].restore, batches))
    for batch, results in zip(batches, shared, strict=True):
        assert_same(results, restore_afresh(defenses[name], batch))


@pytest.mark.parametrize("name", ACTIVE)
def test_a_defence_can_be_pickled_with_its_options(defenses, name):
    options = {"threshold": 0.3} if name in taking("threshold") else {}
    defense, texts = load_defense(name, protect=["terrbile"], **options), [DAMAGED, "The ride was terrbile."]
    copied = pickle.loads(pickle.dumps(defense)).restore(texts)
    assert_same(copied, defense.restore(texts))
    assert [bool(result.edits) for result in copied] == [True, False]


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("name", [name for name in taking("precision") if not name.endswith("+sc")])
def test_other_precisions_find_the_same_damage(defenses, name, precision):
    [usual], [other] = (d.restore([DAMAGED]) for d in (defenses[name], load_defense(name, precision=precision)))
    assert [edit.before for edit in other.edits] == [edit.before for edit in usual.edits] == ["wonderflu"]
    assert other.score == pytest.approx(usual.score, abs=0.02)


@pytest.mark.parametrize("name", ACTIVE)
def test_damage_at_the_end_of_a_long_text_is_found(defenses, name):
    text = "The story moves along and the cast is good. " * 70 + DAMAGED
    assert "wonderflu" in [edit.before for edit in defenses[name].restore([text])[0].edits]


@pytest.mark.parametrize("name", ACTIVE)
def test_protected_words_stay(defenses, name):
    assert load_defense(name, protect=["WonderFlu"]).restore([DAMAGED])[0].text == DAMAGED
    assert defenses[name].restore([DAMAGED])[0].text != DAMAGED


@pytest.mark.parametrize("name", [name for name in taking("threshold") if not name.endswith("+sc")])
def test_a_threshold_of_one_flags_without_editing(defenses, name):
    text = DAMAGED.replace("story", "st0ry")
    [flagged] = load_defense(name, threshold=1).restore([text])
    assert (flagged.text, flagged.edits) == (text, [])
    assert flagged.score > 0.8


@pytest.mark.parametrize("name", NAMES)
def test_bad_input_is_refused(defenses, name):
    assert defenses[name].restore([]) == []
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        defenses[name].restore(["fine", "a " * 500_001])
    for wrong in ("one string", [None]):
        with pytest.raises(TypeError):
            defenses[name].restore(wrong)


@pytest.mark.parametrize("name", NAMES)
def test_a_wrapped_model_is_asked_about_the_restored_text(defenses, name):
    seen = []
    model = defenses[name].wrap(lambda texts: seen.extend(texts) or ["kind"] * len(texts))
    first, second = model([DAMAGED, DAMAGED])
    assert seen == [defenses[name].restore([DAMAGED])[0].text] == [first.restorations[0].text]
    assert (second.name, second.rejected) == ("kind", False)


@pytest.mark.parametrize("name", NAMES)
def test_an_unknown_option_is_refused(name):
    with pytest.raises(InputError, match="has no treshold"):
        load_defense(f"{name}(treshold=0.5)")


class Cutting(Victim):
    """Reads the first three words."""

    token_limit, class_names = 3, ["other", "kind"]

    def predict(self, texts):
        return [Prediction(1, np.log(np.float32([0.2, 0.8])), "kind", is_cut=len(text.split()) > 3) for text in texts]


class Averaging(Defense):
    def defend(self, victim, texts):
        return [np.mean(victim([text, text.upper()]), axis=0) for text in texts]


class Passing(Defense):
    def defend(self, victim, texts):
        return super().defend(victim, texts)


@pytest.mark.parametrize("defense", ["none", "mend", "doubt", Averaging(), Passing()])
def test_a_cut_text_and_the_token_limit_show_through_a_defence(defense):
    model = load_defense().wrap((load_defense(defense) if isinstance(defense, str) else defense).wrap(Cutting()))
    assert [prediction.is_cut for prediction in model(["a w0rd", "one two three f0ur"])] == [False, True]
    assert model.token_limit == 3


def test_a_defence_that_decides_has_nothing_to_restore():
    assert not any(hasattr(defense, name) for defense in (Averaging(), load_defense("doubt")) for name in REWRITING)
    with pytest.raises(InputError, match="doubt decides by a model's answers"):
        as_rewriter(load_defense("doubt"))


def test_a_subclass_that_decides_nothing_is_refused():
    with pytest.raises(TypeError, match="defend"):
        type("Idle", (Defense,), {"restore": lambda self, texts: []})()
