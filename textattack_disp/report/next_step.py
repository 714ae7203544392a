"""What to run after a run."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from textattack_disp.registry.attacks import STANDARD_BUDGET
from textattack_disp.report.tables import Figures, of_threat
from textattack_disp.results.judgement import is_bypassed, labels_in_doubt
from textattack_disp.victims.limits import Limits

# The settings that are options of the same name, with the values that need no flag.
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(["split", "label_column", "encoding", "scores", "head", "cutoff", "query_budget", "precision"]),
    **dict.fromkeys(["autoencoder", "epsilon", "surrogate"]),
    **asdict(Limits()),
    "cache": None,
    "seed": 0,
    "half": "second",
    "draws": 5,
    "similarity": "minilm",
    "candidates": 50,
    "perturbations": 1,
}
AUDIT: dict[str, Any] = {"attacks": "standard", "defenses": "none,mend", "threat": "adaptive", "limit": 100}


class Step(NamedTuple):
    why: str
    command: str | None = None


def next_step(summary: Figures, folder: Path) -> Step:
    settings, judgement = summary["settings"], summary["judgement"]
    if not summary["complete"] or not judgement:
        return _again(settings, "Finish the run", out=folder)
    if labels_in_doubt(summary):
        return Step("Check which class each label is matched to, and run again with --label-map if one is wrong.")
    defenses = settings.get("defenses", [])
    if defenses and "none" not in defenses:
        return _again(settings, "Add the undefended model", defenses=",".join(["none", *defenses]), out=folder)
    if judgement["threat"] != "adaptive" and judgement["defenses"]:
        return _again(settings, "Let the attacker query the defended model", threat="transfer,adaptive", out=folder)
    if any(found["effect"] == "helps" and "budget" in found["objections"] for found in judgement["defenses"].values()):
        return _again(settings, "Give the attack more queries", query_budget=STANDARD_BUDGET)
    if bypassed := [row["defense"] for row in of_threat(summary, "defenses", "adaptive") if is_bypassed(row)]:
        return _again(settings, f"See what {bypassed[0]} buys against disguised words alone", attacks="disguise")
    if (needed := judgement["examples_needed"]) and not judgement["recommended"]:
        if (rows := settings.get("rows", needed if settings.get("limit") else 0)) <= settings.get("examples", 0):
            why = f"Every row was used, so run again on a file of about {needed:,} labelled rows."
            return Step(f"{why} Meanwhile, export the texts that fooled the model:", _export(folder))
        return _again(settings, "Use a larger sample", limit=min(needed, rows))
    if not any(row.get("fooled") for row in summary["defenses"]) and "standard" not in settings.get("attacks", []):
        return _again(settings, "Try the strongest attack", attacks="standard", out=folder)
    if name := judgement["recommended"]:
        return Step(
            f"Put {name} before the model. Export the texts that fooled it, to read or train on:", _export(folder)
        )
    has_weights = not settings.get("from_objects") and ".py:" not in settings["model"]
    harden = "`textattack-disp harden` trains the model against such attacks. " if has_weights else ""
    return Step(f"{harden}Export the texts that fooled the model, to read or train on:", _export(folder))


def _export(folder: Path) -> str:
    return shlex.join(["textattack-disp", "report", str(folder), "--texts", str(folder / "fooled.csv")])


def _again(settings: Mapping[str, Any], why: str, **changes: Any) -> Step:
    """The run's own command, with the changes. It goes to a new folder unless they name `out`."""
    if settings.get("from_objects"):
        shown = [f"{key}={value if isinstance(value, int) else str(value)!r}" for key, value in changes.items()]
        return Step(f"{why}: call again with {', '.join(shown)}{'' if 'out' in changes else ' and another out'}.")
    lists = {"attacks": "attacks", "defenses": "defenses", "threat": "threats"}
    options = {name: ",".join(settings.get(key, [])) for name, key in lists.items()} | {"limit": settings.get("limit")}
    options |= changes
    is_audit = options["attacks"] in (AUDIT["attacks"], "disguise") and options["limit"] is not None
    given = {key: value for key, value in {**settings, **settings.get("limits", {})}.items() if key not in changes}
    only = settings.get("only_class")
    flags = [
        ("model", settings["model"]),
        ("data", settings["data"]),
        *(("text_column", column) for column in settings["text_columns"]),
        ("label_map", ",".join(f"{label}={target}" for label, target in settings["label_map"].items()) or None),
        ("only_class", None if only is None else settings["class_names"][only]),
        *((name, given[name]) for name, default in _DEFAULTS.items() if given.get(name, default) != default),
        *((name, value) for name, value in options.items() if name in changes or not is_audit or AUDIT[name] != value),
    ]
    words = [word for name, value in flags if value not in (None, "") for word in _flag(name, str(value))]
    return Step(f"{why}:", shlex.join(["textattack-disp", "audit" if is_audit else "bench", *words]))


def _flag(name: str, value: str) -> list[str]:
    flag = f"--{name.replace('_', '-')}"
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]
