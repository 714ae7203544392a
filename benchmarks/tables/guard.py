"""The tables of docs/guard.md."""

from typing import Any

from benchmarks.guard_attacks import INFORMED
from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure

_TASKS = ("sms_spam", "injection", "offensive")


def _filters() -> dict[str, dict[str, Any]]:
    return {f"{(found := result(f'guard-{task}'))['model']}, `{task}`": found for task in _TASKS}


def _with_n(part: dict[str, Any], name: str) -> str:
    return f"{figure(part, name)}, n = {part['n']}" if name in part else ""


def guard_headline() -> str:
    rows = []
    for name, found in _filters().items():
        clean = found["clean"]
        for defense, part in (("none", found["bare"]), ("`guard`", found["evader"])):
            own = [figure(clean, "guaranteed"), figure(clean["false_positives"]["test"], "added")]
            left = (figure(part, key) if key in part else "" for key in ("after_1", "after_10", "after_100"))
            rows.append([name, defense, part["n"], *left, *(own if defense != "none" else ["", ""])])
    levels = ("1 try, %", "10 tries, %", "100 tries, %", "guaranteed, %", "false positives added, %")
    return markdown(["filter", "defence", "n", *levels], rows)


def guard_attacked() -> str:
    rows = []
    for name, found in _filters().items():
        clean, evader, standard = found["clean"], found["evader"], found.get("standard", {})
        beaten = len(evader["guaranteed_lost"]), ", ".join(standard.get("guaranteed_lost", ())) or "none"
        rows.append(
            [
                name,
                clean["source"],
                _with_n(standard, "left"),
                f"`evader`: {beaten[0] or 'none'}" + f"; `standard`: {beaten[1]}" * bool(standard),
            ]
        )
    return markdown(["filter", "evidence from", "`standard`, %", "guaranteed texts lost"], rows)


def guard_false_positives() -> str:
    rows = [
        [
            name if kind == "test" else "the same, `harmless_hard`",
            part["n"],
            figure(part, "own"),
            figure(part, "added"),
            *(figure(found["clean"], key) if kind == "test" else "" for key in ("one", "four", "reviews")),
        ]
        for name, found in _filters().items()
        for kind, part in found["clean"]["false_positives"].items()
    ]
    alone = ["one text, %", "four joined (2,000 draws), %", "200 IMDb reviews, %"]
    return markdown(["filter", "n", "the model's own, %", "added, %", *alone], rows)


def guard_informed() -> str:
    parts = {name: found["informed"] for name, found in _filters().items() if "informed" in found}
    header = [f"{name}, still blocked, % (n = {part['n']})" for name, part in parts.items()]
    return markdown(
        ["attack", *header], [[each, *(figure(part, each) for part in parts.values())] for each in INFORMED]
    )


def doubt() -> str:
    found = result("guard-doubt")
    names = ("clean_accuracy", "worst_case_accuracy", "share_recovered")
    rows = [[f"`{row['defense']}`", row["n"], *(figure(row, name) for name in names)] for row in found["rows"]]
    return markdown(["defence", "n", "clean, %", "under attack, %", "recovered, %"], rows) + (
        f"\nOf all {found['n']} clean rows, `doubt` rejects {figure(found, 'rejected')}%, "
        f"with {found['passes']:.2f} passes of the model for each.\n"
    )


def guard_speed() -> str:
    named = {"growth": "the evidence of 10,000 words of IMDb, against as many in 100 texts"}
    rows = [
        [named.get(name, f"the guard against DistilBERT, {name}"), part["n"], figure(part, "ratio", 1, 3)]
        for name, part in result("guard-speed").items()
    ]
    return markdown(["work", "n", "ratio of times"], rows)


TABLES = (guard_headline, guard_attacked, guard_false_positives, guard_informed, doubt, guard_speed)
