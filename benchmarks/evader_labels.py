"""Draws `evader`'s successes onto a page, to be read. With --lost, records which no longer carry message and label.

It first audits several filters, and resumes if stopped. Only row numbers are committed, and no text.
"""

from argparse import ArgumentParser
from html import escape
from random import Random

from benchmarks.common import RUNS, SST2, data_file, save_result
from benchmarks.evader_filters import FILTERS, word_tfidf
from textattack_disp import audit
from textattack_disp.results.statistics import proportion
from textattack_disp.results.trials import Trial, read_trials

TASKS, EACH = ("sms_spam", "offensive", "injection", "sst2"), 25
FOLDER, _ROWS = RUNS / "evader", 150
# A winning text is shown as a browser would show it, so nothing in it may run or load.
_HEAD = """<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<body style="font:17px sans-serif; white-space:pre-wrap">"""


def drawn(task: str) -> list[tuple[str, Trial]]:
    """Wins against any of the task's models, each from another row."""
    options = {"attacks": "evader", "defenses": "none", "limit": _ROWS, "out": FOLDER / task}
    if task in FILTERS:
        models = {name: fit(task) for name, fit in FILTERS[task].items()}
        audit(models, data_file(f"{task}/test.jsonl.gz"), only_class=1, **options)
    else:
        audit(word_tfidf(task), data_file(SST2), **options)
    files = sorted((FOLDER / task).rglob("trials.jsonl"))
    wins = [(file.parent.name, trial) for file in files for trial in read_trials(file) if trial.outcome == "fooled"]
    Random(0).shuffle(wins)
    first: dict[int, tuple[str, Trial]] = {}
    for model, trial in wins:
        first.setdefault(trial.example, (model, trial))
    return list(first.values())[:EACH]


def _shown(number: int, trial: Trial) -> str:
    text = trial.perturbed[0] if "html-" in (trial.trick or "") else escape(trial.perturbed[0])
    original = f"<details><summary>the original</summary>{escape(trial.original[0])}</details>"
    return f"<hr><div><b>{number}.</b> {text}</div>{original}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--lost", nargs="*", type=int, help="the numbers on the page whose message or label is lost")
    parser.add_argument("--judge", default="model-labelled", help="how the verdicts were made")
    arguments = parser.parse_args()
    wins = [(task, model, trial) for task in TASKS for model, trial in drawn(task)]
    if arguments.lost is None:
        page = _HEAD + "".join(_shown(number, trial) for number, (*_, trial) in enumerate(wins, 1))
        (FOLDER / "successes.html").write_text(page, encoding="utf-8")
        print(f"Wrote {FOLDER / 'successes.html'}")
        return
    if strays := set(arguments.lost) - set(range(1, len(wins) + 1)):
        parser.error(f"the page has no number {min(strays)}")
    read = [
        {"task": task, "model": model, "row": trial.example, "trick": trial.trick, "kept": number not in arguments.lost}
        for number, (task, model, trial) in enumerate(wins, 1)
    ]
    kept = proportion("kept", len(wins) - len(set(arguments.lost)), len(wins))
    save_result("evader-labels", {"judge": arguments.judge, "n": len(wins), **kept, "read": read})


if __name__ == "__main__":
    main()
