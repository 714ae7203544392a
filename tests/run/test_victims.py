"""Multi-label models, regressions, and models that return only a class."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas
import pytest
import torch
import transformers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tests import toys
from textattack_disp import InputError, TransformerWrapper, load_defense
from textattack_disp.data.examples import read_examples

INPUTS = Path(__file__).parent / "inputs"
TOXIC_BERT = "unitary/toxic-bert"


@pytest.fixture
def run(bench, tmp_path):
    folders = (tmp_path / str(number) for number in range(99))

    def run(model, data=None, **options):
        options = {"attacks": "disp-swap", "defenses": "none", "limit": 20 if data is None else None} | options
        summary = bench(folder := next(folders), model=model, **({} if data is None else {"data": data}), **options)
        return summary | summary["cells"][0] | {"trials": toys.trials_in(folder)}

    return run


@pytest.fixture(scope="module")
def toxic_bert():
    return transformers.pipeline("text-classification", TOXIC_BERT, top_k=None)


def test_toxic_berts_head_is_named_by_the_label_column(run):
    found = run(TOXIC_BERT, INPUTS / "toxic.csv", candidates=4)
    assert (found["clean_accuracy"], found["settings"]["class_names"]) == (1, ["not toxic", "toxic"])


def test_without_a_head_it_is_refused_with_the_heads(run, toxic_bert):
    with pytest.raises(InputError, match=r"toxic, severe_toxic, obscene, threat, insult, identity_hate.*--head"):
        run(toxic_bert, INPUTS / "toxic_only.csv")
    with pytest.raises(InputError, match="--head"):
        TransformerWrapper(toxic_bert.model, toxic_bert.tokenizer)(["a text"])
    with pytest.raises(InputError, match="no head 'rude'"):
        run(toxic_bert, INPUTS / "toxic_only.csv", head="rude")


@pytest.mark.parametrize(("head", "cutoff"), [("toxic", None), ("Insult", 0.2)])
def test_a_heads_decisions_are_the_pipelines(run, toxic_bert, data_folder, head, cutoff):
    examples = read_examples(data_folder / "offensive" / "test.jsonl.gz")
    rows = [(e.texts[0], e.label) for e in examples if len(e.texts[0]) < 45][:10]
    trials = run(toxic_bert, rows, head=head, cutoff=cutoff, only_class=1, candidates=3)["trials"]
    for text, prediction in (("original", "clean_prediction"), ("perturbed", "prediction")):
        scores = [
            {s["label"]: s["score"] for s in found}[head.lower()] for found in toxic_bert([t[text] for t in trials])
        ]
        assert [trial[prediction] for trial in trials] == [int(score > (cutoff or 0.5)) for score in scores]
    assert {trial["clean_prediction"] for trial in trials} == {0, 1}


def test_a_functions_independent_scores_never_meet_a_softmax(run):
    model, data = f"{INPUTS / 'models.py'}:multilabel", INPUTS / "rude.csv"
    with pytest.raises(InputError, match="heads are rude, threat"):
        run(model, data)
    found = run(model, data, head="rude")
    assert (found["clean_accuracy"], found["accuracy"]) == (1, 0)
    assert run(model, data, head="rude", cutoff=0.99)["clean_accuracy"] == 0
    assert run(model, data, head="rude", cutoff=0.015)["accuracy"] == 1
    with pytest.raises(InputError, match="do not add up to 1"):
        load_defense("none").wrap(lambda texts: [[0.02, 0.001, 0.001]])(["a text"])


@pytest.mark.parametrize("classifier", [LogisticRegression, LinearSVC])
def test_a_multi_label_scikit_learn_model(run, classifier):
    texts = [row["text"] for row in toys.reviews(300)]
    labels = np.array([["film" in text, "cast" in text, "story" in text] for text in texts])
    model = make_pipeline(CountVectorizer(), OneVsRestClassifier(classifier())).fit(texts, labels)
    rows = list(zip(texts[:20], labels[:20, 1], strict=True))
    with pytest.raises(InputError, match="--head"):
        run(model, rows)
    assert run(model, rows, head=1)["clean_accuracy"] == 1


def test_a_label_column_named_after_a_score_holds_yes_or_no(run):
    def model(texts):
        """Its rows add up to 1 on clean text alone."""
        return [[0.9, 0.1] if "idiot" in text else [0.2, 0.8] if "idea" in text else [0.1, 0.1] for text in texts]

    def logits(texts):
        return np.log(model(texts)) + 1

    model.class_names = logits.class_names = ["rude", "kind"]
    data = pandas.DataFrame({"text": ["an idiot", "an idea"], "rude": [1, 0], "kind": [0, 1]})
    found = run(model, data, label_column="rude", cutoff=np.float32(0.5))
    assert (found["clean_accuracy"], found["accuracy"]) == (1, 0.5)
    with pytest.raises(InputError, match="--scores logits"):
        run(logits, data, label_column="rude")
    assert run(logits, data, label_column="rude", scores="logits")["clean_accuracy"] == 1
    with pytest.raises(InputError, match="independent"):
        run(model, data, label_column="kind")


def test_a_cutoff_on_a_softmax_moves_the_decision(run, trained_classifier):
    wrapper = TransformerWrapper.from_pretrained(trained_classifier)
    chances = wrapper([trial["original"] for trial in run(wrapper)["trials"]])[:, 1].exp()
    cutoff = float(chances.sort().values[2:4].mean())
    for options in ({}, {"head": "1"}):
        trials = run(wrapper, cutoff=cutoff, **options)["trials"]
        assert [trial["clean_prediction"] for trial in trials] == (chances > cutoff).int().tolist()


def test_a_regression_needs_a_cutoff(run, tiny_encoder):
    model = transformers.BertForSequenceClassification.from_pretrained(tiny_encoder, num_labels=1)
    model.config.problem_type, tokenizer = "regression", transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    rows = [(row["text"], row["label"]) for row in toys.reviews(8)]
    with torch.no_grad():
        model.classifier.bias += 3
        values = model(**tokenizer([text for text, _ in rows], return_tensors="pt")).logits[:, 0]
    with pytest.raises(InputError, match="--cutoff"):
        run((model, tokenizer), rows)
    cutoff = float(values.sort().values[3:5].mean())
    trials = run((model, tokenizer), rows, cutoff=cutoff)["trials"]
    assert [trial["clean_prediction"] for trial in trials] == (values > cutoff).int().tolist()


def test_a_class_number_alone(run):
    found = run(f"{INPUTS / 'models.py'}:class_only", INPUTS / "three_classes.csv")
    assert (found["clean_accuracy"], found["accuracy"], found["warnings"]) == (1, 0.5, [])


def answering(names, texts):
    return [names[row.index(max(row))] for row in toys.keyword_scores(texts)]


@pytest.mark.parametrize(
    ("answers", "labels", "label_map"),
    [
        ([0, 1], [0, 1], None),
        ([False, True], [0, 1], None),
        (["Bad", "Good"], ["bad", "good"], None),
        ([-1, 1], [-1, 1], None),
        ([1, 5], [1, 5], None),
        (["neg", "pos"], [0, 1], {0: "neg", 1: "pos"}),
        ([0, 1], ["bad", "good"], "bad=0,good=1"),
    ],
)
def test_every_spelling_of_a_class_gives_the_figures_of_the_scores(run, answers, labels, label_map):
    rows = [(row["text"], labels[row["label"]]) for row in toys.reviews(20)]
    expected = run(toys.keyword_scores, [(row["text"], row["label"]) for row in toys.reviews(20)], perturbations=2)
    found = run(partial(answering, answers), rows, label_map=label_map, perturbations=2)
    assert (found["clean_accuracy"], found["accuracy"]) == (1, expected["accuracy"])
    assert 0 < found["accuracy"] < 1


def test_answers_that_are_no_label_are_refused_at_the_start_and_wrong_later(run):
    with pytest.raises(InputError, match=r"answers \['neg', 'pos'\].*--label-map"):
        run(partial(answering, ["neg", "pos"]))
    found = run(partial(answering, ["harmless", "rude"]), [("a lovely day", "rude")])
    assert (found["clean_accuracy"], found["accuracy"]) == (1, 0)


def test_another_object_of_the_file_is_another_model(bench, mine, tmp_path):
    for first, second in (("noisy", "logits"), ("logits", "picky")):
        bench(tmp_path / first, model=mine(first), attacks="disp-swap", defenses="none")
        with pytest.raises(InputError, match="differs in model name"):
            bench(tmp_path / first, model=mine(second), attacks="disp-swap", defenses="none", retries=0)


def test_a_model_that_changed_behind_its_code_is_refused(bench, tmp_path):
    names = [0, 1]
    bench(tmp_path, model=partial(answering, names), defenses="none")
    names.reverse()
    with pytest.raises(InputError, match="differs in model outputs"):
        bench(tmp_path, model=partial(answering, names), defenses="none")


def test_a_run_resumes_though_the_scores_wobble_or_a_first_text_was_unanswered(bench, tmp_path):
    state = {"score": 0.70499, "refused": ["film"]}

    def model(texts):
        if any(word in text for text in texts for word in state["refused"]):
            raise RuntimeError("not now")
        return [state["score"]] * len(texts)

    run = partial(bench, tmp_path, model=model, attacks="disp-swap", defenses="none", limit=12, retries=0)
    assert not run()["complete"]
    state.update(score=0.70501, refused=[])
    assert run()["complete"]
    state.update(score=0.72)
    with pytest.raises(InputError, match="differs in model outputs"):
        run()


def test_a_gradient_follows_the_head_that_the_label_column_names(run, tiny_encoder):
    options = {"id2label": dict(enumerate(["spam", "rude", "long"])), "problem_type": "multi_label_classification"}
    model = transformers.BertForSequenceClassification.from_pretrained(tiny_encoder, **options)
    tokenizer, data = transformers.AutoTokenizer.from_pretrained(tiny_encoder), {"text": ["a dull film"], "rude": [1]}
    assert run((model, tokenizer), pandas.DataFrame(data), limit=1, attacks="latent-fgsm")["errors"] == 0
    gradient = TransformerWrapper(model, tokenizer, head="rude").get_grad("dull")["gradient"][1]
    logit = model(**tokenizer(["dull"], return_tensors="pt")).logits[0, 1]
    [table] = torch.autograd.grad(-logit.abs(), model.get_input_embeddings().weight)
    torch.testing.assert_close(torch.tensor(gradient), table[tokenizer.convert_tokens_to_ids("dull")])


def test_150_named_classes(run, data_folder):
    train = read_examples(data_folder / "clinc" / "train.jsonl.gz")[::10]
    model = make_pipeline(CountVectorizer(), LinearSVC()).fit([e.texts[0] for e in train], [e.label for e in train])
    found = run(model, data_folder / "clinc" / "test.jsonl.gz", limit=30)
    names, trials = found["settings"]["class_names"], found["trials"]
    assert [names[t["prediction"]] for t in trials] == model.predict([t["perturbed"] for t in trials]).tolist()
    assert (len(names), found["errors"]) == (150, 0)
    assert found["accuracy"] < found["clean_accuracy"]


def test_the_prompted_llm_of_the_manual(run):
    model = f"{Path(__file__).parents[2] / 'recipes' / 'prompted_llm.py'}:classify"
    found = run(model, [("A wonderful film.", "positive"), ("A terrible, boring film.", "negative")], candidates=3)
    assert (found["clean_accuracy"], found["settings"]["has_scores"], found["errors"]) == (1, False, 0)


@pytest.mark.parametrize("name", ["input-reduction", "morpheus", "seq2sick"])
def test_an_attack_whose_goal_is_no_flip_is_refused(run, tiny_classifier, name):
    with pytest.raises(InputError, match="no change of class"):
        run(tiny_classifier, attacks=name)


def test_hotflip_says_why_it_cannot_run(run, tiny_classifier):
    with pytest.raises(InputError, match=re.escape("word-level LSTM")):
        run(tiny_classifier, attacks="hotflip")
