"""The parts of `harden`, side by side."""

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure


def hardening_parts() -> str:
    run = result("hardening")
    return markdown(
        [f"n = {run['n']}", "clean", "under attack", "gain over the search alone, paired"],
        ([name, *(figure(row, key) for key in ("clean", "accuracy", "gain"))] for name, row in run["variants"].items()),
    )


TABLES = (hardening_parts,)
