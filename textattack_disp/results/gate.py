"""--fail-under: a run as a test that passes or fails."""

from textattack_disp.errors import InputError
from textattack_disp.report.run import Run
from textattack_disp.report.tables import Figures


class GateError(AssertionError):
    """A run fell short of `fail_under`.

    Args:
        reasons: Each way in which it did.
        run: The run, with its results.
    """

    def __init__(self, reasons: list[str], run: Run) -> None:
        super().__init__("; ".join(reasons))
        self.reasons, self.run = reasons, run


def check_gate(run: Run, floor: float | None) -> None:
    if floor is not None and (reasons := shortfalls(run.summary, floor)):
        raise GateError(reasons, run)


def as_share(floor: float) -> float:
    if not 0 <= floor <= 100:
        raise InputError(f"--fail-under takes a share up to 1, or a percentage above 1, not {floor}")
    return floor / 100 if floor > 1 else floor


def shortfalls(summary: Figures, floor: float) -> list[str]:
    """Why the run fails. `none` is only the baseline, unless it is the only defence."""
    if not summary["complete"]:
        return ["the run is not finished"]
    rows = [row for row in summary["defenses"] if row["defense"] != "none"] or summary["defenses"]
    reasons = []
    for row in rows:
        # An attack that only some defences faced is not in the worst case, but counts against those.
        cells = [c for c in summary["cells"] if (c["defense"], c["threat"]) == (row["defense"], row["threat"])]
        worst = min([row.get("worst_case_accuracy", 1.0), *(cell["accuracy"] or 0.0 for cell in cells)])
        if worst < floor:
            name = f"{row['defense']} ({row['threat']})"
            reasons.append(f"the worst-case accuracy of {name} is {worst:.1%}, under {floor:.1%}")
    return reasons
