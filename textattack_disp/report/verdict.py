"""A run's judgement in plain words, for the terminal, the page and the exports alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from textattack_disp.report.next_step import next_step
from textattack_disp.report.remarks import remarks_finding
from textattack_disp.report.tables import OBJECTIONS, Table, notes, verdict_table
from textattack_disp.results.figures import DefenseFigures, Judgement, Summary
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.judgement import helps, why_no_verdict
from textattack_disp.results.wording import listed, percent, points
from textattack_disp.text.printable import printable

_TRICKS_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a run shows. Print it to see all of it.

    Args:
        headline: How often the model is fooled, in one sentence.
        table: What is left under attack.
        findings: Pairs of a topic and what was found.
        warnings: Reasons to doubt the figures.
        advice: What to do next.
        command: The command that does it, if there is one.
        recommended: The name of the defence to use, or None.
    """

    headline: str
    table: Table | None
    findings: Sequence[tuple[str, str]]
    warnings: Sequence[str]
    advice: str = ""
    command: str | None = None
    recommended: str | None = None

    def summed_up(self) -> list[tuple[str, str]]:
        """The headline and the findings, each with its topic."""
        return [("Verdict", self.headline), *self.findings]

    def below_table(self) -> list[tuple[str, str]]:
        """The findings, the warnings and the advice, each with its topic."""
        advice = [("Next", self.advice)] if self.advice else []
        return [*self.findings, *(("Warning", warning) for warning in self.warnings), *advice]

    def __str__(self) -> str:
        lines = [f"{topic}: {text}" for topic, text in self.below_table()]
        table = f"\n{self.table}\n" if self.table else ""
        return "\n".join(filter(None, [f"Verdict: {self.headline}", table, *lines, self.command]))

    __repr__ = __str__


def verdict_of(summary: Summary, folder: Path) -> Verdict:
    judgement, step = summary.judgement, next_step(summary, folder)
    headline, findings = "No example has faced every attack and defence yet.", []
    if judgement:
        headline, findings = _headline(summary, judgement), [*_findings(summary, judgement, folder)]
    is_untried = judgement and summary.baseline(judgement.threat).is_untried
    return Verdict(
        printable(headline),
        verdict_table(summary, judgement.threat) if judgement and not is_untried else None,
        [(topic, printable(text)) for topic, text in findings],
        notes(summary),
        printable(step.why),
        step.command and printable(step.command),
        judgement.recommended if judgement else None,
    )


def _headline(summary: Summary, judgement: Judgement) -> str:
    record, row = summary.settings, summary.baseline(judgement.threat)
    model = "the model" if row.defense == record.undefended else f"the model behind {row.defense}"
    if reason := why_no_verdict(summary, row):
        return f"There is no verdict on {model}, since {reason}."
    kind = "" if record.attacked_class is None else f"{record.class_names[record.attacked_class]!r} "
    texts = f"{kind}texts that it gets right"
    graded = [
        (percent(level.fooled_share.value), level.name) for level in row.levels if level.tries and level.fooled_share
    ]
    if not row.fooled_share:
        said = f"there are no {texts} in the sample, so there was nothing to attack"
    elif not row.fooled:
        said = f"no attack fooled {model} on any of the {row.right_when_clean:,.0f} {texts}"
    elif graded:
        # Once every text has fallen, more tries say nothing.
        (share, tries), *later = graded[: next((n + 1 for n, (s, _) in enumerate(graded) if s == "100%"), None)]
        steps = listed([f"with {name} on {part}" for part, name in later])
        said = f"with {tries}, an evader fools {model} on {share} of the {texts}{f'; {steps}' if later else ''}"
    else:
        said = f"attacks fool {model} on {percent(row.fooled_share.value)} of the {texts}"
    best = next((each for each in summary.defenses_under(row.threat) if each.defense == judgement.recommended), None)
    if graded and best:
        last = max(best.levels, key=lambda level: level.tries or 0)
        if last.fooled_share and last.gain and last.gain.low > 0:
            said += f", but behind {best.defense} on {percent(last.fooled_share.value)} with {last.name}"
    return f"{said[0].upper()}{said[1:]}." if summary.complete else f"In this unfinished run, {said}."


def _findings(summary: Summary, judgement: Judgement, folder: Path) -> Iterator[tuple[str, str]]:
    rows, baseline = summary.defenses_under(judgement.threat), summary.baseline(judgement.threat)
    if why_no_verdict(summary, baseline):
        return
    shown = [row for row in rows if row is baseline or row.defense == judgement.recommended]
    if tricks := [_tricks(row, summary.settings.undefended) for row in shown if row.fooled]:
        yield "What gets through", " ".join(tricks)
    if any("padding" in row.tricks for row in rows):
        trials = (trial for trial in RunFolder(folder).trials() if trial.threat == judgement.threat)
        if finding := remarks_finding(trials, summary.settings):
            yield "Remarks", finding
    if judgement.defenses and summary.complete:
        yield "Recommendation", _recommendation(judgement, rows)
    if summary.settings.lacks_guard:
        yield "Guard", str(summary.settings.guard_note)


def _tricks(row: DefenseFigures, undefended: str | None) -> str:
    names = [f"{name} ({count:,})" for name, count in row.tricks.items()]
    more = len(names) - _TRICKS_SHOWN
    shown = listed([*names[:_TRICKS_SHOWN], f"{more} more"] if more > 1 else names)
    return f"{'Undefended' if row.defense == undefended else f'Behind {row.defense}'}: {shown}."


def _recommendation(judgement: Judgement, rows: Sequence[DefenseFigures]) -> str:
    judged = judgement.defenses
    if row := next((row for row in rows if row.defense == judgement.recommended), None):
        return _use(row, judged[row.defense].effect == "helps")
    if helpers := [name for name in judged if helps(judged[name])]:
        name = min(helpers, key=lambda name: len(judged[name].objections))
        against = listed([OBJECTIONS[key] for key in judged[name].objections])
        reason = f"{name} helps, but {against or 'has not faced an attacker who can query it'}"
    elif unclear := [name for name, own in judged.items() if "unclear" in (own.effect, own.evader_effect)]:
        reason = f"the sample is too small to tell whether {listed(unclear, 'or')} helps"
    else:
        reason = f"{next(iter(judged))} does not help" if len(judged) == 1 else "none of them helps"
    return f"No defence is recommended: {reason}."


def _use(row: DefenseFigures, helps_worst_case: bool) -> str:
    if helps_worst_case and row.worst_case_gain:
        attacks = listed(row.attacks) if len(row.attacks) < 3 else f"these {len(row.attacks)} attacks"
        said = f"Use {row.defense}. In the worst case under {attacks} it gains {points(row.worst_case_gain)}"
    else:
        level = max(
            (level for level in row.levels if level.tries), key=lambda level: level.gain.value if level.gain else 0
        )
        assert level.gain
        said = f"Use {row.defense} against an evader with few tries. At {level.name} it gains {points(level.gain)}"
    if (alarms := row.false_positive_change) and alarms.value > 0:
        said += f", and false positives change by {points(alarms)}"
    if row.fooled_share and row.fooled:
        said += f". The strongest attack still wins on {percent(row.fooled_share.value)}"
    return f"{said}."
