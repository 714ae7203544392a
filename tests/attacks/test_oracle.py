from collections import Counter, OrderedDict

import pytest
from scipy.stats import chi2_contingency
from textattack import Attack
from textattack.constraints.overlap import LevenshteinEditDistance
from textattack.constraints.pre_transformation import InputColumnModification, RepeatModification
from textattack.goal_functions import UntargetedClassification
from textattack.search_methods import GreedySearch

from tests import toys
from textattack_disp.attacks import DispInsertion, DispRandom, DispSwap, OracleSearch, WordPerturbation
from textattack_disp.models.vectors.table import read_word2vec
from textattack_disp.text.diff import edits_between

ROBUST = "good great lovely clever film"


def output(attack, text, label=1):
    return attack.attack(text, label).perturbed_result.attacked_text.text


def recording(function):
    seen = []
    return seen, toys.wrap(lambda texts: seen.extend(texts) or function(texts))


def test_stopping_early_and_scoring_all_copies_agree_in_distribution():
    # Five different copies flip it, some likelier than others; sorting or dropping repeats would show.
    model = toys.wrap(lambda texts: [[0.5, float("clever" in text and "yes" in text)] for text in texts])
    text = "yes the script and story and ending look clever"
    tallies = [
        Counter(output(DispSwap.build(model, early_stop=early_stop, seed=seed), text) for seed in seeds)
        for early_stop, seeds in ((True, range(600)), (False, range(600, 1200)))
    ]
    outcomes = sorted(tallies[0] | tallies[1])
    assert len(outcomes) == 7
    assert chi2_contingency([[tally[outcome] for outcome in outcomes] for tally in tallies]).pvalue > 0.01
    # Each word is drawn equally often, although "clever" has more swaps.
    assert sum(count for copy, count in tallies[0].items() if "yes" in copy) == pytest.approx(300, abs=40)


def test_it_stops_at_the_first_batch_with_a_flip():
    model = toys.wrap(toys.keyword_scores)
    queries = [
        DispInsertion.build(model, early_stop=s, seed=0).attack("good film", 1).num_queries for s in (True, False)
    ]
    assert queries[0] == 11
    assert 40 < queries[1] <= 51


def test_no_text_is_queried_twice():
    seen, model = recording(toys.keyword_scores)
    result = DispSwap.build(model, seed=0).attack(ROBUST, 1)
    assert len(seen) == len(set(seen)) == result.num_queries < 25


def test_without_a_flip_the_least_confident_copy_is_returned():
    def scores(texts):
        return [[0.0, 5.0 + sum(map(ord, text)) % 97 / 100] for text in texts]

    seen, model = recording(scores)
    assert scores([output(DispInsertion.build(model, seed=0), ROBUST)]) == [min(scores(seen[1:]))]


def test_draws_depend_on_the_seed_and_the_example_alone():
    model = toys.wrap(toys.keyword_scores)
    used = DispInsertion.build(model, seed=3)
    output(used, "a lovely story")
    assert output(used, ROBUST) == output(DispInsertion.build(model, seed=3), ROBUST)
    assert output(used, ROBUST) != output(DispInsertion.build(model, seed=4), ROBUST)


@pytest.mark.parametrize(("asked", "made"), [(1, 1), (3, 3), (9, 5)])
def test_any_number_of_perturbations(asked, made):
    attack = DispSwap.build(toys.wrap(toys.keyword_scores), perturbations=asked, seed=0)
    result = attack.attack(ROBUST, 1).perturbed_result.attacked_text
    assert len(edits_between(ROBUST, result.text)) == len(result.attack_attrs["modified_indices"]) == made


def test_a_text_with_no_word_to_perturb_stays():
    result = DispSwap.build(toys.wrap(toys.keyword_scores)).attack("it is 123 <br />", 0)
    assert (result.perturbed_text(), result.num_queries) == ("it is 123 <br />", 1)


def test_the_query_budget_holds():
    attack = DispInsertion.build(toys.wrap(toys.keyword_scores), seed=0)
    attack.goal_function.query_budget = 15
    assert attack.attack(ROBUST, 1).num_queries == 15


def test_other_vectors_supply_the_words(vectors_file):
    attack = DispRandom.build(toys.wrap(toys.keyword_scores), vectors=read_word2vec(vectors_file), seed=0)
    [edit] = edits_between(ROBUST, output(attack, ROBUST))
    assert edit.after in toys.BLAME


def test_textattacks_constraints_apply():
    def attack_with(constraint):
        goal = UntargetedClassification(toys.wrap(toys.keyword_scores))
        return Attack(goal, [constraint], WordPerturbation("insertion"), OracleSearch(perturbations=2, seed=0))

    pair = OrderedDict(premise="good great film", hypothesis="lovely clever story")
    result = attack_with(InputColumnModification(["premise", "hypothesis"], {"premise"})).attack(pair, 1)
    premise, hypothesis = result.perturbed_result.attacked_text.tokenizer_input
    assert premise == pair["premise"]
    assert len(edits_between(pair["hypothesis"], hypothesis)) == 2
    assert output(attack_with(LevenshteinEditDistance(1)), ROBUST) == ROBUST


def test_a_stock_search_can_use_our_transformation():
    goal = UntargetedClassification(toys.wrap(toys.keyword_scores))
    attack = Attack(goal, [RepeatModification()], WordPerturbation("deletion", seed=0), GreedySearch())
    assert [edit.before for edit in edits_between(ROBUST, output(attack, ROBUST))] == ROBUST.split()[:4]
