"""A run as a test that passes or fails."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from textattack_disp.errors import InputError
from textattack_disp.options import GateOptions, Options
from textattack_disp.report.run import Ranking, Run
from textattack_disp.results.figures import DefenseFigures, Summary
from textattack_disp.results.folder import RunFolder, read_models
from textattack_disp.results.judgement import why_no_verdict
from textattack_disp.results.outcomes import Level
from textattack_disp.results.pairing import PairedRuns
from textattack_disp.results.wording import listed, percent, points


class GateError(AssertionError):
    """A run failed its gate.

    Args:
        reasons: Each way in which it did.
        run: The run, with its results.
    """

    def __init__(self, reasons: list[str], run: Run | Ranking) -> None:
        super().__init__("; ".join(reasons))
        self.reasons, self.run = reasons, run


def check_gate_options(options: Options) -> None:
    """Before the work, which may be long."""
    if options.no_worse_than:
        stored = Path(options.no_worse_than)
        if options.out and stored.resolve() == Path(options.out).resolve():
            raise InputError("--no-worse-than names this run's own folder; keep the stored run in another")
        for folder in read_models(stored).values() or [RunFolder(stored)]:
            folder.record()


def check_gate(result: Run | Ranking, gate: GateOptions, named: Sequence[str] | None = None) -> None:
    """`named` are the defences that this command names. Without it, those that the run's own commands named."""
    if not gate.has_gate:
        return
    reasons = []
    for model, run in result.runs.items() if isinstance(result, Ranking) else [("", result)]:
        summary = run.figures
        found = list(_shortfalls(run, gate, model, summary.settings.named_defenses if named is None else named))
        reasons += [f"{model}: {reason}" if model else reason for reason in found]
    if reasons:
        raise GateError(reasons, result)


def _shortfalls(run: Run, gate: GateOptions, model: str, named: Sequence[str]) -> Iterator[str]:
    summary = run.figures
    if not summary.complete:
        yield "the run is not finished"
        return
    for row in _judged(summary, gate, named):
        name = "the undefended model" if row.defense == summary.settings.undefended else row.defense
        name += f" ({row.threat})" * (len(summary.threats) > 1)
        if reason := why_no_verdict(summary, row):
            yield f"there is no verdict on {name}, since {reason}"
        left, level = _left(summary, row, gate.gate_level)
        if gate.fail_under is not None and left < gate.fail_under:
            where = f"at {level.name}" if level else "in the worst case"
            yield f"{name} keeps {percent(left, 1)} {where}, which is under {percent(gate.fail_under, 1)}"
        if (ceiling := gate.max_false_positives) is not None:
            if row.false_positive_rate is None:
                yield f"the false positives of {name} are unknown; give --only-class, and rows of another class"
            elif (rate := row.false_positive_rate.value) > ceiling:
                yield f"{name} has {percent(rate, 1)} false positives, which is over {percent(ceiling, 1)}"
        if gate.no_worse_than:
            stored = read_models(Path(gate.no_worse_than)).get(model) or RunFolder(Path(gate.no_worse_than))
            yield from (f"{name} {reason}" for reason in _regressions(run, stored, row, level))


def _judged(summary: Summary, gate: GateOptions, named: Sequence[str]) -> list[DefenseFigures]:
    """A defence that the user did not name is not what they deploy, so its figure must not pass for the model's."""
    bare = summary.settings.undefended
    names = [gate.gate_defense] if gate.gate_defense else [name for name in named if name != bare] or [str(bare)]
    if not (rows := [row for row in summary.defenses if row.defense in names]):
        raise InputError(f"the gate needs a --gate-defense from the run's: {listed(summary.settings.defenses)}")
    return rows


def _left(summary: Summary, row: DefenseFigures, wanted: str | None) -> tuple[float, Level | None]:
    if wanted is None:
        # An attack that only some defences faced is not in the worst case, but counts against those.
        own = [cell.accuracy for cell in summary.cells_under(row.threat) if cell.defense == row.defense]
        return min(figure.value if figure else 0.0 for figure in [*own, *filter(None, [row.worst_case_accuracy])]), None
    # An attack's name stands for its strongest level, which comes last.
    levels = {
        str(key): each for each in (*row.left_by_tries, *row.levels) for key in (each.tries, each.attack, each.name)
    }
    if not (level := levels.get(wanted)) or not level.left or wanted == "None":
        choices = [*(str(each.tries) for each in row.left_by_tries), *row.attacks]
        raise InputError(f"--gate-level is {wanted!r}, and this run's are {listed(choices)}")
    return level.left.value, Level(level.name, level.attack, level.tries)


def _regressions(run: Run, stored: RunFolder, row: DefenseFigures, level: Level | None) -> Iterator[str]:
    paired = PairedRuns({"stored": stored, "new": RunFolder(run.path)})
    group = "none" if row.defense == run.figures.settings.undefended else row.defense, row.threat
    # Or the gate would pass on the weaker attacks alone.
    if paired.other_versions and (not level or level.attack in paired.other_versions):
        yield f"cannot be held against {stored.path}, since {listed(paired.version_notes())}"
        return
    if group not in paired.groups or (level and (level.attack, *group) not in paired.cells):
        yield f"has not met the same attack in {stored.path}"
        return
    if differing := paired.other_attacker("new", "stored"):
        yield f"cannot be held against {stored.path}, since the runs differ in {listed(differing)}"
    if 2 * len(paired.keys) < row.n:
        yield f"shares only {len(paired.keys)} of its {row.n} examples with {stored.path}"
    change = paired.change("new", "stored", group, *([level] if level else paired.levels(group)))
    if change.left.high < 0:
        yield f"is easier to fool than in {stored.path}: {points(change.left)}"
    if change.clean.high < 0:
        yield f"is right less often on clean text than in {stored.path}: {points(change.clean)}"
    if (alarms := change.false_positives) and alarms.low > 0:
        yield f"has more false positives than in {stored.path}: {points(alarms)}"
