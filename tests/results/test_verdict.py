import shlex

import pytest

from tests import toys
from textattack_disp import benchmark

WEAK = "f" * 160 + "h" * 40
STRONG = "f" * 40 + "h" * 160


def said(run, topic="Recommendation"):
    return dict(run.verdict.findings)[topic]


def test_a_defence_that_helps_is_recommended(plant):
    run = plant({"none": WEAK, "weaker": "f" * 120 + "h" * 80, "good": STRONG})
    assert run.verdict.headline == "Attacks fool the model on 80% of the texts that it gets right."
    assert run.verdict.recommended == run.summary["judgement"]["recommended"] == "good"
    assert said(run).startswith("Use good. In the worst case under standard it gains +60.0 points")
    assert said(run).endswith("still wins on 20%.")
    assert run.verdict.warnings == []


def test_the_verdict_grades_by_tries_and_recommends_what_helps_against_the_evader(plant):
    tries = {"none": [1] * 50 + [10] * 40 + [11] * 8 + [0] * 2, "mend": [1] * 10 + [5] * 30 + [100] * 58 + [0] * 2}
    run = plant({"none": "p" * 100, "mend": "p" * 100}, tries=tries)
    assert run.verdict.headline == (
        "With 1 try, an evader fools the model on 50% of the texts that it gets right; with 10 tries on 90% and "
        "with 100 tries on 98%."
    )
    table = run.verdict.table
    assert table.header == ["defence", "clean", "false positives", "1 try", "10 tries", "100 tries", "standard"]
    assert [[cell.split()[0] for cell in row] for row in table.rows] == [
        ["none", "100%", "0.0%", "50%", "10%", "2%", "0%"],
        ["mend", "100%", "0.0%", "90%", "60%", "2%", "0%"],
    ]
    assert said(run).startswith("Use mend against an evader with few tries. At 10 tries it gains +50.0 points")
    assert said(run, "What gets through").startswith("Undefended: padding (100) and font (98).")
    assert [(at.tries, at.left.value) for at in run.figures.defenses[0].left_by_tries][3:6] == [
        (5, 0.5),
        (10, 0.1),
        (20, 0.02),
    ]


def test_no_level_is_shown_that_the_evader_did_not_reach(plant):
    run = plant({"none": "ffff"}, tries={"none": [1, 2, 0, 0]}, attack_options={"evader": {"tries": 30}})
    assert [level.name for level in run.figures.defenses[0].levels] == ["1 try", "10 tries", "30 tries", "standard"]


@pytest.mark.parametrize(
    ("fates", "effect", "reason"),
    [
        (WEAK, "none", "d does not help"),
        ("f" * 200, "hurts", "d does not help"),
        ("w" * 30 + "h" * 170, "helps", "d helps, but lowers clean accuracy"),
        ("f" * 40 + "e" * 160, "helps", "d helps, but rewrites clean text"),
    ],
)
def test_a_defence_that_does_nothing_or_harms_is_not_recommended(plant, fates, effect, reason):
    run = plant({"none": WEAK, "d": fates})
    assert run.verdict.recommended is None
    assert said(run).startswith(f"No defence is recommended: {reason}")
    assert run.summary["judgement"]["defenses"]["d"]["effect"] == effect


def test_false_positives_count_even_where_clean_accuracy_stays(plant):
    run = plant({"none": "fw" * 20 + "f" * 160, "d": "wh" * 20 + "h" * 160})
    assert said(run).endswith("raises false positives.")
    assert [row[2].split()[0] for row in run.verdict.table.rows] == ["0.0%", "20.0%"]


@pytest.mark.parametrize("rare", [2, 4])
def test_a_rare_class_that_is_lost_vetoes_a_defence(plant, rare):
    run = plant({"none": "f" * 96 + "h" * rare, "d": "h" * 96 + "w" * rare}, labels=[0] * 96 + [1] * rare)
    assert run.verdict.recommended is None
    assert "loses one class's recall" in said(run)


@pytest.mark.parametrize(("edits", "warned"), [(9, False), (10, True)])
def test_clean_edits_past_3_in_1000_are_warned_of(plant, edits, warned):
    run = plant({"none": WEAK, "d": "e" * edits + "h" * (200 - edits)})
    expected = "d edits 3.3 in 1,000 clean words (10 of 3,000), which is over 3: 'film' to 'movie'."
    assert [warning.startswith(expected) for warning in run.verdict.warnings] == [True] * warned


def test_a_small_sample_cannot_tell_and_the_next_command_takes_a_larger_one(plant):
    options = {"label_map": {"-1": "bad"}, "seed": 4, "rate": 5.0, "cache": "paid.sqlite", "keep": ("a", "b c")}
    run = plant({"none": "ffffffhhhh", "mend": "ffffhhhhhh"}, named_defenses=(), **options)
    assert said(run) == "No defence is recommended: the sample is too small to tell whether mend helps."
    assert shlex.split(run.verdict.command) == [
        *("textattack-disp", "audit", "--model", "m", "--data", "my data.csv", "--label-map=-1=bad", "--seed", "4"),
        *("--attacks", "standard", "--keep", "a", "--keep", "b c", "--rate", "5.0", "--cache", "paid.sqlite"),
    ]
    assert "a file with about 100 rows" in plant({"none": "ffhh", "mend": "fhhh"}, "all", rows=4).verdict.advice
    live = plant({"none": "ffhh", "mend": "fhhh"}, "live", from_objects=True).verdict
    assert (live.advice, live.command) == ("Use a larger sample: call again with limit=100 and another out.", None)


@pytest.mark.parametrize(
    ("defenses", "options", "headline", "next_step"),
    [
        ({"none": WEAK, "d": STRONG}, {"threats": ["transfer"]}, "has not faced", "--threat transfer,adaptive"),
        ({"none": WEAK, "d": STRONG}, {"examples": 300}, "In this unfinished run", "Finish the run"),
        ({"none": WEAK, "d": STRONG}, {"unstable": {"d": True}}, "may only be misleading", "--texts"),
        ({"none": "w" * 150 + "f" * 50, "d": "w" * 150 + "h" * 50}, {}, "no better than chance", "--label-map"),
        ({"none": "x" * 160 + "h" * 40, "d": STRONG}, {}, "attacks that raised errors", "--texts"),
        ({"none": WEAK, "d": "b" * 200}, {"query_budget": 20}, "outlasting a small", "--query-budget 2000"),
        ({"d": STRONG}, {}, "the model behind d on 20%", "--defenses none,d"),
    ],
)
def test_nothing_is_recommended_on_figures_that_cannot_bear_it(plant, defenses, options, headline, next_step):
    verdict = plant(defenses, **options).verdict
    assert verdict.recommended is None
    assert headline in str(verdict)
    assert next_step in f"{verdict.advice} {verdict.command}"


def test_the_sample_that_is_asked_for_would_settle_the_doubt(plant):
    fates = {"none": "f" * 30 + "h" * 20, "d": "f" * 24 + "h" * 6 + "ff" + "h" * 18}
    needed = plant(fates).summary["judgement"]["examples_needed"]
    larger = plant({name: row * (needed // 50) for name, row in fates.items()}, "larger")
    assert (needed, larger.verdict.recommended) == (200, "d")


def test_a_rare_failure_is_not_rounded_away(plant):
    assert "on 0.3% of the texts" in plant({"none": "f" + "h" * 299}).verdict.headline


def test_a_half_is_rounded_up(plant):
    assert "58% (" in plant({"none": "f" * 17 + "h" * 23}).verdict.table.rows[0][-1]


def test_how_the_attacks_won(plant):
    [row] = plant({"none": "fffffwhhhh"}).summary["defenses"]
    assert (row["tricks"], row["targets"], row["fooled_share"]) == ({"standard": 5}, {"good": 5}, 5 / 9)
    assert (row["median_words"], row["median_queries"]) == (1, 40)


def test_real_defences_are_told_apart(tmp_path):
    def unchanged(texts):
        return texts

    def blanking(texts):
        return ["good" for _ in texts]

    defenses = ["none", "sc", unchanged, blanking]
    options = {"attacks": "disp-swap", "threat": "adaptive", "similarity": "none", "candidates": 10}
    rows = [(row["text"].partition(" and ")[0], row["label"]) for row in toys.reviews(120)]
    run = benchmark(toys.keyword_scores, rows, defenses=defenses, out=tmp_path, **options)
    judged = run.summary["judgement"]["defenses"]
    assert (judged["sc"]["effect"], judged["sc"]["objections"], judged["unchanged"]["effect"]) == ("helps", [], "none")
    assert {"clean-loss", "clean-edits"} <= set(judged["blanking"]["objections"])
    assert run.verdict.recommended == "sc"
