import pytest

from textattack_disp import Ranking

LAST_WEEK = {"none": "f" * 60 + "h" * 40}


@pytest.mark.parametrize(
    ("today", "finding"),
    [
        ("f" * 50 + "h" * 50, "harder to fool than"),
        ("f" * 70 + "h" * 30, "easier to fool than"),
        ("f" * 60 + "h" * 40, "about as easy to fool as"),
        ("h" * 50 + "f" * 50, "too small to tell it from"),
    ],
)
def test_runs_are_compared_example_by_example(cli, plant, today, finding):
    code, out, _ = cli("report", plant(LAST_WEEK, "old").path, plant({"none": today}, "new").path)
    assert code == 0
    assert finding in out


def test_the_comparison_is_exported_and_the_last_run_is_gated(cli, plant, tmp_path):
    runs = [plant(LAST_WEEK, "old").path, plant({"none": "f" * 50 + "h" * 50}, "new", model="<b>new</b>").path]
    assert cli("report", *runs, "--markdown", tmp_path / "a.md", "--fail-under", 0.45)[0] == 0
    exported = (tmp_path / "a.md").read_text()
    assert "| 50% (40-60) |" in exported
    assert "| ahead | 10.0 (3.4, 16.2) |" in exported
    assert "&lt;b&gt;new" in (runs[1] / "comparison.html").read_text()
    assert cli("report", *reversed(runs), "--fail-under", 0.45)[0] == 3


def test_only_shared_examples_count_and_other_conditions_are_named(cli, plant):
    later = plant({"none": "f" * 10 + "h" * 90}, "new", first=50, query_budget=20, cutoff=0.9)
    _, out, _ = cli("report", plant(LAST_WEEK, "old").path, later.path)
    assert out.count("80% (67-89)") == 2
    assert "has 50 examples that another run lacks" in out
    assert "in cutoff (0.9, not None) and query_budget (20, not None), so a change may not be the model's" in out


@pytest.mark.parametrize(("other", "cause"), [({"first": 100}, "no example"), ({"threats": ["transfer"]}, "no attack")])
def test_runs_with_nothing_in_common_are_refused(cli, plant, other, cause):
    code, _, errors = cli("report", plant(LAST_WEEK, "old").path, plant(LAST_WEEK, "new", **other).path)
    assert code == 1
    assert cause in errors


def test_runs_are_ranked_by_what_is_left_over_all_levels_and_ties_are_called_ties(plant):
    falls = {"weak": [1] * 60, "good": [50] * 60, "alike": [5] + [50] * 59, "middling": [5] * 60}
    runs = {name: plant({"none": "f" * 60}, name, tries={"none": tries}).path for name, tries in falls.items()}
    ranking = Ranking(*runs.values())
    ranks = {name: ranking.table.loc[str(path), "rank"] for name, path in runs.items()}
    assert ranks == {"good": 1, "alike": 1, "middling": 3, "weak": 4}
    assert ranking.table.loc[str(runs["good"]), "tied_with"] == [str(runs["alike"])]
    assert (
        ranking.verdict.headline == f"Without a defence, {runs['good']} and {runs['alike']} tie as the hardest to fool."
    )
    assert [row[0] for row in ranking.verdict.table.rows] == ["1 (tie)", "1 (tie)", "3", "4"]


def test_a_filter_that_blocks_everything_is_not_harder_to_fool(plant):
    verdict = str(Ranking(plant({"none": "f" * 100}, "old").path, plant({"none": "wh" * 50}, "new").path).verdict)
    assert "not ranked" in verdict
    assert "harder" not in verdict
    assert "hardest" not in verdict


def test_two_versions_of_an_attack_are_never_compared(cli, plant):
    tries, newer = {"none": [5] * 100}, {"attack standard": "version 2"}
    old = plant(LAST_WEEK, "old", tries=tries).path
    new = plant({"none": "f" * 100}, "new", tries=tries, fingerprints=newer).path
    assert "Attacks: version 1 of evader; version 2 of standard." in " ".join(cli("report", new)[1].split())
    out = " ".join(cli("report", old, new)[1].split())
    assert "about as easy to fool as" in out
    assert f"left out: standard is at version 1 in {old} and version 2 in {new}" in out
    assert cli("report", new, "--no-worse-than", old)[0] == 3
    assert cli("report", new, "--no-worse-than", old, "--gate-level", 10)[0] == 0
    code, _, errors = cli("report", plant(LAST_WEEK, "alone").path, new)
    assert (code, "standard is at version 1" in errors) == (1, True)
