from itertools import product

import pytest

from textattack_disp.report.run import Run
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.trials import Trial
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
    `e`dited, fooled by a `d`isguise or by `p`adding, held until the `b`udget, or `x` for an error.
    Example i has label i % 2, and falls after 10 (i + 1) queries.
    """

    def planted(defenses, name="run", threats=("adaptive",), first=0, **settings):
        folder, n = RunFolder(tmp_path / name), len(next(iter(defenses.values())))
        record = {"model": "m", "data": "my data.csv", "class_names": ["bad", "good"], "examples": n, "limit": n}
        record |= {"attacks": ["standard"], "defenses": list(defenses), "threats": list(threats), "rows": 5_000}
        record["precision"] = None
        with folder.writing(record | settings):
            for threat, (defense, fates) in product(threats, defenses.items()):
                trials = [_trial(i, defense, threat, fate) for i, fate in enumerate(fates, start=first)]
                folder.append(trials[0].cell, trials, {"restored": n, "defense_seconds": n * 0.002})
        return Run(folder.path)

    return planted


def _trial(example, defense, threat, fate):
    original, label = TEXT.format(example), example % 2
    perturbed = original.replace("good", "g\u200bo\u043ed") if fate in "fd" else original + " Hello." * (fate == "p")
    return Trial(
        *(example, "standard", defense, threat, label, [original], [perturbed], [perturbed]),
        clean_prediction=1 - label if fate == "w" else label,
        prediction=None if fate == "x" else 1 - label if fate in "wfdp" else label,
        queries=0 if fate == "x" else 10 * (example + 1),
        attack_edits=[edits_between(original, perturbed)],
        edits=[[]],
        clean_edits=[edits_between(original, original.replace("film", "movie")) if fate == "e" else []],
        score=0.0,
        clean_score=0.0,
        error="ValueError" if fate == "x" else None,
        trick={"d": "homoglyph+invisible", "p": "padding"}.get(fate),
        ending="budget" if fate == "b" else None,
    )


@pytest.fixture
def run(tmp_path):
    """A finished run on hostile text, in which `none` always falls and the defence holds three times in four."""
    folder = RunFolder(tmp_path / "run")
    settings = {"model": "<i>m</i>", "data": "d.csv", "threats": ["transfer"], "class_names": ["bad", "good"]}
    with folder.writing({**settings, "examples": 4}):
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
