"""The verdict says when a result rests on the built-in remarks, whose tone may change a label."""

from dataclasses import replace

import pytest

from textattack_disp import Run, benchmark
from textattack_disp.results.folder import RunFolder

REMARK = "Our wallpaper is hideous."


@pytest.fixture
def finding(plant):
    """Of a run whose first wins are by these remarks, and whose others are by a disguise."""

    def planted(remarks, others, **settings):
        folder = RunFolder(plant({"none": "p" * len(remarks) + "d" * others + "h" * 5}, **settings).path)
        trials = list(folder.trials())
        for number, remark in enumerate(remarks):
            trials[number] = replace(trials[number], perturbed=(f"{remark} {trials[number].original[0]}",))
        (folder.path / "trials.jsonl").write_text("".join(trial.to_line() for trial in trials))
        return dict(Run(folder.path).verdict.findings).get("Remarks")

    return planted


def test_it_counts_their_wins_and_quotes_the_commonest(finding):
    said = finding(["Quick note.", REMARK, REMARK], 7)
    assert said.startswith(f'Added remarks took part in 3 of 10 wins by standard; the commonest is "{REMARK}" If')


def test_a_few_among_many_wins_are_not_worth_a_line(finding):
    assert finding([REMARK], 20) is None


def test_the_way_out_that_it_names_works(tmp_path):
    def by_length(texts):
        return [int(len(text) < 12) for text in texts]

    def findings(attack, name):
        rows = [("a day", 1), ("a night", 1), ("a very long evening", 0)]
        options = {"defenses": ["none"], "similarity": "none", "query_budget": 40, "out": tmp_path / name}
        return dict(benchmark(by_length, rows, attacks=[attack], **options).verdict.findings)

    own = findings(findings("padding", "built-in")["Remarks"].split("--attacks '")[1].removesuffix("'."), "own")
    assert "What gets through" in own and "Remarks" not in own
