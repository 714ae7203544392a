"""`benchmark` on models that are no softmax over two classes. Each experiment resumes if stopped."""

from argparse import ArgumentParser
from typing import Any

from benchmarks.common import RUNS, SST2, TOXIC, data_file, save_result
from textattack_disp import Run, benchmark
from textattack_disp.data.examples import read_examples

# A table needs no more of a summary than this.
_KEPT = ("clean_accuracy", "worst_case_accuracy", "clean_accuracy_of_attacked", "false_positive_rate", "n", "attacked")


def moderation() -> dict[str, Any]:
    """Offensive to harmless, with each prediction checked against the transformers pipeline."""
    from transformers import pipeline

    data, options = "offensive/test.jsonl.gz", {"head": "toxic", "only_class": 1, "precision": "int8"}
    run = _run("moderation", TOXIC, data, attacks="disp-swap", **options)
    classify, trials = pipeline("text-classification", TOXIC, top_k=None), run.trials
    ours = dict(zip(trials.original, trials.clean_prediction, strict=True))
    ours |= dict(zip(trials.perturbed, trials.prediction, strict=True))
    scores = ({found["label"]: found["score"] for found in classify([text])[0]}["toxic"] for text in ours)
    agreed = sum(label == (score > 0.5) for label, score in zip(ours.values(), scores, strict=True))
    return _result(run, f"`{TOXIC}`, head `toxic`", data) | {"checked": len(ours), "agreed": int(agreed)}


def intents() -> dict[str, Any]:
    """150 named classes, and a live scikit-learn model."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    train, data = read_examples(data_file("clinc/train.jsonl.gz")), "clinc/test.jsonl.gz"
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10, max_iter=500))
    model.fit([example.texts[0] for example in train], [example.label for example in train])
    run = _run("intents", model, data, attacks="disp-swap", limit=1000)
    names, trials = run.summary["settings"]["class_names"], run.trials
    ours = [names[label] for label in (*trials.clean_prediction, *trials.prediction)]
    agreed = int((model.predict([*trials.original, *trials.perturbed]) == ours).sum())
    return _result(run, "TF-IDF and logistic regression", data) | {"checked": len(ours), "agreed": agreed}


def llm() -> dict[str, Any]:
    """A prompted language model, which gives only a class's name."""
    options = {"attacks": "disp-swap(candidates=10)", "label_map": {0: "negative", 1: "positive"}, "limit": 100}
    run = _run("llm", "recipes/prompted_llm.py:classify", SST2, **options)
    return _result(run, "SmolLM2-135M-Instruct, prompted", SST2)


def _run(name: str, model: Any, data: str, **options: Any) -> Run:
    run: Run = benchmark(
        model, data_file(data), preset="paper", defenses="none", similarity="none", out=RUNS / name, **options
    )
    print(run)
    return run


def _result(run: Run, victim: str, data: str) -> dict[str, Any]:
    [figures], [cell] = run.summary["defenses"], run.summary["cells"]
    kept = {name: value for name, value in figures.items() if name.removesuffix("_interval") in _KEPT}
    return {"victim": victim, "data": data, **{key: cell[key] for key in ("attack", "threat", "errors")}, **kept}


EXPERIMENTS = {experiment.__name__: experiment for experiment in (moderation, intents, llm)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="+", choices=list(EXPERIMENTS))
    for name in parser.parse_args().experiments:
        save_result(f"victim-{name}", EXPERIMENTS[name]())
