import json
from dataclasses import replace

import pytest

from textattack_disp import InputError, Run
from textattack_disp.report.tables import figure
from textattack_disp.results.bootstrap import bootstrap
from textattack_disp.results.counts import count
from textattack_disp.results.figures import as_json, summary_from_json
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.record import Record
from textattack_disp.results.statistics import wilson
from textattack_disp.results.summary import summarise
from textattack_disp.results.trials import Trial
from textattack_disp.text.edits import Edit

ATTACKED = Trial(
    example=0,
    attack="a",
    defense="none",
    threat="transfer",
    label=1,
    original=("a good long film",),
    perturbed=("a god lng film",),
    restored=("a god lng film",),
    clean_prediction=1,
    prediction=0,
    queries=7,
    attack_edits=[[Edit(2, 6, "good", "god"), Edit(7, 11, "long", "lng")]],
    edits=[[]],
    clean_edits=[[]],
    score=0.0,
    clean_score=0.0,
    error=None,
)
REPAIRS = [[Edit(2, 5, "god", "good"), Edit(6, 9, "lng", "lung"), Edit(10, 14, "film", "movie")]]


def test_a_trial_survives_its_line():
    pair = replace(
        ATTACKED, original=("", "\ud800\n"), edits=[[], REPAIRS[0]], attack_edits=[[], []], clean_edits=[[], []]
    )
    for trial in (ATTACKED, pair):
        assert Trial.from_line(trial.to_line().encode()) == trial


def test_found_and_exactly_restored_are_counted_apart():
    counts = count(replace(ATTACKED, edits=REPAIRS))
    assert (counts.perturbations, counts.edits, counts.found, counts.right_edits, counts.undone) == (2, 3, 2, 2, 1)


def test_a_failed_adaptive_try_does_not_make_up_for_a_rejected_clean_text():
    trial = replace(ATTACKED, threat="adaptive", clean_prediction=None, prediction=1, ending="failed")
    assert (count(trial).correct, trial.outcome) == (0, "already wrong")
    assert count(replace(trial, draws=[1, 1, 1, 1], clean_draws=[None, 1, 1, 1])).correct == 0.75


def test_figures_of_a_small_run():
    predictions = {("a", "none"): "0011", ("b", "none"): "0101", ("a", "d"): "1111", ("b", "d"): "0111"}
    trials = (
        replace(
            ATTACKED, example=example, attack=attack, defense=defense, prediction=int(prediction), edits=edits, **texts
        )
        for (attack, defense), row in predictions.items()
        for example, prediction in enumerate(row)
        for edits in [REPAIRS if defense == "d" else [[]]]
        for texts in [{name: (f"{getattr(ATTACKED, name)[0]} {example}",) for name in ("original", "perturbed")}]
    )
    summary = as_json(summarise(trials, Record(class_names=("bad", "good"), classes=2, undefended="none"), {}))
    assert [cell["accuracy"] for cell in summary["cells"]] == [0.5, 0.5, 1, 0.75]
    assert [cell["f1"] for cell in summary["cells"]] == pytest.approx([0, 0, 0.8, 0.8])
    bare, defended = summary["defenses"]
    assert (bare["mean_accuracy"], bare["worst_case_accuracy"]) == (0.5, 0.25)
    assert (defended["gain"], defended["share_recovered"], defended["worst_case_accuracy"]) == (0.375, 0.75, 0.75)
    assert summary["cells"][2]["success_rate_interval"] == pytest.approx([0, 0.49], abs=1e-3)
    assert summary["cells"][2]["recall_interval"] == pytest.approx([0.51, 1], abs=1e-3)


def test_a_figure_has_no_negative_zero():
    assert figure({"gain": 0.2, "gain_interval": [-1e-17, 0.375]}, "gain") == "20.0 (0.0, 37.5)"


def test_intervals():
    assert wilson(50, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)
    value, interval = bootstrap([(1, 1)] * 50 + [(0, 1)] * 50, lambda totals: totals[0] / totals[1])
    assert [value, *interval] == pytest.approx([0.5, 0.4, 0.6], abs=0.015)
    assert bootstrap([(0, 0)], lambda totals: totals[0] / totals[1]) == (None, None)


def test_mean_precision_is_undefined_for_a_defence_that_never_edits(run):
    bare, defended = Run(run).summary["defenses"]
    assert (bare["mean_precision"], bare["mean_recall"]) == (None, 0)
    assert (defended["mean_precision"], defended["mean_recall"]) == (1, 0.75)


def test_a_summary_survives_its_json(plant):
    summary = plant({"none": "ffhw", "d": "ehhw"}, tries={"none": [1, 7, 0, 0], "d": [50, 0, 0, 0]}).figures
    assert summary_from_json(json.loads(json.dumps(as_json(summary)))) == summary


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("settings.json", '"seed": 0', '"seed": "zero"', r"settings .* are damaged: .*seed"),
        ("trials.jsonl", '"label": 1', '"label": "good"', r"line 1 is damaged: .*label"),
    ],
)
def test_a_stored_value_of_the_wrong_type_is_named(run, name, old, new, cause):
    (run / name).write_text((run / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        RunFolder(run).summary()


def test_a_miss_of_the_target_is_no_win():
    missed = replace(ATTACKED, target=2)
    assert (count(missed).correct, missed.outcome) == (1, "stopped")
    assert count(replace(missed, prediction=2)).correct == 0


def test_an_attack_that_beats_a_guaranteed_text_is_named():
    trials = [replace(ATTACKED, guaranteed=True, trick="synonym")]
    warnings = summarise(trials, Record(class_names=("bad", "good"), classes=2), {}).warnings
    assert ["1 guaranteed text, with synonym" in w.message for w in warnings if w.check == "guarantee"] == [True]


def test_outdated_trials_take_their_times_along(plant):
    folder = RunFolder(plant({"none": "fh", "mend": "hh"}).path)
    folder.count_sent(7)
    again = [trial for trial in folder.trials() if trial.defense == "mend"]
    folder.remove(lambda trial: trial.defense == "mend", keep=True)
    folder.append(again[0].cell, again, {"restored": 2, "defense_seconds": 1})
    assert [cell.defense_seconds for cell in folder.summary().cells] == [0.002, 0.5]
    assert folder.summary().texts_sent == 7


def test_one_text_won_back_is_no_certainty(plant):
    recovered = plant({"none": "fh", "mend": "hh"}).figures.defenses[1].share_recovered
    assert recovered.low < 0 < recovered.value == 1
