"""What to run after a run."""

import shlex
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

from textattack_disp.options import Description, flag
from textattack_disp.registry.attacks import STANDARD_BUDGET
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.registry.options import split_list, split_options
from textattack_disp.results.figures import Summary
from textattack_disp.results.judgement import helps, why_no_verdict
from textattack_disp.results.record import Record


class Step(NamedTuple):
    why: str
    command: str | None = None


def next_step(summary: Summary, folder: Path) -> Step:
    record, judgement = summary.settings, summary.judgement
    if not summary.complete or not judgement:
        return _again(record, "Finish the run", out=str(folder))
    baseline, judged = summary.baseline(judgement.threat), judgement.defenses.values()
    if record.query_budget and (baseline.is_untried or any(helps(d) and "budget" in d.objections for d in judged)):
        return _again(record, "Give the attacks more queries", query_budget=STANDARD_BUDGET)
    if baseline.is_untried:
        return Step("Check that the texts are English, and that --keep leaves the attacks some words to change.")
    if why_no_verdict(summary, baseline):
        return Step("Check that the data has several classes, and that --label-map matches them to the model's.")
    if record.defenses and not record.undefended:
        return _again(record, "Add the undefended model", defenses=("none", *record.defenses), out=str(folder))
    if judgement.threat != "adaptive" and judged:
        why = "Let the attacker query the defended model"
        return _again(record, why, threat=("transfer", "adaptive"), out=str(folder))
    if name := judgement.recommended:
        is_own_guard = split_options(name)[0] == "guard"
        place = str(folder / "guard") if is_own_guard else name
        how = f" with load_defense({place!r}).wrap(model)" if is_own_guard or name in DEFENSES.own else ""
        return Step(f"Put {name} before the model{how}. Export the texts that fooled it:", _export(folder))
    half, harmless = (record.attackable or 0) // 2, (record.rows or 0) - (record.attackable or 0)
    if record.lacks_guard and min(half / 10, harmless / 140) >= 1 and half < baseline.attacked:
        return _again(record, "Attack fewer rows, so that a guard can be fitted on the rest", limit=half)
    if needed := judgement.examples_needed:
        rows = record.attackable or record.rows or (needed if record.limit else 0)
        if rows > baseline.attacked and (record.limit or rows) < min(needed, rows):
            return _again(record, "Use a larger sample", limit=min(needed, rows))
        why = f"Every row was used, so run again on a file with about {needed:,} rows to attack."
        return Step(f"{why} Meanwhile, export the texts that fooled the model:", _export(folder))
    if not any(row.fooled for row in summary.defenses) and "standard" not in record.attacks:
        return _again(record, "Try the strongest attack", attacks=("standard",), out=str(folder))
    has_weights = not record.from_objects and ".py:" not in record.model
    harden = "`textattack-disp harden` trains the model against such attacks. " if has_weights else ""
    return Step(f"{harden}Export the texts that fooled the model, to read or train on:", _export(folder))


def _export(folder: Path) -> str:
    return shlex.join(["textattack-disp", "report", str(folder), "--texts", str(folder / "fooled.csv")])


def _again(record: Record, why: str, **changes: Any) -> Step:
    """The run's own command, with the changes. It goes to a new folder unless they name `out`."""
    if record.from_objects:
        shown = [f"{key}={','.join(value) if isinstance(value, tuple) else value!r}" for key, value in changes.items()]
        return Step(f"{why}: call again with {', '.join(shown)}{'' if 'out' in changes else ' and another out'}.")
    # An old folder's default defences are not today's.
    is_usual = not record.named_defenses and record.spared is not None
    values, defaults = asdict(record) | ({"defenses": ()} if is_usual else {}) | changes, asdict(Description())
    words = ["textattack-disp", "audit"]
    for option in fields(Description):
        if (value := values[option.name]) != defaults[option.name] and (value is not None or option.name == "limit"):
            items = [f"{key}={to}" for key, to in value.items()] if isinstance(value, dict) else value
            items = items if isinstance(items, list | tuple) else ["all" if value is None else str(value)]
            # A folder's name may hold a comma, and then needs a flag to itself.
            is_joined = option.metadata["resume"] == "adds" and split_list(",".join(items)) == list(items)
            for item in items if option.metadata["repeats"] and not is_joined else [",".join(items)]:
                words += _flag(option.name, item)
    return Step(f"{why}:", shlex.join(words + (_flag("out", changes["out"]) if "out" in changes else [])))


def _flag(name: str, value: str) -> list[str]:
    return [f"{flag(name)}={value}"] if value.startswith("-") else [flag(name), value]
