"""A run's judgement in plain words, for the terminal, the page and the exports alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from textattack_disp.report.next_step import next_step
from textattack_disp.report.tables import Figures, notes, of_threat
from textattack_disp.results.counts import DISGUISES
from textattack_disp.results.judgement import is_bypassed, labels_in_doubt
from textattack_disp.results.record import positive_class
from textattack_disp.results.trials import THREATS
from textattack_disp.results.wording import counted, listed, percent, points, with_interval
from textattack_disp.text.printable import printable

_TRICKS_SHOWN = 4
_PLAINLY = {"padding": "harmless padding", "synonym": "synonyms"}
_EFFECTS = {"helps": "Helps", "hurts": "Makes things worse", "none": "Does not help", "unclear": "Too close to tell"}
_OBJECTIONS = {
    "clean-loss": "lowers clean accuracy",
    "false-positives": "raises false positives",
    "clean-edits": "rewrites clean text",
    "errors": "is measured against attacks that raised errors",
    "budget": "may only be outlasting a small query budget",
    "misleads": "may only be misleading the attack",
}


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a run shows, in words. Print it to see all of it.

    Args:
        headline: How often the model is fooled, and which defence to use, if any.
        findings: Pairs of a topic and what was found.
        warnings: Reasons to doubt the figures.
        advice: What to do next.
        command: The command that does it, if there is one.
        recommended: The name of the defence to use, or None.
    """

    headline: str
    findings: Sequence[tuple[str, str]]
    warnings: Sequence[str]
    advice: str
    command: str | None
    recommended: str | None

    def summed_up(self) -> list[tuple[str, str]]:
        """The headline and the findings, each with its topic."""
        return [("Verdict", self.headline), *self.findings]

    def __str__(self) -> str:
        lines = [*self.summed_up(), *(("Warning", warning) for warning in self.warnings), ("Next", self.advice)]
        return "\n".join([*(f"{topic}: {text}" for topic, text in lines), *filter(None, [self.command])])

    __repr__ = __str__


def verdict_of(summary: Figures, folder: Path) -> Verdict:
    judgement, step = summary["judgement"], next_step(summary, folder)
    rows = of_threat(summary, "defenses", judgement["threat"]) if judgement else []
    findings = list(_findings(summary, rows)) if rows else []
    return Verdict(
        printable(_headline(summary, rows)),
        [(printable(topic), printable(text)) for topic, text in findings],
        notes(summary),
        printable(step.why),
        step.command and printable(step.command),
        judgement and judgement["recommended"],
    )


def _headline(summary: Figures, rows: Sequence[Figures]) -> str:
    if not rows:
        return "No example has faced every attack and defence yet."
    first = next((row for row in rows if row["defense"] == "none"), rows[0])
    if labels_in_doubt(summary):
        return (
            f"The model is right on only {percent(first['clean_accuracy'])} of the clean texts, which is close to "
            "chance or under it. Until that is explained, the figures say little about attacks."
        )
    model = "the model" if first["defense"] == "none" else f"the model behind {first['defense']}"
    texts = f"{_class_attacked(summary)}texts that it gets right"
    if not first["right_when_clean"]:
        return f"There are no {texts} in the sample, so there was nothing to attack."
    if first["fooled"]:
        fooled = f"Attacks fool {model} on {percent(first['fooled_share'])} of the {texts}."
    else:
        fooled = f"No attack fooled {model} on any of the {first['right_when_clean']:,.0f} {texts}."
    return " ".join(filter(None, ["" if summary["complete"] else "Unfinished.", fooled, _advice(summary, rows)]))


def _class_attacked(summary: Figures) -> str:
    only = summary["settings"]["only_class"]
    return "" if only is None else f"{summary['settings']['class_names'][only]!r} "


def _advice(summary: Figures, rows: Sequence[Figures]) -> str:
    judgement = summary["judgement"]
    judged = judgement["defenses"]
    if name := judgement["recommended"]:
        row = next(row for row in rows if row["defense"] == name)
        still = f", though it is still fooled on {percent(row['fooled_share'])}" if row["fooled"] else ""
        scope = "" if "standard" in row["attacks"] else f" against {_attacks(row)}"
        return f"Use {name}{scope}: it helps{still}."
    if not judged or not summary["complete"]:
        return ""
    if helpers := [name for name in judged if judged[name]["effect"] == "helps"]:
        name = min(helpers, key=lambda name: len(judged[name]["objections"]))
        against = listed([_OBJECTIONS[key] for key in judged[name]["objections"]])
        reason = f"{name} helps, but {against or 'has not faced an attacker who can query it'}"
    elif row := next((row for row in rows if is_bypassed(row)), {}):
        others = [_PLAINLY.get(trick, trick) for trick in row["tricks"] if trick not in DISGUISES]
        reason = (
            f"behind {row['defense']} the attack turns from disguised words to {next(iter(others), 'other means')}, "
            f"and wins on {percent(row['fooled_share'] or 0)}"
        )
    elif unclear := [name for name in judged if judged[name]["effect"] == "unclear"]:
        reason = f"the sample is too small to tell whether {listed(unclear, 'or')} helps"
    else:
        reason = f"{next(iter(judged))} does not help" if len(judged) == 1 else "none of them helps"
    return f"No defence is recommended: {reason}."


def _attacks(row: Figures) -> str:
    return listed(row["attacks"]) if len(row["attacks"]) < 3 else f"these {len(row['attacks'])} attacks"


def _findings(summary: Figures, rows: Sequence[Figures]) -> Iterator[tuple[str, str]]:
    bare = next((row for row in rows if row["defense"] == "none"), None)
    if bare:
        fall = f"{percent(bare['clean_accuracy_of_attacked'])} clean, and {with_interval(bare, 'worst_case_accuracy')}"
        yield "Undefended", f"{_measure(summary)} is {fall} under attack. {_wins(bare)}".rstrip()
    for row in rows:
        if row is not bare:
            yield row["defense"], f"{_effect(summary, row, bare)} {_wins(row)}".rstrip()
            yield f"Cost of {row['defense']}", _costs(summary, row, bare)
    yield "Sample", _sample(summary, rows)


def _measure(summary: Figures) -> str:
    return f"Recall of {_class_attacked(summary)}".rstrip() if _class_attacked(summary) else "Accuracy"


def _effect(summary: Figures, row: Figures, bare: Figures | None) -> str:
    under_attack = f"{_measure(summary)} under attack is {with_interval(row, 'worst_case_accuracy')}"
    if bare is None:
        return f"{under_attack}. Without the undefended model in the run, there is no telling what it buys."
    judged = summary["judgement"]["defenses"][row["defense"]]
    against = listed([_OBJECTIONS[key] for key in judged["objections"]])
    opening = _EFFECTS[judged["effect"]] + (
        f", {'but' if judged['effect'] == 'helps' else 'and it'} {against}" if against else ""
    )
    effect = f"{opening}. {under_attack}, a change of {points(row, 'worst_case_gain')}."
    if is_bypassed(row):
        effect += f" Wins by disguised words alone fall from {bare['disguised']:,} to {row['disguised']:,}."
    return effect


def _wins(row: Figures) -> str:
    if not row["fooled"]:
        return ""
    kinds = [
        (count, f"{_PLAINLY.get(name, name)} ({count:,})")
        for name, count in row["tricks"].items()
        if name not in DISGUISES
    ]
    if count := row["disguised"]:
        families = _first([name for name in row["tricks"] if name in DISGUISES])
        kinds.append((count, f"disguised words ({count:,}: {families})"))
    tricks = _first([kind for _, kind in sorted(kinds, key=lambda kind: -kind[0])])
    return (
        f"Fooled on {round(row['fooled'], 1):,g} of {round(row['right_when_clean'], 1):,g} texts; the median attack "
        f"changes or adds {counted(row['median_words'], 'word')} and takes "
        f"{counted(row['median_queries'], 'query', 'queries')}. What gets through: {tricks}."
    )


def _first(items: Sequence[str]) -> str:
    more = len(items) - _TRICKS_SHOWN
    return listed([*items[:_TRICKS_SHOWN], f"{more} more"] if more > 1 else items)


def _costs(summary: Figures, row: Figures, bare: Figures | None) -> str:
    def change(name: str) -> str:
        before = percent(bare[name], 1) if bare else None
        now = percent(row[name], 1)
        return now if before is None else f"stays at {now}" if before == now else f"goes from {before} to {now}"

    parts = [f"Clean accuracy {change('clean_accuracy')}"]
    if row.get("false_positive_rate") is not None:
        flagged = summary["settings"]["class_names"][positive_class(summary["settings"])]
        parts.append(f"the false-positive rate (wrongly {flagged!r}, or rejected) {change('false_positive_rate')}")
    if row["clean_rejected"]:
        parts.append(f"it rejects {percent(row['clean_rejected'], 1)} of the clean texts")
    edits = summary["clean_edits"][row["defense"]]
    rate = f" ({1000 * edits['edits'] / edits['words']:.1f} in 1,000)" if edits["edits"] and edits["words"] else ""
    parts.append(f"it edits {edits['edits']:,} of {counted(edits['words'], 'clean word')}{rate}")
    times = [c["defense_seconds"] for c in summary["cells"] if c["defense"] == row["defense"] and c["defense_seconds"]]
    if times:
        milliseconds = 1000 * sum(times) / len(times)
        parts.append(f"it takes {f'{milliseconds:,.1f}' if milliseconds >= 0.05 else 'under 0.1'} ms a text")
    return "; ".join(parts) + "."


def _sample(summary: Figures, rows: Sequence[Figures]) -> str:
    judgement, row = summary["judgement"], rows[0]
    size = counted(row["n"], "example") + (f", {row['attacked']:,} attacked" if row["attacked"] < row["n"] else "")
    unclear = [name for name, judged in judgement["defenses"].items() if judged["effect"] == "unclear"]
    if not (needed := judgement["examples_needed"]):
        enough = "large enough to tell"
    elif unclear:
        enough = f"too small to tell whether {listed(unclear, 'or')} helps; about {needed:,} should do"
    else:
        enough = f"too small for figures within 10 points; about {needed:,} would give those"
    attacks = listed(row["attacks"])
    return (
        f"{size}: {enough}. Figures are the worst case under {attacks} when {THREATS[judgement['threat']]} "
        f"({judgement['threat']}); brackets hold 95% intervals. A stronger attacker may do better."
    )
