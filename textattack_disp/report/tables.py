"""A summary as tables of plain text, for the terminal, the page and the exports alike."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from more_itertools import map_reduce

from textattack_disp.options import THREATS
from textattack_disp.registry.attacks import ATTACKS, STANDARD_BUDGET
from textattack_disp.registry.options import split_options
from textattack_disp.results.figures import CellFigures, DefenseFigures, Summary
from textattack_disp.results.record import Record
from textattack_disp.results.statistics import Figure
from textattack_disp.results.wording import exact, listed, rounded
from textattack_disp.text.printable import printable

Figures = Mapping[str, Any]

EFFECTS = {"helps": "helps", "hurts": "makes things worse", "none": "does not help", "unclear": "too close to tell"}
OBJECTIONS = {
    "clean-loss": "lowers clean accuracy",
    "uninformed": "cannot be told from giving one answer to every text",
    "class-loss": "loses one class's recall",
    "false-positives": "raises false positives",
    "clean-edits": "rewrites clean text",
    "errors": "is measured against attacks that raised errors",
    "budget": "may only be outlasting a small query budget",
    "misleads": "may only be misleading the attack",
}
_CLASSES_SHOWN = 6


@dataclass
class Table:
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    """How many leading columns hold words rather than figures."""

    def __post_init__(self) -> None:
        self.title, self.caption = printable(self.title), printable(self.caption)
        self.header, *self.rows = (list(map(printable, row)) for row in (self.header, *self.rows))

    def without_empty_columns(self) -> "Table":
        kept = [index for index in range(len(self.header)) if any(row[index] for row in self.rows)]
        header, *rows = ([row[index] for index in kept] for row in (self.header, *self.rows))
        return Table(self.title, self.caption, header, rows, sum(index < self.names for index in kept))

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (self.header, *self.rows)]
        return "\n".join([self.title, *lines, self.caption])


def figure(figures: Figures, name: str, scale: float = 100, digits: int = 1) -> str:
    """A figure in its form as JSON."""
    value = figures.get(name)
    return exact(None if value is None else Figure(value, *figures[f"{name}_interval"]), scale, digits)


def measure(record: Record) -> str:
    """What a figure under attack is."""
    return "accuracy" if record.attacked_class is None else f"recall of {record.class_names[record.attacked_class]!r}"


def provenance(summary: Summary, threat: str) -> str:
    """What every figure must name."""
    record, cells = summary.settings, summary.cells_under(threat)
    sizes = ", ".join(map(str, sorted({cell.n for cell in cells})))
    if (attacked := max(cell.attacked for cell in cells)) < max(cell.n for cell in cells):
        sizes += f", of which {attacked} are attacked"
    chosen = [
        f"{key} {value}" for key, value in (("head", record.head), ("cutoff", record.cutoff)) if value is not None
    ]
    limits = [f"at most {record.query_budget:,} queries an example"] if record.query_budget else []
    if not limits and any(cell.attack == "standard" for cell in cells):
        limits.append(f"at most {STANDARD_BUDGET:,} queries an example for standard")
    if record.targeted_class is not None:
        limits.append(f"aiming at the class {record.class_names[record.targeted_class]}")
    return (
        f"Threat model: {', '.join([f'{threat} ({THREATS[threat]})', *limits])}. "
        f"{attack_versions(record, [cell.attack for cell in cells])}"
        f"Victim: {', '.join([record.model, *chosen])}. "
        f"Data: {record.data}{f' ({record.split})' if record.split else ''}, n = {sizes}. Brackets hold 95% intervals."
    )


def attack_versions(record: Record, attacks: Sequence[str]) -> str:
    """Figures under two versions of an attack cannot be compared. Of other people's attacks, the version is unknown."""
    ours = [name for name in dict.fromkeys(attacks) if split_options(name)[0] in ATTACKS.own]
    named = [f"{number} of {listed(names)}" for number, names in map_reduce(ours, record.attack_version).items()]
    return f"Attacks: version {'; version '.join(named)}. " if named else ""


def notes(summary: Summary) -> list[str]:
    lacking = "; ".join(summary.lacking[:3]) + "; and more" * (len(summary.lacking) > 3)
    advice = f"The run is not finished{f': it lacks {lacking}' if lacking else ''}. The same command resumes it."
    unfinished = [] if summary.complete or summary.unanswered else [advice]
    return list(map(printable, [*unfinished, *(warning.message for warning in summary.warnings)]))


def sent_line(summary: Summary) -> str | None:
    return f"Texts sent to the model: {summary.texts_sent:,}." if summary.texts_sent else None


def verdict_table(summary: Summary, threat: str) -> Table:
    overall = summary.defenses_under(threat)
    header = ["defence", "clean", "false positives", *(level.name for level in overall[0].levels), "guaranteed"]
    rows = [
        [
            row.defense,
            rounded(row.clean_accuracy_of_attacked),
            rounded(row.false_positive_rate, 1),
            *(rounded(level.left) for level in row.levels),
            rounded(row.guaranteed),
        ]
        for row in overall
    ]
    caption = "A try is one attempt by an evader who sees only the class. " * bool(overall[0].left_by_tries)
    if any(row.guaranteed for row in overall):
        caption += "Attacks give upper bounds. Guaranteed is a lower one, for padding and disguises but not rewording. "
    title = f"What is left of the {measure(summary.settings)} under attack"
    return Table(title, caption + provenance(summary, threat), header, rows).without_empty_columns()


def judgement_table(summary: Summary, threat: str) -> Table:
    judged = summary.judgement.defenses if summary.judgement and summary.judgement.threat == threat else {}
    rows = [
        [
            row.defense,
            EFFECTS[own.evader_effect] if own.evader_effect else "",
            EFFECTS[own.effect],
            listed([OBJECTIONS[key] for key in own.objections]) or "nothing",
            *map(exact, (row.evader_gain, row.worst_case_gain, row.clean_change, row.false_positive_change)),
            exact(row.clean_edits_per_1000_words, 1),
        ]
        for row in summary.defenses_under(threat)
        if (own := judged.get(row.defense))
    ]
    header = ["defence", "evader", "worst case", "against it", "gain, evader", "gain, worst case", "clean accuracy"]
    caption = (
        "Changes from the undefended model in points, paired by example. The evader's is the mean over its levels."
    )
    header += ["false positives", "edits in 1,000 clean words"]
    caption += f" {provenance(summary, threat)}"
    return Table(f"What each defence gains and costs, {threat}", caption, header, rows, 4).without_empty_columns()


def accuracy_table(summary: Summary, threat: str) -> Table:
    overall, record = summary.defenses_under(threat), summary.settings
    cells = {(cell.attack, cell.defense): cell for cell in summary.cells_under(threat)}
    clean = {defense: cell.clean_accuracy for (_, defense), cell in cells.items()}
    attacks = dict.fromkeys(attack for attack, _ in cells)

    def across(title: str, figure_of: Callable[[DefenseFigures], Figure | None], wanted: object = True) -> list[str]:
        shown = [exact(figure_of(row)) for row in overall]
        return [title, *shown] if wanted and any(shown) else []

    rows = [
        across("clean", lambda row: row.clean_accuracy or clean[row.defense]),
        across("clean texts rejected", lambda r: r.clean_rejected, any(_is_some(r.clean_rejected) for r in overall)),
        across(f"clean {measure(record)}", lambda r: r.clean_accuracy_of_attacked, record.attacked_class is not None),
        across("worst case", lambda row: row.worst_case_accuracy),
        *(
            [attack, *(exact(c.accuracy) if (c := cells.get((attack, row.defense))) else "" for row in overall)]
            for attack in attacks
        ),
        across("mean", lambda row: row.mean_accuracy, len(attacks) > 1),
        across("share recovered", lambda row: row.share_recovered),
    ]
    caption = provenance(summary, threat)
    if len(shared := overall[0].attacks) < len(attacks):
        caption += f" Rows over several attacks cover only those that all defences faced: {listed(shared)}."
    return Table(f"Accuracy in %, {threat}", caption, ["", *(row.defense for row in overall)], [*filter(None, rows)])


def _is_some(share: Figure | None) -> bool:
    return share is not None and share.value > 0


def class_table(summary: Summary, threat: str, most: int | None = None) -> Table:
    """With `most`, only that many classes: those that the first defence recalls least under attack."""
    overall, record = summary.defenses_under(threat), summary.settings
    classes, caption = list(zip(*(row.classes for row in overall), strict=True)), provenance(summary, threat)
    if most and len(classes) > most:
        caption = f"The {most} weakest of {len(classes)} classes; the report has all. {caption}"
        classes = sorted(classes, key=lambda own: own[0].recall.value if own[0].recall else 2)[:most]
    rows = [
        [f"{own[0].name} (n = {own[0].n})", title, *map(exact, recalls)]
        for own in classes
        for title, recalls in (("clean", [c.clean_recall for c in own]), ("worst case", [c.recall for c in own]))
        if recalls[0]
    ]
    if record.positive_class is not None and overall[0].false_positive_rate:
        rows.append(["false positives", "clean", *(exact(row.false_positive_rate) for row in overall)])
        flagged = record.class_names[record.positive_class]
        caption += f" False positives are texts of another class that are called {flagged}, or rejected."
    return Table(f"Recall in %, {threat}", caption, ["class", "texts", *(row.defense for row in overall)], rows, 2)


def trick_table(summary: Summary, threat: str) -> Table:
    overall = summary.defenses_under(threat)
    totals = sum((Counter(row.tricks) for row in overall), Counter[str]())
    rows = [[name, *(str(row.tricks.get(name, 0)) for row in overall)] for name, _ in totals.most_common()]
    if rows:
        rows.append(["any", *(f"{round(row.fooled, 1):g}" for row in overall)])
    caption = (
        "Examples on which each trick was part of an attack that fooled the model. An attack stops at its first "
        f"success, so a later trick shows only where the earlier ones failed. {provenance(summary, threat)}"
    ).removesuffix(" Brackets hold 95% intervals.")
    return Table(f"Tricks that get through, {threat}", caption, ["trick", *(row.defense for row in overall)], rows)


def headline_tables(summary: Summary) -> Iterator[Table]:
    """What `bench` shows under the verdict."""
    for threat in summary.threats:
        yield accuracy_table(summary, threat)
        if (by_class := class_table(summary, threat, _CLASSES_SHOWN)).rows:
            yield by_class


def detail_tables(summary: Summary, threat: str) -> list[Table]:
    caption, cells = provenance(summary, threat), summary.cells_under(threat)
    differences = [
        [f"{row.defense} minus {row.against}", *map(exact, (row.clean_change, row.gain, row.worst_case_gain))]
        for row in summary.comparisons
        if row.threat == threat
    ]
    detection = [
        [cell.attack, cell.defense, *map(exact, (cell.precision, cell.recall, cell.f1, cell.exactly_restored))]
        for cell in cells
        if cell.defense != summary.settings.undefended
    ]
    found = ["attack", "defence", "precision", "recall", "F1", "exact word back"]
    costs = ["attack", "defence", "fooled, %", "rejected, %", "words changed", "similarity", "queries"]
    explained = (
        f"{caption} Fooled is a share of the examples that were right when clean; words changed and similarity are "
        "means over the fooled ones. Queries and seconds are for one example."
    )
    rows = [_costs(cell, any(_is_some(each.rejected) for each in cells)) for cell in cells]
    tables = [
        class_table(summary, threat),
        Table(f"Paired differences in points, {threat}", caption, ["", "clean", "mean", "worst case"], differences),
        Table(f"Detection of changed words in %, {threat}", caption, found, detection, names=2),
        Table(f"Cost of the attacks, {threat}", explained, [*costs, "attack, s", "defence, s", "errors"], rows, 2),
    ]
    return [table.without_empty_columns() for table in tables if table.rows]


def _costs(cell: CellFigures, with_rejections: bool) -> list[str]:
    return [
        *(cell.attack, cell.defense, exact(cell.success_rate), exact(cell.rejected if with_rejections else None)),
        *(exact(cell.words_changed, 1), exact(cell.similarity, 1, 2), exact(cell.queries, 1, 0)),
        *("" if seconds is None else f"{seconds:.4f}" for seconds in (cell.attack_seconds, cell.defense_seconds)),
        str(cell.errors),
    ]


def all_tables(summary: Summary) -> list[Table]:
    tables = [make(summary, t) for make in (verdict_table, judgement_table, accuracy_table) for t in summary.threats]
    tables += [table for t in summary.threats for table in (trick_table(summary, t), *detail_tables(summary, t))]
    return [table for table in tables if table.rows]
