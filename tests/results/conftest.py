import pytest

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
