"""Whether each defence helps, what speaks against it, and which one to use."""

import math
from collections.abc import Mapping
from itertools import count
from typing import Any

from textattack_disp.registry.attacks import STANDARD_BUDGET
from textattack_disp.report.tables import Figures, of_threat, threats_in
from textattack_disp.results.checks import MAX_CLEAN_EDITS, MAX_CLEAN_LOSS
from textattack_disp.results.statistics import Z

# A defence does not help once a gain of this much is ruled out.
WORTHWHILE_GAIN = 0.05
_WIDEST_HALF_INTERVAL = 0.11
_MISLEADING = ("weak-adaptive", "unstable-outputs")


def judge(summary: Figures, query_budget: int | None) -> dict[str, Any] | None:
    """Under the adaptive threat model if the run has it. None if no example has faced the attacks yet."""
    threat = next((t for t in threats_in(summary) if of_threat(summary, "defenses", t)[0].get("attacked")), None)
    if threat is None:
        return None
    rows = of_threat(summary, "defenses", threat)
    judged = {
        row["defense"]: {"effect": _effect(row), "objections": _objections(row, summary, query_budget)}
        for row in rows
        if "worst_case_gain" in row
    }
    sound = [row for row in rows if judged.get(row["defense"]) == {"effect": "helps", "objections": []}]
    may_recommend = summary["complete"] and threat == "adaptive" and not labels_in_doubt(summary)
    best = max(sound, key=lambda row: row["worst_case_gain"], default=None) if may_recommend else None
    return {
        "threat": threat,
        "defenses": judged,
        "recommended": best and best["defense"],
        "examples_needed": _examples_needed(rows, judged),
    }


def labels_in_doubt(summary: Figures) -> bool:
    return any(warning["check"] == "labels" for warning in summary["warnings"])


def is_bypassed(row: Figures) -> bool:
    """Whether fewer disguises won behind the defence, beyond chance, while the worst case did not clearly improve."""
    fell = "disguised_change" in row and row["disguised_change_interval"][1] < 0
    return fell and row["fooled"] > row["disguised"] and _effect(row) != "helps"


def _effect(row: Figures) -> str:
    low, high = row["worst_case_gain_interval"]
    if low > 0:
        return "helps"
    return "hurts" if high < 0 else "none" if high < WORTHWHILE_GAIN else "unclear"


def _objections(row: Figures, summary: Figures, query_budget: int | None) -> list[str]:
    """Only what the sample shows beyond chance."""
    checks = {w["check"] for w in summary["warnings"] if w.get("defense") == row["defense"]}
    more_alarms = row.get("false_positive_change_interval") or [0]
    found = {
        "clean-loss": "clean-loss" in checks,
        "false-positives": more_alarms[0] > 0 and row["false_positive_change"] > MAX_CLEAN_LOSS,
        "clean-edits": (row["clean_edits_per_1000_words_interval"] or [0])[0] > MAX_CLEAN_EDITS,
        # An error counts as wrong, so on the undefended model it would pass for the defence's gain.
        "errors": any(w["check"] == "errors" and w["defense"] == "none" for w in summary["warnings"]),
        "budget": "budget" in checks and (query_budget or STANDARD_BUDGET) < STANDARD_BUDGET,
        "misleads": not checks.isdisjoint(_MISLEADING),
    }
    return [name for name, holds in found.items() if holds]


def _examples_needed(rows: list[Figures], judged: Mapping[str, Figures]) -> int | None:
    """The first round size at which outcomes like these would settle every doubt. None if this one does."""
    factors = []
    for row in rows:
        low, high = row["worst_case_accuracy_interval"]
        if (half := (high - low) / 2) > _WIDEST_HALF_INTERVAL:
            factors.append((half / 0.1) ** 2)
        if judged.get(row["defense"], {}).get("effect") == "unclear":
            factors.append(_pairs_needed(row) / row["attacked"])
    return 100 * math.ceil(rows[0]["n"] * max(2, *factors) / 100) if factors else None


def _pairs_needed(row: Figures) -> int:
    low, high = row["worst_case_gain_interval"]
    n, gain = row["attacked"], row["worst_case_gain"]
    # The interval is that of `paired_difference`, which adds two pairs that differ.
    variance = max(0, ((high - low) / 2 * (n + 2) / Z) ** 2 - 2) / n
    # Narrower than would just do, so that the next run is likely to.
    wanted = max(abs(gain), WORTHWHILE_GAIN - gain) / 1.4
    return next(size for size in count(int(n), 10) if Z * math.sqrt(size * variance + 2) / (size + 2) <= wanted)
