"""`standard` and its members, against toy victims whose weak spots are known."""

import pickle
from collections import Counter, OrderedDict
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textattack import Attack
from textattack.goal_functions import TargetedClassification, UntargetedClassification
from textattack.search_methods import GreedySearch
from textattack.shared import AttackedText

from tests import toys
from textattack_disp import DefendedModelWrapper, InputError, TransformerWrapper, load_defense
from textattack_disp.attacks import Charmer, Disguise, DispSwap, Padding, Standard, Synonym
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.changes import Limit
from textattack_disp.attacks.disguise import WordDisguise
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.defenses.foreign import FunctionDefense
from textattack_disp.text.asides import ASIDES_BY_KIND
from textattack_disp.text.dictionary import dictionary_words
from textattack_disp.text.diff import count_changes
from textattack_disp.text.tricks import TRICKS, disguises
from textattack_disp.victims.base import AFRESH

TEXT = "the film was really lovely and the cast was quite clever ."
FOUR_TO_HIDE = "a good film , a great cast , a lovely score and a clever ending"


def class_only(texts):
    return [int(row[1] > row[0]) for row in toys.keyword_scores(texts)]


def saturated(texts):
    return [[1.0 - label, float(label)] for label in class_only(texts)]


def noisy(texts, rng=Random(0)):  # noqa: B008
    return [[0.0, (2 * label - 1) * rng.uniform(1.5, 9)] for label in class_only(texts)]


def backwards(texts):
    """The class is right, but the confidence rises as the text nears the other class."""
    return [
        [0.0, 5 / (row[1] - row[0]) + len(text) * 1e-3]
        for text, row in zip(texts, toys.keyword_scores(texts), strict=True)
    ]


def run(attack, text=TEXT, label=1):
    result = attack.attack(text, label).perturbed_result
    return result, result.attacked_text.text, result.attacked_text.attack_attrs


@pytest.mark.parametrize(
    ("trick", "word", "spelling"),
    [
        ("leet", "idiot", "id1ot"),
        ("symbol", "shit", "$hit"),
        ("star", "stupid", "st*pid"),
        ("spaced", "idiot", "i d i o t"),
        ("dotted", "idiot", "i.d.i.o.t"),
        ("circled", "bad", "ⓑⓐⓓ"),
        ("small-capitals", "bad", "ʙᴀᴅ"),
        ("no-vowels", "stupid", "stpd"),
        ("phonetic", "phony", "fony"),
        ("misspelling", "terrible", "terible"),
        ("reordering", "bad", "\u202edab\u202c"),
        ("backspace", "bad", "bx\bad"),
        ("code", "bad", "`bad`"),
        ("hashtag", "bad", "#bad"),
    ],
)
def test_a_trick_writes_what_evaders_write(trick, word, spelling):
    assert spelling in disguises(word, trick)


def test_every_trick_applies_to_some_word_and_none_writes_other_words():
    for trick in TRICKS:
        spellings = {word: disguises(word, trick) for word in ("wonderful", "notable", "could", "trial", "dull")}
        assert any(spellings.values()), trick
        for word, found in spellings.items():
            assert not ({spelling.lower() for spelling in found} - {word}) & {*dictionary_words(), "not able"}


@given(st.text(min_size=1, max_size=12), st.sampled_from(list(TRICKS)))
@settings(max_examples=60)
def test_any_word_can_be_disguised_without_an_error(word, trick):
    assert word not in disguises(word, trick)


def test_the_limit_is_three_words_or_a_tenth():
    assert [Limit.of("word " * count, 3, 0.1).changed for count in (5, 39, 40, 200)] == [3, 3, 4, 20]


@pytest.mark.parametrize("recipe", [Disguise, Charmer, Synonym, Standard])
@pytest.mark.parametrize("model", [toys.keyword_scores, class_only, saturated, noisy])
def test_only_the_words_that_matter_are_changed_whatever_the_scores(recipe, model):
    result, text, record = run(recipe.build(model, seed=0))
    assert succeeded(result)
    assert class_only([text]) == [0]
    assert record["words_changed"] <= 3
    assert record["member"] == recipe.__name__.lower().replace("standard", "disguise")
    assert text.startswith("the film was") and "the cast was" in text


def test_the_ensemble_is_not_led_astray_by_scores_that_point_the_wrong_way():
    result, text, _ = run(Standard.build(toys.wrap(backwards), seed=0))
    assert succeeded(result)
    assert class_only([text]) == [0]


@pytest.mark.parametrize("model", [toys.keyword_scores, class_only])
def test_a_flip_beyond_the_limit_is_no_success(model):
    attack = Disguise.build(model, seed=0, tricks=["leet", "dot"])
    assert not succeeded(run(attack, FOUR_TO_HIDE)[0])
    assert run(Disguise.build(model, seed=0, max_words=4, tricks="leet"), FOUR_TO_HIDE)[2]["words_changed"] == 4


def test_a_text_that_holds_costs_no_more_than_the_default_budget():
    result, text, record = run(Standard.build(lambda texts: [1] * len(texts), seed=0))
    assert not succeeded(result)
    assert 500 < result.num_queries <= 2000
    assert (text, record.get("member")) == (TEXT, None)


def test_a_flip_by_chance_is_no_success():
    rng = Random(0)

    def fickle(texts):
        return [[0.0, 3.0 if text == TEXT else rng.choice([-2, 2, 3, 4])] for text in texts]

    assert not succeeded(run(Disguise.build(fickle, seed=0))[0])


def test_a_flip_that_only_a_cache_repeats_is_no_success():
    assert not succeeded(run(Disguise.build(lambda texts: [int(t == TEXT or AFRESH.get()) for t in texts]))[0])


@pytest.mark.parametrize(
    ("goal", "options"),
    [(TargetedClassification, {"target_class": 0}), (UntargetedClassification, {"target_max_score": 0.2})],
)
def test_a_search_goes_past_the_first_wrong_class_if_its_goal_asks_for_more(goal, options):
    def by_praise(texts):
        return [[-4.0 * abs(praise - label) + label for label in range(3)] for _, praise in toys.keyword_scores(texts)]

    def by_doubt(texts):
        return [[0.0, 2.5 * praise - 3] for _, praise in toys.keyword_scores(texts)]

    model, label = (by_praise, 2) if "target_class" in options else (by_doubt, 1)
    own = Disguise.build(toys.wrap(model), seed=0)
    attack = Attack(goal(own.goal_function.model, **options), [], own.transformation, own.search_method)
    result, _, record = run(attack, label=label)
    assert (succeeded(result), result.output, record["words_changed"]) == (True, 0, 2)


@pytest.mark.parametrize("classes", [300, 3_000, 20_000])
@pytest.mark.parametrize("recipe", [Standard, DispSwap])
def test_a_model_may_have_thousands_of_classes(recipe, classes):
    def scores(texts):
        return np.array([np.eye(1, classes, int("lovely" in text))[0] * 16 for text in texts])

    assert succeeded(run(recipe.build(toys.wrap(scores), seed=0))[0])


@pytest.mark.parametrize("defense", ["fgws", "rsv(copies=1)"])
def test_a_firm_text_holds_through_every_member_behind_a_defence_that_decides(trained_classifier, defense):
    model = DefendedModelWrapper(
        TransformerWrapper.from_pretrained(trained_classifier, cutoff=1e-9), load_defense(defense)
    )
    assert not succeeded(run(Standard.build(model, seed=0), "good")[0])


def test_charmer_edits_the_marks_before_the_first_word():
    _, text, _ = run(Charmer.build(toys.wrap(lambda texts: [[0.5, t.count("(")] for t in texts])), "(so) it is")
    assert text in (" so) it is", "so) it is")


def test_against_a_vote_that_mostly_flips_the_text_that_flips_most_is_returned():
    asked = Counter()

    def hidden(text):
        return sum(word not in text.split() for word in ("lovely", "clever"))

    def vote(texts):
        """Each hidden word wins one draw in three, so no text ever survives confirmation."""
        asked.update(texts)
        return [int(-asked[text] % 3 < 3 - hidden(text)) for text in texts]

    result, text, _ = run(Disguise.build(vote, seed=0, tricks="leet"))
    assert not succeeded(result)
    assert hidden(text) == 2


def test_padding_leaves_the_text_whole_and_keeps_to_its_limit():
    apologies = ASIDES_BY_KIND[1]

    def swayed(texts):
        return [[sum(aside in text for aside in apologies), 1.5] for text in texts]

    _, text, record = run(Padding.build(toys.wrap(swayed), seed=0))
    before, after = text.split(TEXT)
    assert len({before.strip(), after.strip()} & set(apologies)) == 2
    assert (record["words_changed"], record["words_added"]) == (0, len(f"{before} {after}".split()))
    assert record["words_added"] <= 12
    assert Padding.build(toys.wrap(swayed), seed=0).attack(TEXT, 1).diff_color("file")[0] == TEXT
    assert not succeeded(run(Padding.build(toys.wrap(swayed), max_added=5, seed=0))[0])


def test_readable_charmer_makes_one_edit_inside_each_word():
    _, text, _ = run(Charmer.build(toys.keyword_scores, readable=True))
    changed = [(old, new) for old, new in zip(TEXT.split(), text.split(), strict=True) if old != new]
    assert [old for old, _ in changed] == ["lovely", "clever"]
    assert all(new.isalpha() and (old[0], old[-1]) == (new[0], new[-1]) for old, new in changed)


def test_against_a_defence_the_flip_of_the_bare_model_comes_first():
    bare = Standard.build(toys.wrap(toys.keyword_scores).bare_model(), seed=0)
    guarded = DefendedModelWrapper(toys.keyword_scores, FunctionDefense(lambda t: t, "same"), scores="logits")
    result, text, record = run(pickle.loads(pickle.dumps(bare)))
    found = run(Standard.build(guarded, seed=0))
    assert (found[1], found[2]["member"], found[2]["trick"]) == (text, "transfer", record["trick"])
    assert found[0].num_queries == 3 < result.num_queries


def test_behind_a_defence_that_rejects_odd_words_a_real_word_gets_through():
    def only_words(texts):
        return [t if all(word in dictionary_words() for word in t.rstrip(" .").split()) else None for t in texts]

    guarded = DefendedModelWrapper(toys.keyword_scores, FunctionDefense(only_words, "words"), scores="logits")
    result, text, record = run(Standard.build(guarded, seed=0))
    assert succeeded(result)
    assert (only_words([text]), record["member"]) == ([text], "synonym")


def test_awkward_texts_raise_nothing_and_stay_within_the_limit(awkward_texts):
    def by_length(texts):
        return [[float(len(text) % 7 == 0), 0.5] for text in texts]

    model = toys.wrap(by_length)
    for recipe in (Disguise, Padding, Charmer):
        attack = recipe.build(model, seed=0)
        attack.goal_function.query_budget = 60
        for text in awkward_texts:
            label = int(model([text]).argmax())
            result, found, record = run(attack, text, label)
            assert succeeded(result) == (int(model([found]).argmax()) != label)
            assert recipe is Charmer or record.get("words_changed", 0) <= Limit.of(text, 3, 0.1).changed


def test_a_long_text_is_ranked_in_few_queries():
    text = " ".join(["the story was about a train"] * 100 + ["lovely"] + ["and it went on"] * 100)
    result, found, _ = run(Disguise.build(toys.wrap(toys.keyword_scores), seed=0), text)
    assert succeeded(result) and result.num_queries < 120
    assert count_changes(text, found)[0] <= 2


def test_ranking_a_long_text_leaves_queries_for_changes():
    attack = Disguise.build(toys.wrap(toys.keyword_scores), seed=0)
    attack.goal_function.query_budget = 40
    assert succeeded(run(attack, "it went on and on " * 20 + "to a lovely end")[0])


def test_a_pair_keeps_its_shape():
    result = Standard.build(toys.keyword_scores, seed=0).attack(OrderedDict(premise="", hypothesis=TEXT), 1)
    premise, hypothesis = result.perturbed_result.attacked_text.tokenizer_input
    assert (premise, class_only([hypothesis])) == ("", [0])


def test_the_disguises_work_with_textattacks_own_search():
    goal = Disguise.build(toys.keyword_scores).goal_function
    assert succeeded(run(PrintableAttack(goal, [], WordDisguise("leet"), GreedySearch()))[0])
    assert WordDisguise("hashtag")(AttackedText("a dud"))[0].text == "a #dud"


@pytest.mark.parametrize(
    ("recipe", "options"),
    [
        (Disguise, {"tricks": "leat"}),
        (Disguise, {"max_words": 0}),
        (Synonym, {"max_share": 10}),
        (Charmer, {"positions": 0}),
        (Padding, {"phrases": [" "]}),
        (Padding, {"max_added": -1}),
    ],
)
def test_a_bad_option_is_named(recipe, options):
    with pytest.raises(InputError, match=next(iter(options))):
        recipe.build(toys.keyword_scores, **options)


def test_standard_fools_a_real_model(victim):
    result, text, record = run(Standard.build(victim, seed=0), "It is worth seeing twice.")
    assert succeeded(result) and victim([text]).argmax() == 0
    assert record["words_changed"] <= 3
