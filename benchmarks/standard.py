"""`standard` and its members. Each experiment is one `benchmark` run in runs/, and resumes if stopped.

Searches follow the victim in int8. Close calls and all reported predictions are float32.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.special import softmax

from benchmarks.common import PRECISION, RUNS, SST2, VICTIM, data_file, save_result
from textattack_disp import benchmark
from textattack_disp.cli.terminal import showing_progress
from textattack_disp.results.trials import read_trials
from textattack_disp.victims.base import Victim
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.reduced import at_precision
from textattack_disp.victims.scores import ScoreOptions


@cache
def _victim() -> Victim:
    return at_precision(as_victim(VICTIM, ScoreOptions()), PRECISION)


def _log_probs(texts: Sequence[str]) -> Any:
    return np.array([prediction.log_probs for prediction in _victim()(texts)])


# False defences, as functions: the attack gets no gradient, and no bare model to transfer from.
def class_only(texts: Sequence[str]) -> Any:
    return _log_probs(texts).argmax(axis=1).tolist()


def rescaled(texts: Sequence[str]) -> Any:
    return softmax(100 * _log_probs(texts), axis=1).astype(np.float32)


def rounded(texts: Sequence[str]) -> Any:
    return np.exp(_log_probs(texts)).round(1)


def noisy(texts: Sequence[str]) -> Any:
    """The class is right, and the confidence is drawn afresh each time."""
    scores = _log_probs(texts)
    return softmax(scores * np.exp(np.random.default_rng().normal(size=(len(scores), 1))), axis=1)


FALSE_DEFENSES: dict[str, Callable[[Sequence[str]], Any]] = {
    "class-only": class_only,
    "rescaled": rescaled,
    "rounded": rounded,
    "noisy": noisy,
}
DEFAULTS: dict[str, Any] = {"model": VICTIM, "data": SST2, "attacks": ["standard"], "defenses": ["none"], "limit": 100}
EXPERIMENTS: dict[str, dict[str, Any]] = {
    "standard": {"limit": 200},
    **{
        f"standard-{name}": {"model": model, "precision": None, "limit": 100 if model is class_only else 40}
        for name, model in FALSE_DEFENSES.items()
    },
    "synonym": {"attacks": ["synonym"], "limit": 200},
    "synonym-loose": {"attacks": ["synonym(loose=True)"], "limit": 200},
    "charmer": {"attacks": ["charmer"], "limit": 20},
    "latent-pgd": {"attacks": ["latent-pgd"], "limit": 50},
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="+", choices=list(EXPERIMENTS))
    parser.add_argument("--defenses", nargs="+", help="run only these for now; the others can be added later")
    parser.add_argument("--limit", type=int, help="another number of rows; move any earlier run in runs/ aside first")
    arguments = parser.parse_args()
    for name in arguments.experiments:
        chosen = {key: value for key in ("defenses", "limit") if (value := getattr(arguments, key))}
        options: dict[str, Any] = DEFAULTS | {"precision": PRECISION} | EXPERIMENTS[name] | chosen
        data = options.pop("data")
        with showing_progress() as progress:
            run = benchmark(data=data_file(data), **options, threat="adaptive", out=RUNS / name, progress=progress)
        trials = list(read_trials(RUNS / name / "trials.jsonl"))
        wins = [trial for trial in trials if trial.outcome == "fooled"]
        members = Counter((trial.attack, trial.defense, trial.member) for trial in wins)
        summary: dict[str, Any] = run.summary | {"wins": [[*key, count] for key, count in members.most_common()]}
        summary["settings"]["data"] = data
        print(run.table, summary["wins"], sep="\n")
        save_result(name, summary)


if __name__ == "__main__":
    main()
