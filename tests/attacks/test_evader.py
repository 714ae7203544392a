"""The recipe against toy filters, and the augmenters."""

import argparse
import csv
from collections import OrderedDict
from random import Random

import pytest
from textattack.commands.augment_command import AugmentCommand
from textattack.goal_functions import TargetedClassification
from textattack.shared import AttackedText

from textattack_disp import InputError, register
from textattack_disp.attacks import DisguiseAugmenter, Evader, EvaderAugmenter
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.protection import keep_to_half

TEXT = "claim your free prize today at the front desk"


class Filter:
    """Blocks (class 1) all that `passes` does not, and remembers what it was sent."""

    def __init__(self, passes=lambda text: False):
        self.passes, self.asked = passes, []

    def __call__(self, texts):
        self.asked += texts
        return [[0.9, 0.1] if self.passes(text) else [0.1, 0.9] for text in texts]


def attacked(model, text=TEXT, **options):
    return Evader.build(model, **{"seed": 0} | options).attack(text, 1).perturbed_result


def tries_at(text=TEXT, **options):
    attacked(model := Filter(), text, **options)
    return model.asked[model.asked.index(text) + 1 :]


def test_a_try_depends_on_the_seed_the_text_and_its_number_alone():
    all_tries = tries_at(tries=40)
    assert len(all_tries) == 40 and tries_at(tries=7) == all_tries[:7] != tries_at(tries=7, seed=1)


@pytest.mark.parametrize("number", [1, 2, 10, 33])
def test_the_first_winning_try_is_counted_and_little_is_sent_past_it(number):
    winners = tries_at(tries=40)[number - 1 :]
    result = attacked(model := Filter(winners.__contains__))
    record = result.attacked_text.attack_attrs
    assert (result.attacked_text.text, record["tries"], record["member"]) == (winners[0], number, "evader")
    assert len(set(model.asked) - {TEXT}) <= 1.5 * number


def test_a_win_names_its_tricks_and_counts_its_words():
    result = attacked(
        Filter(lambda text: "prize" not in text and "pool" in text),
        tricks=["font", "padding"],
        harmless=["at the pool"],
    )
    record = result.attacked_text.attack_attrs
    assert (record["trick"], record["words_changed"], record["words_added"]) == ("font+padding", 9, 3)


def test_a_failure_says_how_many_tries_were_made_and_leaves_the_callers_text_alone():
    text = AttackedText(TEXT)
    result = attacked(Filter(), text, tries=12)
    assert not succeeded(result) and result.attacked_text.attack_attrs["tries"] == 12
    assert "tries" not in text.attack_attrs


def test_only_the_tries_that_a_budget_allowed_are_counted():
    attack = Evader.build(Filter(), seed=0)
    attack.goal_function.query_budget = 9
    assert attack.attack(TEXT, 1).perturbed_result.attacked_text.attack_attrs["tries"] == 7


def test_a_chance_error_is_no_win():
    rng = Random(0)

    def model(texts):
        return [int(text == TEXT or rng.random() > 0.1) for text in texts]

    model.class_names = ["ham", "spam"]
    assert not any(succeeded(attacked(model, seed=seed)) for seed in range(5))


def test_a_target_class_is_honoured():
    def model(texts):
        return [[0.8, 0.1, 0.1] if t == TEXT else [0.1, 0.1, 0.8] if len(t) > 1000 else [0.1, 0.8, 0.1] for t in texts]

    attack = Evader.build(model, seed=0)
    goal = TargetedClassification(attack.goal_function.model, target_class=2)
    result = type(attack)(goal, [], attack.transformation, attack.search_method).attack(TEXT, 0).perturbed_result
    assert succeeded(result) and result.output == 2 and result.attacked_text.attack_attrs["tries"] > 1


def test_kept_words_stand_whole_in_every_try():
    tries = tries_at(tries=150, keep="Free prize")
    assert len(tries) > 140 and all(" free prize " in text for text in tries)


@pytest.mark.parametrize(("half", "other"), [("first", 1), ("second", 0)])
def test_the_other_half_of_a_pair_stays(half, other):
    pair = OrderedDict(premise="the prize is free", hypothesis="nothing costs money")
    attack = Evader.build(model := Filter(), seed=0, tries=40)
    keep_to_half(attack, half)
    attack.attack(pair, 1)
    assert {text[other] for text in model.asked} == {list(pair.values())[other]}
    assert len({text[1 - other] for text in model.asked}) > 35


@pytest.mark.parametrize(("text", "tries"), [("", 0), (" \n", 0), ("!!!", 1), ("🙂", 1), ("https://a.org/win", 1)])
def test_a_text_without_words_is_padded_unless_it_is_blank(text, tries):
    result = attacked(Filter(lambda asked: asked != text), text)
    assert (succeeded(result), result.attacked_text.attack_attrs["tries"]) == (bool(tries), tries)
    assert text in result.attacked_text.text


@pytest.mark.parametrize(
    "options", [{"tries": 0}, {"tries": 2.5}, {"harmless": "one text"}, {"harmless": [("a", "b")]}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Evader.build(Filter(), **options)


def test_an_augmenter_disguises_the_share_that_it_is_asked_to():
    copies = DisguiseAugmenter(0.25, 5, tricks=["font", "leet"], seed=0).augment(TEXT)
    changed = [set(TEXT.split()) - set(copy.split()) for copy in copies]
    assert len(set(copies)) == 5 and all(len(words) == 2 and not words & {"your", "at", "the"} for words in changed)
    assert EvaderAugmenter(tricks="font").augment(TEXT)[0].translate({32: "é"}).encode("ascii", "ignore") == b""
    assert DisguiseAugmenter().augment_many(["", "12 345"]) == [[], []]


@pytest.mark.parametrize("recipe", ["disguise", "evader"])
def test_textattack_augment_writes_a_whole_file_and_the_same_one_for_a_seed(recipe, tmp_path):
    register()
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f'text,label\n{TEXT},spam\n"well, see you later",ham\n')
    AugmentCommand.register_subcommand((parser := argparse.ArgumentParser()).add_subparsers())
    flags = f"--input-column text --recipe {recipe} --transformations-per-example 40 --exclude-original --overwrite"
    arguments = parser.parse_args(["augment", "--input-csv", str(source), "--output-csv", str(out), *flags.split()])
    command, written = vars(arguments).pop("func"), []
    for _ in range(2):
        command.run(arguments)
        written.append(out.read_text())
    rows = list(csv.reader(written[0].splitlines()))[1:]
    assert [row[1:] for row in rows] == 40 * [["spam"]] + 40 * [["ham"]] and written[0] == written[1]
    assert len({row[0] for row in rows} - {TEXT, "well, see you later"}) == 80
