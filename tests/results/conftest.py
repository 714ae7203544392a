from dataclasses import replace
from itertools import product

import pytest

from textattack_disp.report.run import Run
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.record import Record
from textattack_disp.results.trials import Cell, Trial
from textattack_disp.text.diff import edits_between

PREFIXES = [
    "=1+1",
    "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">",
    "\x1b[31m",
    "so",
]
DEFENSE = "<b>x</b>_|$.py:f"
TEXT = "number {} is a good film, and all who saw it said so at length"


@pytest.fixture
def plant(tmp_path):
    """Makes a run from what happens to each example behind each defence.

    A defence is a string with a letter an example: `h`eld, `f`ooled, `w`rong when clean, held with a clean word
    `e`dited, fooled by a `d`isguise or by `p`adding, held until the `b`udget, `u`ntried, or `x` for an error.
    Example i has label i % 2, unless `labels` says otherwise, and falls after 10 (i + 2) queries.
    `tries` adds the evader: for each defence, the try at which each example falls, or 0 where it holds.
    """

    def planted(defenses, name="run", threats=("adaptive",), first=0, tries=None, labels=None, **settings):
        folder, n = RunFolder(tmp_path / name), len(next(iter(defenses.values())))
        record = {"model": "m", "data": "my data.csv", "examples": n, "spared": 0, "limit": n, "rows": 5_000}
        record |= {"attacks": ("evader", "standard")[not tries :], "defenses": (*defenses,), "threat": (*threats,)}
        record |= {"named_defenses": (*defenses,), "undefended": "none" if "none" in defenses else None}
        _begin(folder, record | settings)
        for threat, (defense, fates) in product(threats, defenses.items()):
            trials = [_trial(i, defense, threat, fate, labels) for i, fate in enumerate(fates, start=first)]
            if tries:
                evaded = map(_evaded, trials, tries[defense])
                folder.append(Cell("evader", defense, threat), evaded, {})
            folder.append(trials[0].cell, trials, {"restored": n, "defense_seconds": n * 0.002})
        return Run(folder.path)

    return planted


def _begin(folder, settings):
    with folder.locked():
        folder.write_record(Record(class_names=("bad", "good"), classes=2, **settings))


def _evaded(trial, tries):
    prediction = 1 - trial.label if tries else trial.clean_prediction
    perturbed = (trial.original[0].upper(),) if tries else trial.original
    changes = {"perturbed": perturbed, "restored": perturbed, "attack_edits": [[]], "trick": "font" if tries else None}
    return replace(trial, attack="evader", prediction=prediction, tries=tries or 100, **changes)


def _trial(example, defense, threat, fate, labels):
    original, label = TEXT.format(example), labels[example] if labels else example % 2
    perturbed = original.replace("good", "g\u200bo\u043ed") if fate in "fd" else original + " Hello." * (fate == "p")
    return Trial(
        *(example, "standard", defense, threat, label, (original,), (perturbed,), (perturbed,)),
        clean_prediction=1 - label if fate == "w" else label,
        prediction=None if fate == "x" else 1 - label if fate in "wfdp" else label,
        queries={"x": 0, "u": 1}.get(fate, 10 * (example + 2)),
        attack_edits=[edits_between(original, perturbed)],
        edits=[[]],
        clean_edits=[edits_between(original, original.replace("film", "movie")) if fate == "e" else []],
        score=0.0,
        clean_score=0.0,
        error="ValueError" if fate == "x" else None,
        trick={"d": "homoglyph+invisible", "p": "padding"}.get(fate),
        ending="budget" if fate in "bu" else None,
    )


@pytest.fixture
def run(tmp_path):
    """A finished run on hostile text, in which `none` always falls and the defence holds three times in four."""
    folder = RunFolder(tmp_path / "run")
    settings = {"model": "<i>m</i>", "data": "d.csv", "threat": ("transfer",), "attacks": ("disp-swap",), "examples": 4}
    _begin(folder, settings | {"undefended": "none", "named_defenses": ("none", DEFENSE)})
    with folder.locked():
        for example, prefix in enumerate(PREFIXES):
            original, perturbed = f"{prefix} good film", f"{prefix} godo film"
            for defense in ("none", DEFENSE):
                restored = original if defense != "none" and example else perturbed
                texts = {"original": [original], "perturbed": [perturbed], "restored": [restored]}
                trial = Trial(
                    *(example, "disp-swap", defense, "transfer", 1),
                    **texts,
                    clean_prediction=1,
                    prediction=int(restored == original),
                    queries=11,
                    error=None,
                    score=0.0,
                    clean_score=0.0,
                    clean_edits=[[]],
                    attack_edits=[edits_between(original, perturbed)],
                    edits=[edits_between(perturbed, restored)],
                )
                folder.append(trial.cell, [trial], {})
        folder.write_summary()
    return folder.path
