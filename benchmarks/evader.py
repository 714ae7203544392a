"""Filters against `evader`, on each task's test split. Each experiment resumes if stopped."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from benchmarks.common import RUNS, SST2, data_file, save_result
from benchmarks.evader_filters import FILTERS, word_tfidf
from textattack_disp import audit

_KEPT = ("defense", "n", "attacked", "right_when_clean", "levels", "tricks")
_FIGURES = ("clean_accuracy_of_attacked", "false_positive_rate")
FOLDER = RUNS / "evader"


def ranking(task: str, limit: int) -> dict[str, Any]:
    models = {name: fit(task) for name, fit in FILTERS[task].items()}
    ranked = _audit(models, f"{task}/test.jsonl.gz", task, defenses="none", only_class=1, limit=limit)
    rows = [
        {key: place[key] for key in ("model", "rank", "tied_with")} | _figures(ranked[place["model"]])[0]
        for place in ranked.summary["ranking"]
    ]
    return {"task": task, "rows": rows}


def behind_mend(limit: int) -> dict[str, Any]:
    run = _audit(word_tfidf("sms_spam"), "sms_spam/test.jsonl.gz", "mend", defenses="mend", only_class=1, limit=limit)
    return {"task": "sms_spam", "rows": _figures(run)}


def sentiment(limit: int) -> dict[str, Any]:
    """No filter, so both classes are attacked and the padding is remarks."""
    return {"task": "sst2", "rows": _figures(_audit(word_tfidf("sst2"), SST2, "sst2", defenses="none", limit=limit))}


def _audit(model: Any, data: str, name: str, **options: Any) -> Any:
    run = audit(model, data_file(data), attacks="evader", similarity="none", out=FOLDER / name, **options)
    print(run.verdict)
    return run


def _figures(run: Any) -> list[dict[str, Any]]:
    return [
        {key: value for key, value in row.items() if key.removesuffix("_interval") in _KEPT + _FIGURES}
        for row in run.summary["defenses"]
    ]


EXPERIMENTS = {task: partial(ranking, task) for task in FILTERS} | {"mend": behind_mend, "sst2": sentiment}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="+", choices=list(EXPERIMENTS))
    parser.add_argument("--limit", type=int, default=150, help="the most rows to attack")
    arguments = parser.parse_args()
    for experiment in arguments.experiments:
        save_result(f"evader-{experiment}", EXPERIMENTS[experiment](arguments.limit))
