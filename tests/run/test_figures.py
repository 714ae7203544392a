"""Ordinary uses that could give a false figure."""

import csv
import shlex
from functools import partial
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from tests import toys
from textattack_disp import GateError, InputError, Ranking, Run, audit, benchmark, load_defense
from textattack_disp.attacks import DispSwap

QUICK = {"attacks": "disp-swap", "defenses": "none", "similarity": "none", "candidates": 5}
ROWS = [(row["text"].partition(" and ")[0], row["label"]) for row in toys.reviews(12)]
FILLERS = [f"{adverb} {noun} {other}" for adverb in toys.ADVERBS for noun in toys.NOUNS for other in toys.NOUNS]
COMMENTS = [(f"{text} idiot", "rude") if number % 8 == 0 else (text, "fine") for number, text in enumerate(FILLERS)]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_word(texts):
    return ["rude" if "idiot" in text.split() else "fine" for text in texts]


def by_list(texts):
    """Blocks whatever is not made of words that it knows."""
    return ["fine" if set(text.split()) <= {*toys.WORDS} else "rude" for text in texts]


def test_a_model_that_reads_something_else_now_is_refused_and_an_unchanged_one_reused(caplog):
    words = ["good", "great", "lovely", "clever"]

    def model(texts):
        return [float(any(word in text for word in words)) for text in texts]

    caplog.set_level("INFO", "textattack_disp")
    for _ in range(2):
        benchmark(model, ROWS, out="run", **QUICK)
    assert "Reusing 12 trials" in caplog.text
    # The answers to clean text stay the same.
    words += ["gr", "cl", "lo", "go"]
    with pytest.raises(InputError, match="differs in the model's answers"):
        benchmark(model, ROWS, out="run", **QUICK)


def test_a_defence_that_reads_something_else_now_is_refused():
    known = Path("known.txt")

    def mine(texts):
        return [text if set(text.split()) <= set(known.read_text().split()) else None for text in texts]

    run = partial(benchmark, toys.keyword_scores, ROWS, out="run", **QUICK | {"defenses": ["none", mine]})
    known.write_text(" ".join(toys.WORDS))
    run()
    known.write_text("the")
    with pytest.raises(InputError, match="differs in defense mine"):
        run()


def test_an_attack_that_has_changed_is_refused():
    words = [1]
    attacks = {"mine": lambda model: DispSwap.build(model, perturbations=words[0], seed=0)}
    run = partial(benchmark, toys.keyword_scores, ROWS, out="run", **QUICK | {"attacks": attacks})
    assert run().trials.equals(run().trials)
    words[0] = 2
    with pytest.raises(InputError, match="differs in attack mine"):
        run()


def test_the_undefended_model_is_known_under_any_name():
    run = benchmark(toys.keyword_scores, ROWS, **QUICK | {"defenses": {"Spelling": "sc", "Plain": "none"}})
    assert run.verdict.headline.startswith("Attacks fool the model on")
    assert list(run.summary["judgement"]["defenses"]) == ["Spelling"]


def test_repeated_texts_count_once():
    run = benchmark(by_word, [("you idiot", "rude"), ("You  there", "fine"), ("you there", "fine")] * 33, **QUICK)
    assert run.summary["defenses"][0]["n"] == 2
    assert "99 rows hold only 2 different texts" in str(run.verdict)


def test_the_verdict_counts_the_texts_that_the_model_cuts(tiny_classifier):
    run = benchmark(tiny_classifier, [*ROWS[:3], ("the film " * 50, 1)], **QUICK)
    assert "only the start of 1 of the 4 texts, because they pass its limit of 64 tokens" in str(run.verdict)


def test_the_verdict_quotes_answers_that_are_no_class():
    def chatty(texts):
        return [
            "I cannot say." if not set(text.split()) <= {*toys.WORDS, "idiot"} else by_word([text])[0] for text in texts
        ]

    run = benchmark(chatty, COMMENTS[:20], **QUICK)
    assert "answers named no class, such as 'I cannot say.'" in str(run.verdict)


def test_a_budget_that_lets_nothing_be_tried_gives_no_verdict_and_fails():
    with pytest.raises(GateError, match="no verdict") as failure:
        audit(
            by_word,
            COMMENTS,
            only_class="rude",
            defenses="none",
            query_budget=2,
            similarity="none",
            fail_under=0,
            limit=4,
        )
    assert "query_budget=2000" in failure.value.run.verdict.advice


def test_the_gate_of_a_default_audit_judges_the_bare_model():
    with pytest.raises(GateError, match="the undefended model keeps") as failure:
        audit(toys.keyword_scores, ROWS, attacks="disp-swap", similarity="none", fail_under=0.7)
    assert len(failure.value.reasons) == 1


def test_the_next_command_attacks_the_same_class_and_exports_keep_the_datas_labels(cli):
    # Its rows add up to 1 less well on the evader's long texts.
    code = "def kw(texts): return [[.1, .9] if 'idiot' in t.split() else [.8, .2 - len(t) * 5e-5] for t in texts]"
    Path("mine.py").write_text(code)
    with Path("rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *((text, 1 + (label == "rude")) for text, label in COMMENTS)])
    command = "audit --model mine.py:kw --data rows.csv --label-map 1=0,2=1 --only-class 2 --limit 4 --defenses none"
    cli(*command.split(), "--attacks", "evader(tries=5)", "--out", "run")
    assert cli(*shlex.split(Run("run").verdict.command)[1:], "--out", "next")[0] == 0
    assert set(Run("next").trials.query("ending != 'spared'").label) == {1}
    cli("report", "next", "--texts", "fooled.csv")
    with Path("fooled.csv").open(newline="") as file:
        assert {row["label"] for row in csv.DictReader(file)} == {"2"}


@pytest.mark.parametrize(("limit", "attacked"), [(10, 10), (None, 18)])
def test_a_rare_class_gets_its_full_sample_and_padding_is_never_a_judged_row(limit, attacked):
    run = benchmark(by_word, COMMENTS, attacks="evader(tries=3)", defenses="none", only_class="rude", limit=limit)
    [row], trials = run.summary["defenses"], run.trials
    assert row["attacked"] == attacked < row["n"]
    harmless = {text for text, label in COMMENTS if label == "fine"}
    padding = {
        text for text in harmless if any(text in evaded for evaded in trials.query("ending != 'spared'").perturbed)
    }
    assert padding
    assert padding.isdisjoint(trials.original)


def test_a_target_class_and_kept_words_bind_the_attack():
    def three(texts):
        return ["block" if "idiot" in text.split() else "review" if "i" in text else "allow" for text in texts]

    three.class_names = ["allow", "review", "block"]
    run = partial(benchmark, three, [("you idiot", "block"), ("thanks", "allow")], **QUICK)
    assert run(only_class="block").table.accuracy.item() == 0
    assert run(target_class="allow").table[["attacked", "accuracy"]].values.tolist() == [[1, 1]]
    assert run(only_class="block", keep=["Idiot"]).table.accuracy.item() == 1


def test_several_models_meet_the_same_rows_and_tries_and_are_ranked(cli):
    models = {"words": by_word, "list": by_list, "twin": partial(by_word)}
    ranking = audit(models, COMMENTS, attacks="evader(tries=10)", defenses="none", only_class="rude", out="run")
    assert ranking["words"].trials.equals(ranking["twin"].trials)
    assert ranking.table["rank"].to_dict() == {"list": 1, "words": 2, "twin": 2}
    assert str(Ranking("run").verdict) == str(ranking.verdict)
    code, out, _ = cli("report", "run", "--fail-under", 0.9)
    assert (code, "list is the hardest to fool" in out) == (3, True)
    with pytest.raises(InputError, match="several models"):
        benchmark(by_word, COMMENTS, out="run", **QUICK)


def test_the_command_repeats_its_model_flag(cli):
    Path("mine.py").write_text("from tests.run.test_figures import by_word, by_list")
    toys.write_jsonl(Path("rows.jsonl"), [{"text": text, "label": label} for text, label in COMMENTS[:40]])
    flags = "--data rows.jsonl --only-class rude --attacks evader(tries=2) --defenses none --out run"
    assert cli("audit", "--model", "mine.py:by_word", "--model", "mine.py:by_list", *flags.split())[0] == 0
    assert list(Ranking("run")) == ["mine.py:by_word", "mine.py:by_list"]
    assert "Ranking of models" in Path("run/report.html").read_text(encoding="utf-8")


def test_a_filters_audit_fits_a_guard_on_other_rows_saves_it_and_resumes_with_it():
    rows = [(f"{text} {end}" + " idiot" * (n % 4 == 0), n % 4 == 0) for n, text in enumerate(FILLERS) for end in "ab"]
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(*zip(*rows, strict=True))
    first, again = (audit(model, rows, attacks="evader(tries=10)", only_class=True, limit=25, out="run") for _ in "12")
    none, _, guard = first.figures.defenses
    assert none.levels[-1].left.value < guard.guaranteed.value <= guard.levels[-1].left.value
    assert first.verdict.recommended == "guard"
    assert "but behind guard on" in first.verdict.headline
    assert "load_defense('run/guard')" in first.verdict.advice
    saved = load_defense("run/guard")
    assert saved.fitted.harmful + saved.fitted.harmless + guard.n == len(rows)
    assert saved.wrap(model)(["thanks, you 1diot"])[0].name == "True"
    assert again.trials.equals(first.trials)


def test_with_too_few_rows_for_a_guard_the_audit_says_so_and_goes_on():
    run = audit(by_word, COMMENTS, attacks="evader(tries=2)", only_class="rude")
    assert run.figures.settings.defenses == ("none", "mend")
    assert dict(run.verdict.findings)["Guard"].startswith("Outside the sample, there are too few rows")
    with pytest.raises(InputError, match="Lower --limit"):
        audit(by_word, COMMENTS, attacks="evader", defenses="guard", only_class="rude")
