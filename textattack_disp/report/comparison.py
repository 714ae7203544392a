"""Several runs on the same examples, ranked by what is left under attack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from textattack_disp.options import THREATS
from textattack_disp.report.plots import Curves, curves
from textattack_disp.report.tables import Table, attack_versions, measure, notes
from textattack_disp.report.verdict import Verdict
from textattack_disp.results.figures import Summary
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.judgement import WORTHWHILE_GAIN, why_no_verdict
from textattack_disp.results.outcomes import attacked, curve_levels, false_alarms
from textattack_disp.results.pairing import Change, PairedRuns
from textattack_disp.results.statistics import Figure, mean_share
from textattack_disp.results.wording import exact, listed, points, rounded
from textattack_disp.text.printable import printable


@dataclass(frozen=True)
class Place:
    """One run's place. `score` is the mean over the levels of what is left, and `rank` is None if it has no verdict."""

    name: str
    rank: int | None
    tied_with: list[str]
    score: Figure | None
    clean: Figure | None
    false_positives: Figure | None
    levels: dict[str, Figure | None]


class Standings:
    """The runs behind one defence, under one threat model. A tie is a paired difference whose interval holds 0."""

    def __init__(self, paired: PairedRuns, group: tuple[str, str], summaries: Mapping[str, Summary]) -> None:
        self._paired, self.group, self._summaries, self.levels = paired, group, summaries, paired.levels(group)
        self._rows = {name: attacked(paired.examples(name, group)) for name in summaries}
        self.unranked = {name: why for name, summary in summaries.items() if (why := self._why_unranked(summary))}
        scores = {name: fmean(row.left(*self.levels) for row in rows) for name, rows in self._rows.items()}
        self.order = sorted((name for name in scores if name not in self.unranked), key=lambda name: -scores[name])
        ranks: dict[str, int] = {}
        for index, name in enumerate(self.order):
            # A rank is shared with those that tie with its best.
            leader = self.order[max(ranks.values()) - 1] if ranks else name
            ranks[name] = ranks.get(leader, 1) if self._tie(leader, name) else index + 1
        self.places = [self._place(name, ranks.get(name)) for name in (*self.order, *self.unranked)]

    def change(self, name: str, since: str) -> Change:
        return self._paired.change(name, since, self.group, *self.levels)

    def table(self) -> Table:
        ranks = [place.rank for place in self.places]
        rows = [
            [
                "-" if place.rank is None else f"{place.rank}{' (tie)' * (ranks.count(place.rank) > 1)}",
                place.name,
                rounded(place.clean),
                rounded(place.false_positives, 1),
                *map(rounded, place.levels.values()),
                rounded(place.score) if len(self.levels) > 1 else "",
            ]
            for place in self.places
        ]
        header = ["rank", "model", "clean", "false positives", *(level.name for level in self.levels), "mean"]
        title = f"What is left of the {measure(next(iter(self._summaries.values())).settings)}, {self.where}"
        caption = f"The rank goes by the mean over the levels of attack, paired by example. {self._provenance()}"
        return Table(title, caption, header, rows, names=2).without_empty_columns()

    def differences(self) -> Table:
        rows = []
        for first, second in combinations(self.order, 2):
            change, outcome = self.change(first, second), "a tie" if self._tie(first, second) else "ahead"
            rows.append([f"{first} minus {second}", outcome, *map(exact, change)])
        header = ["", "outcome", "left under attack", "clean", "false positives"]
        title = f"Paired differences in points, {self.where}"
        return Table(title, self._provenance(), header, rows, names=2).without_empty_columns()

    def curves(self) -> Curves | None:
        steps = curve_levels(self.levels)
        lines = {
            place.name: [place.clean, *(mean_share(row.left(at) for row in self._rows[place.name]) for at in steps)]
            for place in self.places
        }
        return curves(f"What is left against the evader's tries, {self.where}", [at.tries or 0 for at in steps], lines)

    @property
    def where(self) -> str:
        defense, threat = self.group
        return ("undefended" if defense == "none" else f"behind {defense}") + " (transfer)" * (threat == "transfer")

    def _tie(self, name: str, other: str) -> bool:
        return (left := self.change(name, other).left).low <= 0 <= left.high

    def _why_unranked(self, summary: Summary) -> str | None:
        defense = summary.settings.undefended if self.group[0] == "none" else self.group[0]
        rows = (row for row in summary.defenses_under(self.group[1]) if row.defense == defense)
        return next((why_no_verdict(summary, row) for row in rows), None)

    def _place(self, name: str, rank: int | None) -> Place:
        rows, record = self._rows[name], self._summaries[name].settings
        return Place(
            name,
            rank,
            [other for other in self.order if rank and other != name and self._tie(name, other)],
            mean_share(row.left(*self.levels) for row in rows),
            mean_share(row.clean.clean_correct for row in rows),
            mean_share(false_alarms(self._paired.examples(name, self.group), record)),
            {level.name: mean_share(row.left(level) for row in rows) for level in self.levels},
        )

    def _provenance(self) -> str:
        records, threat = {name: summary.settings for name, summary in self._summaries.items()}, self.group[1]
        models = "; ".join(f"{name} is {record.model}" for name, record in records.items() if name != record.model)
        n, rows = len(self._paired.keys), len(next(iter(self._rows.values())))
        return (
            f"Threat model: {threat} ({THREATS[threat]}). "
            f"{attack_versions(next(iter(records.values())), [level.attack for level in self.levels])}"
            f"{f'Victims: {models}. ' if models else ''}"
            f"Data: {listed(list(dict.fromkeys(record.data for record in records.values())))}, n = {n}"
            f"{f', of which {rows} are attacked' if rows < n else ''}. Brackets hold 95% intervals."
        )


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    standings: Sequence[Standings]
    """The first is that of the verdict."""

    @property
    def tables(self) -> list[Table]:
        return [table for each in self.standings for table in (each.table(), each.differences()) if table.rows]


def compare(folders: Mapping[str, RunFolder], summaries: Mapping[str, Summary], *, with_first: bool) -> Comparison:
    """`with_first` also holds each run against the first, as today's is held against last week's."""
    paired = PairedRuns(folders)
    standings = [Standings(paired, group, summaries) for group in paired.groups]
    main, (first, *later) = standings[0], summaries
    findings = [(name, f"It is not ranked, since {why}.") for name, why in main.unranked.items()]
    if with_first and first not in main.unranked:
        findings += [(name, _finding(main.change(name, first), first)) for name in later if name not in main.unranked]
    elif len(main.order) > 1 and main.change(*main.order[:2]).has_more_false_positives:
        findings.append((main.order[0], f"It pays for its place with more false positives than {main.order[1]}."))
    advised = [
        f"{s.judgement.recommended} for {n}" for n, s in summaries.items() if s.judgement and s.judgement.recommended
    ]
    if advised:
        findings.append(("Recommendation", f"Use {listed(advised)}."))
    warnings = [
        *paired.warnings(is_one_model=with_first),
        *(f"{name}: {note}" for name, own in summaries.items() for note in notes(own)),
    ]
    findings = [(printable(topic), printable(text)) for topic, text in findings]
    return Comparison(
        Verdict(printable(_headline(main)), main.table(), findings, [*map(printable, warnings)]), standings
    )


def _headline(standings: Standings) -> str:
    best = [place.name for place in standings.places if place.rank == 1]
    where = standings.where.replace("undefended", "without a defence")
    where = where[0].upper() + where[1:]
    if len(standings.order) < 2:
        return "Fewer than two of the models have a verdict, so there is no ranking."
    if len(best) == len(standings.order):
        return f"{where}, the sample cannot tell the models apart, so they tie."
    if len(best) > 1:
        return f"{where}, {listed(best)} tie as the hardest to fool."
    lead = standings.change(*standings.order[:2]).left
    return f"{where}, {best[0]} is the hardest to fool, and leads {standings.order[1]} by {points(lead)}."


def _finding(change: Change, first: str) -> str:
    low, high = change.left.low, change.left.high
    if low > 0 or high < 0:
        opening = f"It is {'harder' if low > 0 else 'easier'} to fool than {first}"
    elif max(-low, high) < WORTHWHILE_GAIN:
        opening = f"It is about as easy to fool as {first}"
    else:
        opening = f"The sample is too small to tell it from {first}"
    price = ", but has more false positives" if change.has_more_false_positives else ""
    return f"{opening}{price}. What is left changes by {points(change.left)}, and clean by {points(change.clean)}."
