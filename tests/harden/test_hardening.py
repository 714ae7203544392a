import json
import shutil
from random import Random

import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from tests import toys
from tests.victims.test_architectures import build
from textattack_disp import InputError, benchmark
from textattack_disp.harden import run, trainer
from textattack_disp.harden.alternatives import Alternatives
from textattack_disp.harden.audit import conclusion
from textattack_disp.harden.reading import read_material
from textattack_disp.harden.remarks import Remarks
from textattack_disp.harden.rows import hold_out
from textattack_disp.harden.targets import Row, Targets
from textattack_disp.options import Description
from textattack_disp.results.statistics import paired_difference
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim


@pytest.fixture(scope="module")
def alternatives():
    return Alternatives()


@pytest.fixture(autouse=True)
def by_passes_and_not_by_the_clock(monkeypatch, alternatives):
    monkeypatch.setattr(trainer, "MAX_PASSES", 3)
    monkeypatch.setattr(run, "Alternatives", lambda: alternatives)


@pytest.fixture(scope="module")
def multi_label(trained_classifier, tmp_path_factory):
    folder = tmp_path_factory.mktemp("multi")
    shutil.copytree(trained_classifier, folder, dirs_exist_ok=True)
    config = json.loads((folder / "config.json").read_text())
    config |= {"problem_type": "multi_label_classification", "id2label": {0: "rude", 1: "kind"}, "label2id": None}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_the_command_writes_an_ordinary_folder_audits_it_and_does_not_train_twice(
    cli, trained_classifier, corpus_file, tmp_path
):
    out = tmp_path / "hard + fast"
    command = "harden", "--model", trained_classifier, "--data", corpus_file, "--out", out, "--audit-rows", 2
    code, printed, _ = cli(*command)
    assert code == 0
    assert "adaptive standard behind mend" in printed
    assert "The result is no better" in printed
    clean, *attacked = json.loads((out / "hardening.json").read_text())["audit"]
    assert (clean["n"], [row["n"] for row in attacked]) == (30, [2, 2, 2])
    assert clean["after"] > 0.9
    assert pipeline("text-classification", str(out))("the film was quite dull")[0]["label"] == "0"
    weights = (out / "model.safetensors").read_bytes()
    assert weights != (trained_classifier / "model.safetensors").read_bytes()
    assert cli(*command)[:2] == (0, printed)
    assert (out / "model.safetensors").read_bytes() == weights
    assert "other settings (minutes)" in cli(*command, "--minutes", 5)[2]


def test_the_search_moves_a_text_towards_an_error(trained_classifier, corpus_file, alternatives):
    victim, rows = read_material(str(trained_classifier), str(corpus_file), Description())
    targets = Targets(victim)
    learner, losses = (
        trainer.Trainer(trainer.load_student(str(trained_classifier)), targets, alternatives, Remarks(targets)),
        [],
    )
    # The model is surer than these targets, so the loss alone would lead the search the wrong way.
    wanted = 0.4 + 0.2 * targets.of(rows[:60])
    for sign in (1, -1):
        attempts = list(map(trainer.Attempt, [row.texts for row in rows[:60]], wanted))
        for attempt, slope in learner._learn(attempts):
            attempt.rounds_left = 1
            slope.gradients.mul_(sign)
            learner._search.advance(attempt, slope, Random(1))
        logits = torch.tensor(victim.classifier.logits([attempt.written()[0][0] for attempt in attempts])).float()
        losses.append(torch.nn.functional.cross_entropy(logits, wanted.argmax(dim=1)))
    assert losses[0] > losses[1]


def test_a_stopped_run_resumes_where_it_was(trained_classifier, corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    seen = []

    def stop_half_way(stage, done, total, note):
        if done >= 50:
            raise KeyboardInterrupt

    arguments = str(trained_classifier), str(corpus_file), tmp_path, Description(), 30, 0
    with pytest.raises(KeyboardInterrupt):
        run.harden(*arguments, stop_half_way)
    assert not (tmp_path / "config.json").exists()
    run.harden(*arguments, lambda stage, done, total, note: seen.append(done))
    assert seen[0] >= 50
    assert not (tmp_path / "checkpoints" / trainer.CHECKPOINT).exists()


def test_the_time_budget_ends_it_and_pairs_train_too(tiny_classifier, tmp_path):
    rows = [{"premise": "the film", "hypothesis": row["text"], "label": row["label"]} for row in toys.reviews(40)]
    data = toys.write_jsonl(tmp_path / "pairs.jsonl", rows)
    assert (
        run.harden(str(tiny_classifier), str(data), tmp_path / "out", Description(), 1e-9, 0)["training"]["steps"] == 1
    )


@pytest.mark.parametrize("kind", ["bart", "deberta", "gpt2", "xlnet"])
def test_other_architectures_train(tiny_classifier, tmp_path, kind):
    tokenizer = AutoTokenizer.from_pretrained(tiny_classifier, model_input_names=["input_ids", "attention_mask"])
    original = build(kind, tokenizer)
    original.save_pretrained(tmp_path / kind)
    tokenizer.save_pretrained(tmp_path / kind)
    data = toys.write_jsonl(tmp_path / "rows.jsonl", toys.reviews(12))
    run.harden(str(tmp_path / kind), str(data), tmp_path / "out", Description(), 30, 0)
    hardened = AutoModelForSequenceClassification.from_pretrained(tmp_path / "out")
    moved = (hardened.get_input_embeddings().weight - original.get_input_embeddings().weight).abs().max()
    assert 0 < moved < 0.1


@pytest.mark.parametrize("name", ["lines.txt", "texts.csv", "blank.csv"])
def test_without_labels_it_learns_the_models_own_answers(trained_classifier, tmp_path, name):
    reviews = toys.reviews(20)
    head, end = {"lines.txt": ("", ""), "texts.csv": ("text\n", ""), "blank.csv": ("text,label\n", ",")}[name]
    (tmp_path / name).write_text(head + "".join(f"{row['text']}{end}\n" for row in reviews))
    victim, rows = read_material(str(trained_classifier), str(tmp_path / name), Description())
    assert [row.label for row in rows] == [None] * 20
    assert Targets(victim).of(rows).argmax(dim=1).tolist() == [row["label"] for row in reviews]


def test_a_multi_label_model_learns_each_labelled_head_and_keeps_the_others(multi_label, tmp_path):
    reviews = toys.reviews(40)
    both = [{"text": row["text"], "kind": row["label"], "rude": row["label"]} for row in reviews]
    data = toys.write_jsonl(tmp_path / "both.jsonl", both)
    victim, rows = read_material(str(multi_label), str(data), Description())
    assert (Targets(victim).of(rows) > 0.5).tolist() == [[row["label"]] * 2 for row in reviews]

    one = toys.write_jsonl(tmp_path / "one.jsonl", reviews)
    with pytest.raises(InputError, match="rude, kind"):
        read_material(str(multi_label), str(one), Description())
    victim, rows = read_material(str(multi_label), str(one), Description(head="kind"))
    own = torch.tensor(victim.classifier.logits([row["text"] for row in reviews])).div(3).sigmoid()
    assert Targets(victim).of(rows)[:, 0].tolist() == pytest.approx(own[:, 0].tolist(), abs=1e-5)
    assert (Targets(victim).of(rows)[:, 1] > 0.5).tolist() == [row["label"] for row in reviews]

    run.harden(str(multi_label), str(data), tmp_path / "out", Description(), 30, 0)
    config = AutoModelForSequenceClassification.from_pretrained(tmp_path / "out").config
    assert (config.problem_type, config.id2label) == ("multi_label_classification", {0: "rude", 1: "kind"})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (toys.reviews(5), "10 different texts"),
        ([row | {"label": 1} for row in toys.reviews(20)], "the same label"),
        ([row | {"label": "meh"} for row in toys.reviews(20)], "--label-map"),
    ],
)
def test_rows_that_would_spoil_the_model_are_refused(trained_classifier, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        data = toys.write_jsonl(tmp_path / "rows.jsonl", rows)
        run.harden(str(trained_classifier), str(data), tmp_path / "out", Description(), 1, 0)
    assert not (tmp_path / "out").exists()


def test_it_does_not_write_over_a_model(cli, tiny_classifier, corpus_file):
    code, _, err = cli("harden", "--model", tiny_classifier, "--data", corpus_file, "--out", tiny_classifier)
    assert (code, "already holds other files" in err) == (1, True)


def test_no_training_row_gives_a_held_out_one_away():
    held = "the cast was really very good"
    texts = [held, "The cast  was really very GOOD", "cast was really very", f"I think {held}", "good", "a dull film"]
    training, [kept] = hold_out([Row((text,), 1, {}) for text in texts], 1, 0, lambda row: row.texts[0] == held)
    assert (kept.texts[0], [row.texts[0] for row in training]) == (held, ["good", "a dull film"])


def test_training_is_offered_no_opposite(alternatives):
    offered = {other for seed in range(20) for other in alternatives.synonyms("good", Random(seed))}
    assert len(offered) > 20
    assert offered.isdisjoint({"bad", "poor", "terrible", "good"})
    assert alternatives.synonyms("never", Random(0)) == []


@pytest.mark.parametrize(
    ("clean", "attacked", "said"),
    [
        (0, 30, "better under adaptive synonym."),
        (-20, 30, "worse: it has lost 20.0 points under no attack"),
        (-8, 30, "a trade: it gains under adaptive synonym, but has lost 8.0 points"),
        (-8, 0, "Do not use it"),
        (0, 0, "no better than the original"),
        (0, 1, "no better than chance"),
        (0, -30, "Do not use it"),
    ],
)
def test_the_conclusion_follows_the_intervals(clean, attacked, said):
    def compared(attack, points):
        differences = [1 if points > 0 else -1] * abs(points) + [0] * (100 - abs(points))
        return {"attack": attack, "defense": "none"} | paired_difference("gain", differences)

    assert said in conclusion([compared(None, clean), compared("synonym", attacked)])


def test_a_retrained_model_stands_behind_any_defence(trained_classifier, tmp_path):
    names = ["mend", str(trained_classifier), f"{trained_classifier}+mend(threshold=0.4)"]
    rows = [("the film was really aw.ful and the cast was aw.ful .", 0), ("the film was really lov.ely .", 1)]

    def always_wrong(texts):
        return [[float("lov" in text), float("lov" not in text)] for text in texts]

    options = {"attacks": ["disp-swap(candidates=1)"], "similarity": "none", "out": tmp_path}
    trials = benchmark(always_wrong, rows, defenses=names, **options).trials.set_index("defense")
    assert trials.loc[names[0]].clean_prediction.tolist() == [1, 0]
    assert trials.loc[names[2]].clean_prediction.tolist() == [0, 1]
    assert [all(trials.loc[name].clean_edits) for name in names] == [True, False, True]


def test_a_label_moves_the_target_only_where_it_contradicts_the_model(trained_classifier):
    targets = Targets(TransformerVictim.from_pretrained(trained_classifier, ScoreOptions()))
    own, agreeing, contrary = targets.of([Row(("the film was quite dull",), label, {}) for label in (None, 0, 1)])
    assert 0.5 < own[0] < 1
    assert agreeing.tolist() == own.tolist()
    assert contrary.tolist() == pytest.approx([own[0].item() / 2, 1 - own[0].item() / 2])


def test_a_rewording_that_fools_the_model_teaches_nothing_if_its_meaning_has_moved():
    attempts = [trainer.Attempt(("the film was very good",), torch.zeros(2)) for _ in range(3)]
    for attempt, word in zip(attempts, ("fine", "awful", "awful"), strict=True):
        attempt.changes[attempt.words[-1]] = word
        attempt.synonyms.add(word)
    assert trainer._weights(attempts, [True, True, False]).tolist() == [1, 0, 1]


@pytest.mark.parametrize(("letter", "is_left_out"), [("x", True), ("p", False)])
def test_a_filter_is_not_taught_to_overlook_the_remarks_that_it_flags(trained_classifier, letter, is_left_out):
    """Few remarks have an x, so that model has a usual answer. About half have a p."""
    victim = TransformerVictim.from_pretrained(trained_classifier, ScoreOptions())
    victim.classifier.logits = lambda texts: [[0.5, float(letter in text)] for text in texts]
    drawn = Remarks(Targets(victim)).draw(300, Random(0))
    assert (len(drawn), not any(letter in text for text in drawn)) == (300, is_left_out)


def test_the_users_own_remarks_are_trained_on(cli, trained_classifier, tmp_path, monkeypatch):
    seen, learn = [], trainer.Trainer._learn
    monkeypatch.setattr(trainer.Trainer, "_learn", lambda self, batch: seen.extend(batch) or learn(self, batch))
    data, remarks, out = (
        toys.write_jsonl(tmp_path / "r.jsonl", toys.reviews(20)),
        tmp_path / "mine.txt",
        tmp_path / "a,b",
    )
    command = "harden", "--model", trained_classifier, "--data", data, "--out", out, "--audit-rows", 0
    remarks.write_text("\n \n")
    assert "holds no remarks" in cli(*command, "--remarks", remarks)[2]
    remarks.write_bytes("\ufeffHello, all!\r\n\r\nBye, then.\r\n".encode())
    code, printed, _ = cli(*command, "--remarks", remarks)
    assert {attempt.before for attempt in seen} == {"", "Hello, all! ", "Bye, then. "}
    assert (code, f"--defenses {out} " in " ".join(printed.split())) == (0, True)
    assert "other settings (remarks)" in cli(*command)[2]
