"""Whether each defence helps, what speaks against it, and which one to use."""

import math
from collections.abc import Mapping, Sequence
from itertools import count

from textattack_disp.registry.attacks import STANDARD_BUDGET
from textattack_disp.results.checks import MAX_CLEAN_EDITS, MAX_CLEAN_LOSS
from textattack_disp.results.figures import DefenseFigures, DefenseJudgement, Effect, Judgement, Summary
from textattack_disp.results.statistics import Figure, Z

# A defence does not help once a gain of this much is ruled out.
WORTHWHILE_GAIN = 0.05
_WIDEST_HALF_INTERVAL = 0.11
_MISLEADING = ("weak-adaptive", "unstable-outputs")


def judge(summary: Summary) -> Judgement | None:
    """Under the adaptive threat model if the run has it. None if no example has faced the attacks yet."""
    threat = next((threat for threat in summary.threats if summary.baseline(threat).attacked), None)
    if threat is None:
        return None
    rows = summary.defenses_under(threat)
    judged = {
        row.defense: DefenseJudgement(
            effect(row.worst_case_gain), _objections(row, summary), effect(row.evader_gain) if row.evader_gain else None
        )
        for row in rows
        if row.worst_case_gain
    }
    sound = [row for row in rows if (own := judged.get(row.defense)) and helps(own) and not own.objections]
    may_recommend = summary.complete and threat == "adaptive" and not why_no_verdict(summary, summary.baseline(threat))
    best = max(sound, key=_total_gain, default=None) if may_recommend else None
    return Judgement(threat, judged, best.defense if best else None, _examples_needed(rows, judged))


def effect(gain: Figure) -> Effect:
    if gain.low > 0:
        return "helps"
    return "hurts" if gain.high < 0 else "none" if gain.high < WORTHWHILE_GAIN else "unclear"


def helps(judged: DefenseJudgement) -> bool:
    """In the worst case, or at least against the evader."""
    return judged.effect == "helps" or (judged.evader_effect == "helps" and judged.effect != "hurts")


def why_no_verdict(summary: Summary, row: DefenseFigures) -> str | None:
    """Why a row's figures under attack say nothing, if they do not."""
    if row.is_untried:
        return "on most texts the attacks had too few queries to try anything, or found nothing to change"
    if row.is_uninformed or any(warning.check == "labels" for warning in summary.warnings):
        return "on this sample it does no better than chance, or than giving one answer to every text"
    return None


def _total_gain(row: DefenseFigures) -> float:
    return sum(gain.value for gain in (row.worst_case_gain, row.evader_gain) if gain)


def _objections(row: DefenseFigures, summary: Summary) -> list[str]:
    """Only what the sample shows beyond chance."""
    checks = {warning.check for warning in summary.warnings if warning.defense == row.defense}
    alarms, edits, record = row.false_positive_change, row.clean_edits_per_1000_words, summary.settings
    found = {
        "clean-loss": "clean-loss" in checks,
        "uninformed": row.is_uninformed,
        "class-loss": row.classes_lost,
        "false-positives": alarms and alarms.low > 0 and alarms.value > MAX_CLEAN_LOSS,
        "clean-edits": edits and edits.low > MAX_CLEAN_EDITS,
        # An error counts as wrong, so on the undefended model it would pass for the defence's gain.
        "errors": any(w.check == "errors" and w.defense == record.undefended for w in summary.warnings),
        "budget": row.is_untried or ("budget" in checks and (record.query_budget or math.inf) < STANDARD_BUDGET),
        "misleads": not checks.isdisjoint(_MISLEADING),
    }
    return [name for name, holds in found.items() if holds]


def _examples_needed(rows: Sequence[DefenseFigures], judged: Mapping[str, DefenseJudgement]) -> int | None:
    """The first round number of attacked rows at which outcomes like these would settle every doubt, if one is left."""
    factors = []
    for row in rows:
        if (worst := row.worst_case_accuracy) and (half := (worst.high - worst.low) / 2) > _WIDEST_HALF_INTERVAL:
            factors.append((half / 0.1) ** 2)
        gains = [gain for gain in (row.worst_case_gain, row.evader_gain) if gain and effect(gain) == "unclear"]
        if gains and not helps(judged[row.defense]):
            factors.append(_pairs_needed(gains[-1], row.attacked) / row.attacked)
    return 100 * math.ceil(rows[0].attacked * max(2, *factors) / 100) if factors else None


def _pairs_needed(gain: Figure, n: int) -> int:
    # The interval is that of `mean_change`, which adds two pairs that differ.
    variance = max(0, ((gain.high - gain.low) / 2 * (n + 2) / Z) ** 2 - 2) / n
    # Narrower than would just do, so that the next run is likely to.
    wanted = max(abs(gain.value), WORTHWHILE_GAIN - gain.value) / 1.4
    return next(size for size in count(n, 10) if Z * math.sqrt(size * variance + 2) / (size + 2) <= wanted)
