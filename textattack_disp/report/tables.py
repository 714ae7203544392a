"""A summary as tables of plain text, for the terminal, the page and the exports alike."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textattack_disp.registry.attacks import STANDARD_BUDGET
from textattack_disp.results.record import positive_class
from textattack_disp.results.trials import THREATS
from textattack_disp.results.wording import listed
from textattack_disp.text.printable import printable

Figures = Mapping[str, Any]

_CLASSES_SHOWN = 6


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    """How many leading columns hold names rather than figures."""


def figure(figures: Figures, name: str, scale: float = 100, digits: int = 1) -> str:
    if figures.get(name) is None:
        return ""
    value, low, high = (
        f"{round(scale * number, digits) + 0.0:.{digits}f}" for number in (figures[name], *figures[f"{name}_interval"])
    )
    return f"{value} ({low}, {high})"


def of_threat(summary: Figures, part: str, threat: str) -> list[Figures]:
    return [row for row in summary[part] if row["threat"] == threat]


def threats_in(summary: Figures) -> list[str]:
    """Adaptive first, since transfer flatters a defence."""
    return [threat for threat in sorted(THREATS) if of_threat(summary, "cells", threat)]


def provenance(summary: Figures, threat: str) -> str:
    """What every figure must name."""
    settings, budget = summary["settings"], summary["settings"]["query_budget"]
    sizes = ", ".join(map(str, sorted({cell["n"] for cell in of_threat(summary, "cells", threat)})))
    data = settings["data"] + (f" ({settings['split']})" if settings["split"] else "")
    chosen = [f"{key} {settings[key]}" for key in ("head", "cutoff") if settings[key] is not None]
    model = ", ".join([settings["model"], *chosen])
    if (only := settings["only_class"]) is not None:
        attacked = max(cell["attacked"] for cell in of_threat(summary, "cells", threat))
        sizes += f", of which the {attacked} of the class {settings['class_names'][only]} are attacked"
    limit = f"at most {budget:,} queries an example" if budget else "no query budget"
    if not budget and "standard" in (attacks := {cell["attack"] for cell in summary["cells"]}):
        own = f"at most {STANDARD_BUDGET:,} queries an example"
        limit = own if len(attacks) == 1 else f"{own} for standard, and {limit} for the others"
    return printable(
        f"Threat model: {threat} ({THREATS[threat]}), {limit}. "
        f"Victim: {model}. Data: {data}, n = {sizes}. Brackets hold 95% intervals."
    )


def notes(summary: Figures) -> list[str]:
    lacking = printable("; ".join(summary["lacking"][:3]) + "; and more" * (len(summary["lacking"]) > 3))
    advice = f"The run is not finished{f': it lacks {lacking}' if lacking else ''}. The same command resumes it."
    unfinished = [] if summary["complete"] or summary["unanswered"] else [advice]
    return [*unfinished, *(printable(warning["message"]) for warning in summary["warnings"])]


def sent_line(summary: Figures) -> str | None:
    return f"Texts sent to the model: {summary['texts_sent']:,}." if summary["texts_sent"] else None


def accuracy_table(summary: Figures, threat: str) -> Table:
    overall = of_threat(summary, "defenses", threat)
    cells = {(cell["attack"], cell["defense"]): cell for cell in of_threat(summary, "cells", threat)}
    clean = {defense: cell for (_, defense), cell in cells.items()}
    attacks = dict.fromkeys(attack for attack, _ in cells)
    rows = [["clean", *(figure(row if row["n"] else clean[row["defense"]], "clean_accuracy") for row in overall)]]
    if any(row.get("clean_rejected") for row in overall):
        rows.append(["clean texts rejected", *(figure(row, "clean_rejected") for row in overall)])
    if (only := summary["settings"]["only_class"]) is not None:
        title = printable(f"clean, {summary['settings']['class_names'][only]} only")
        rows.append([title, *(figure(row, "clean_accuracy_of_attacked") for row in overall)])
    rows.append(["worst case", *(figure(row, "worst_case_accuracy") for row in overall)])
    for attack in attacks:
        rows.append([printable(attack), *(figure(cells.get((attack, r["defense"]), {}), "accuracy") for r in overall)])
    for title, name in (("mean", "mean_accuracy"), ("share recovered", "share_recovered")):
        if (len(attacks) > 1 or title != "mean") and any(row.get(name) is not None for row in overall):
            rows.append([title, *(figure(row, name) for row in overall)])
    caption = provenance(summary, threat)
    if len(shared := overall[0]["attacks"]) < len(attacks):
        caption += printable(f" Rows over several attacks cover only those that all defences faced: {listed(shared)}.")
    return Table(f"Accuracy in %, {threat}", caption, ["", *(printable(row["defense"]) for row in overall)], rows)


def class_table(summary: Figures, threat: str, most: int | None = None) -> Table:
    """With `most`, only that many classes: those that the first defence recalls least under attack."""
    overall, settings = of_threat(summary, "defenses", threat), summary["settings"]
    classes, caption = overall[0]["classes"], provenance(summary, threat)
    if most and len(classes) > most:
        caption = f"The {most} weakest of {len(classes)} classes; the report has all. {caption}"
        classes = sorted(classes, key=lambda found: (found["recall"] is None, found["recall"]))[:most]
    rows = []
    for found in classes:
        own = [next(other for other in row["classes"] if other["class"] == found["class"]) for row in overall]
        for title, name in (("clean", "clean_recall"), ("worst case", "recall")):
            if found[name] is not None:
                rows.append([printable(f"{found['name']} (n = {found['n']})"), title, *(figure(o, name) for o in own)])
    if any(row.get("false_positive_rate") is not None for row in overall):
        flagged = printable(settings["class_names"][positive_class(settings)])
        rows.append(["false positives", "clean", *(figure(row, "false_positive_rate") for row in overall)])
        caption += f" False positives are texts of another class that are called {flagged}, or rejected."
    header = ["class", "texts", *(printable(row["defense"]) for row in overall)]
    return Table(f"Recall in %, {threat}", caption, header, rows, names=2)


def trick_table(summary: Figures, threat: str) -> Table:
    overall = of_threat(summary, "defenses", threat)
    totals = sum((Counter(row["tricks"]) for row in overall), Counter[str]())
    rows = [
        [printable(name), *(str(row["tricks"].get(name, 0)) for row in overall)] for name, _ in totals.most_common()
    ]
    if rows:
        rows.append(["any", *(f"{round(row['fooled'], 1):g}" for row in overall)])
    caption = (
        "Examples on which each trick was part of an attack that fooled the model. A search stops at its first success,"
        f" so a later trick shows only where the earlier ones failed. {provenance(summary, threat)}"
    ).removesuffix(" Brackets hold 95% intervals.")
    header = ["trick", *(printable(row["defense"]) for row in overall)]
    return Table(f"Tricks that get through, {threat}", caption, header, rows)


def headline_tables(summary: Figures) -> Iterator[Table]:
    """What a terminal or a notebook shows."""
    for threat in threats_in(summary):
        yield accuracy_table(summary, threat)
        if (by_class := class_table(summary, threat, _CLASSES_SHOWN)).rows:
            yield by_class


def detail_tables(summary: Figures, threat: str) -> Iterator[Table]:
    caption, cells = provenance(summary, threat), of_threat(summary, "cells", threat)
    if (by_class := class_table(summary, threat)).rows:
        yield by_class
    differences = [
        [printable(f"{row['defense']} minus {row['against']}")]
        + [figure(row, name) for name in ("clean_change", "gain", "worst_case_gain")]
        for row in of_threat(summary, "comparisons", threat)
    ]
    if differences:
        yield Table(
            f"Paired differences in points, {threat}", caption, ["", "clean", "mean", "worst case"], differences
        )
    detection = [
        [*_names(cell), *(figure(cell, name) for name in ("precision", "recall", "f1", "exactly_restored"))]
        for cell in cells
        if cell["defense"] != "none"
    ]
    if detection:
        header = ["attack", "defence", "precision", "recall", "F1", "exact word back"]
        yield Table(f"Detection of changed words in %, {threat}", caption, header, detection, names=2)
    rejects = any(cell["rejected"] for cell in cells)
    cost = [
        [
            *_names(cell),
            figure(cell, "success_rate"),
            *([figure(cell, "rejected")] if rejects else []),
            figure(cell, "words_changed", 1),
            figure(cell, "similarity", 1, 2),
            figure(cell, "queries", 1, 0),
            *("" if cell[name] is None else f"{cell[name]:.3f}" for name in ("attack_seconds", "defense_seconds")),
            str(cell["errors"]),
        ]
        for cell in cells
    ]
    header = ["attack", "defence", "fooled, %", *["rejected, %"] * rejects, "words changed", "similarity", "queries"]
    caption += (
        " Fooled is a share of the examples that were right when clean; words changed and similarity are means over"
        " the fooled ones. Queries and seconds are for one example."
    )
    yield Table(
        f"Cost of the attacks, {threat}", caption, [*header, "attack, s", "defence, s", "errors"], cost, names=2
    )


def all_tables(summary: Figures) -> list[Table]:
    threats = threats_in(summary)
    details = (table for t in threats for table in (trick_table(summary, t), *detail_tables(summary, t)) if table.rows)
    return [*(accuracy_table(summary, threat) for threat in threats), *details]


def _names(cell: Figures) -> list[str]:
    return [printable(cell["attack"]), printable(cell["defense"])]
