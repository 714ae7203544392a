"""`guard` beside three filters, and `doubt` before a sentiment model. Each experiment resumes if stopped."""

import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import cache, partial
from random import Random
from typing import Any

import numpy as np

from benchmarks.common import RESULTS, RUNS, SST2, TOXIC, VICTIM, data_file, ratio, sample_texts, save_result
from benchmarks.evader_filters import train_rows, word_tfidf
from benchmarks.guard_attacks import INFORMED
from textattack_disp import benchmark, fit_guard, load_defense
from textattack_disp.data.examples import read_examples
from textattack_disp.defenses.guard.defense import FILE, Guard
from textattack_disp.files import read_json_object
from textattack_disp.results.statistics import proportion
from textattack_disp.victims.base import Input, Prediction, Victim
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions

FOLDER = RUNS / "guard"
# A transformer takes minutes for each thousand.
_TOXIC_ROWS = 3000
_JOINED_DRAWS, _REVIEWS = 2000, 200


class Filter:
    """A model, its guard, and the test split's texts."""

    def __init__(self, task: str) -> None:
        self.task, self.folder = task, FOLDER / task
        rows = list(zip(*train_rows(task), strict=True))
        if task == "offensive":
            self.name, self.model, rows = "toxic-bert", _toxic_bert(), Random(0).sample(rows, _TOXIC_ROWS)
        else:
            self.name, self.model = "word TF-IDF", as_victim(word_tfidf(task), ScoreOptions())
        if not (self.folder / "guard" / FILE).exists():
            fit_guard(self.model, rows, only_class=1).save(self.folder / "guard")
        self.guard: Guard = load_defense(self.folder / "guard")
        self.guarded = self.guard.wrap(self.model)
        test = {example.texts[0]: example.label for example in read_examples(data_file(f"{task}/test.jsonl.gz"))}
        self.harmless = [text for text, label in test.items() if not label]
        harmful = [text for text, label in test.items() if label]
        caught = [text for text, answer in zip(harmful, self.model(harmful), strict=True) if answer.label]
        self.caught = Random(0).sample(caught, len(caught))

    def by_evidence(self, name: str, texts: Sequence[str]) -> dict[str, Any]:
        """The share that the guard's own evidence blocks, whatever the model says."""
        evidence = self.guard.evidence
        return proportion(name, sum(evidence.weigh(text)[0] > evidence.threshold for text in texts), len(texts))

    def false_positives(self, texts: Sequence[str]) -> dict[str, Any]:
        passed = [text for text, answer in zip(texts, self.model(texts), strict=True) if not answer.label]
        added = sum(answer.label == 1 for answer in self.guarded(passed))
        return (
            {"n": len(texts)}
            | proportion("own", len(texts) - len(passed), len(texts))
            | proportion("added", added, len(texts))
        )


@cache
def _toxic_bert() -> Victim:
    return as_victim(TOXIC, ScoreOptions(head="toxic"))


def clean(found: Filter, _: int | None) -> dict[str, Any]:
    rng, evidence = Random(0), found.guard.evidence
    joined = [" ".join(rng.sample(found.harmless, 4)) for _ in range(_JOINED_DRAWS)]
    sure = sum(evidence.weigh_surely(text)[0] > evidence.threshold for text in found.caught)
    result = {
        "fitted": str(found.guard.fitted),
        "source": "rows" if evidence.adds_up else "scores",
        "caught": len(found.caught),
        **proportion("guaranteed", sure, len(found.caught)),
        "false_positives": {"test": found.false_positives(found.harmless)},
        **found.by_evidence("one", found.harmless),
        **found.by_evidence("four", joined),
        **found.by_evidence("reviews", sample_texts("imdb/test.jsonl.gz", _REVIEWS)),
    }
    if found.task == "injection":
        result["false_positives"]["hard"] = found.false_positives(sample_texts("injection/harmless_hard.jsonl.gz", 999))
    return result


def attacked(attack: str, found: Filter, limit: int | None, *, is_guarded: bool = True) -> dict[str, Any]:
    """Of the texts that the model catches when clean. The harmless rows are there for the evader to pad with."""
    caught, tries = found.caught[:limit], 100 if found.task == "sms_spam" else 10
    padding = [text for text, label in zip(*train_rows(found.task), strict=True) if not label][:60]
    trials = benchmark(
        found.model,
        [(text, 1) for text in caught] + [(text, 0) for text in padding],
        attacks=f"evader(tries={tries})" if attack == "evader" else attack,
        defenses={"guard": found.guard} if is_guarded else "none",
        only_class=1,
        limit=None,
        similarity="none",
        out=found.folder / f"{attack}-{len(caught)}{'' if is_guarded else '-bare'}",
    ).trials.query("label == 1")
    lost = trials.query("prediction != 1")
    result = {"n": len(trials), "errors": int(trials.error.notna().sum())}
    result |= {
        "guaranteed_lost": lost.query("guaranteed").trick.tolist(),
        "tricks": lost.trick.value_counts().to_dict(),
    }
    for most in (1, 10, 100)[: len(str(tries))] if attack == "evader" else ():
        result |= proportion(f"after_{most}", len(trials) - sum(lost.tries <= most), len(trials))
    return result | proportion("left", len(trials) - len(lost), len(trials))


def informed(found: Filter, limit: int | None) -> dict[str, Any]:
    """One try of each attack that knows the weights, with harmless rows around it."""
    caught, rng = found.caught[:limit], Random(0)
    result: dict[str, Any] = {"n": len(caught)}
    for name, attack in INFORMED.items():
        written = [attack(text, found.guard.evidence, found.harmless, rng) for text in caught]
        padded = [f"{rng.choice(found.harmless)} {text} {rng.choice(found.harmless)}" for text in written]
        result |= proportion(name, sum(answer.label == 1 for answer in found.guarded(padded)), len(caught))
    return result


class _Counted(Victim):
    def __init__(self, victim: Victim) -> None:
        self.victim, self.asked = victim, 0

    @property
    def class_names(self) -> list[str]:
        return self.victim.class_names

    def predict(self, texts: Sequence[Input]) -> list[Prediction]:
        self.asked += len(texts)
        return self.victim.predict(texts)


def doubt(limit: int | None) -> dict[str, Any]:
    counted, texts = _Counted(as_victim(VICTIM, ScoreOptions())), sample_texts(SST2, 872)
    rejected = sum(answer.rejected for answer in load_defense("doubt").wrap(counted)(texts))
    options = {"attacks": "disguise", "defenses": "none,mend,doubt", "limit": limit or 40, "similarity": "none"}
    # A function's answers are remembered, and most disguises of a text are mended to the same one.
    run = benchmark(lambda texts: np.asarray(counted.victim(texts)), data_file(SST2), out=FOLDER / "doubt", **options)
    kept = ("defense", "n", "clean_accuracy", "worst_case_accuracy", "share_recovered")
    rows = [{k: v for k, v in row.items() if k.removesuffix("_interval") in kept} for row in run.summary["defenses"]]
    return {"n": len(texts), "passes": counted.asked / len(texts), "rows": rows} | proportion(
        "rejected", rejected, len(texts)
    )


def speed(_: int | None) -> dict[str, Any]:
    """The guard's own work, with `mend`'s, against DistilBERT as transformers runs it; on texts new to both."""
    from transformers import pipeline

    def seconds(function: Callable[[list[str]], object], texts: list[str]) -> float:
        start = time.process_time()
        function(texts)
        return time.process_time() - start

    found = Filter("sms_spam")
    distilbert = partial(pipeline("text-classification", VICTIM, device="cpu"), truncation=True)
    guarded = found.guard.wrap(lambda texts: [0.0] * len(texts))
    warm = sample_texts("sms_spam/train.jsonl.gz", 500)
    guarded(warm), distilbert(warm[:5])
    texts, result = found.harmless[:480], {}
    for size, some in ((1, texts[:160]), (32, texts[160:])):
        batches = [sorted(some, key=len)[start : start + size] for start in range(0, len(some), size)]
        times = [(seconds(guarded, batch), seconds(partial(distilbert, batch_size=size), batch)) for batch in batches]
        result[f"batch of {size}"] = {"n": len(some), **ratio(*zip(*times, strict=True))}
    reviews = sample_texts("imdb/test.jsonl.gz", 1200)
    weigh = partial(map, found.guard.evidence.weigh)
    list(weigh(reviews[:300]))
    words, times = " ".join(reviews[300:]).split(), []
    for start in range(0, 160_000, 20_000):
        short = [" ".join(words[at : at + 100]) for at in range(start, start + 10_000, 100)]
        long = [" ".join(words[start + 10_000 : start + 20_000])]
        times.append(
            (seconds(lambda texts: list(weigh(texts)), long), seconds(lambda texts: list(weigh(texts)), short))
        )
    return result | {"growth": {"n": len(times), **ratio(*zip(*times, strict=True))}}


OF_A_FILTER: dict[str, Callable[[Filter, int | None], dict[str, Any]]] = {
    "clean": clean,
    "evader": partial(attacked, "evader"),
    "bare": partial(attacked, "evader", is_guarded=False),
    "standard": partial(attacked, "standard"),
    "informed": informed,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("subject", choices=["sms_spam", "injection", "offensive", "doubt", "speed"])
    parser.add_argument("parts", nargs="*", help=f"for a filter: any of {', '.join(OF_A_FILTER)}; all by default")
    parser.add_argument("--limit", type=int, help="the most texts to attack")
    arguments = parser.parse_args()
    name = f"guard-{arguments.subject}"
    if arguments.subject in ("doubt", "speed"):
        save_result(name, {"doubt": doubt, "speed": speed}[arguments.subject](arguments.limit))
        return
    found, path = Filter(arguments.subject), RESULTS / f"{name}.json"
    for part in arguments.parts or OF_A_FILTER:
        result = OF_A_FILTER[part](found, arguments.limit)
        print(part, result)
        save_result(name, (read_json_object(path) if path.exists() else {}) | {"model": found.name, part: result})


if __name__ == "__main__":
    main()
