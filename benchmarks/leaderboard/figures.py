"""Shares, paired gains and groups, from the outcomes of the cells' texts."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from benchmarks.leaderboard.summaries import Outcome
from textattack_disp.results.bootstrap import ratio
from textattack_disp.results.statistics import Figure, mean_change, mean_share

# For each row, a score from 0 to 1 for each of the first texts.
Scores = Mapping[str, Sequence[float]]


def text_count(outcomes: Sequence[Outcome]) -> int:
    return round(sum(outcome.get("of", 1) for outcome in outcomes))


def share(outcomes: Sequence[Outcome], name: str = "right") -> Figure | None:
    """The attacked copies of one sentence are resampled together."""
    if outcomes and "of" in outcomes[0]:
        return ratio([(outcome[name], outcome["of"]) for outcome in outcomes])
    return mean_share(outcome[name] for outcome in outcomes)


def gain(after: Sequence[Outcome], before: Sequence[Outcome]) -> Figure | None:
    """Paired, over the texts that both have."""
    pairs = list(zip(after, before, strict=False))
    if pairs and "of" in after[0]:
        return ratio([(new["right"] - old["right"], new["of"]) for new, old in pairs])
    return mean_change((new["right"] for new, _ in pairs), (old["right"] for _, old in pairs))


def is_ahead(scores: Scores, row: str, other: str) -> bool:
    """Whether the paired interval lies above zero, on the texts that both have."""
    shared = min(len(scores[row]), len(scores[other]))
    change = mean_change(scores[row][:shared], scores[other][:shared])
    return change is not None and change.low > 0


def groups(scores: Scores) -> list[list[str]]:
    """Best first. A group is the best row that is left, and every row that it is not clearly ahead of."""
    left, found = sorted(scores, key=lambda row: -fmean(scores[row])), []
    while left:
        found.append([row for row in left if not is_ahead(scores, left[0], row)])
        left = [row for row in left if row not in found[-1]]
    return found


def are_apart(scores: Scores, upper: Sequence[str], lower: Sequence[str]) -> bool:
    return all(is_ahead(scores, row, other) for row in upper for other in lower)
