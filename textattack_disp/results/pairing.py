"""Several runs, on the cells and examples that they all have."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields
from typing import NamedTuple

from textattack_disp.errors import InputError
from textattack_disp.options import AttackOptions, ModelOptions
from textattack_disp.results.checks import MAX_CLEAN_LOSS
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.outcomes import ExampleOutcome, Level, Outcomes, attacked, false_alarms
from textattack_disp.results.statistics import Figure, mean_change
from textattack_disp.results.wording import counted, listed

_NO_CONDITIONS = ("model", "attacks", "threat", "similarity")


class Change(NamedTuple):
    """From one run to another, paired by example."""

    left: Figure
    clean: Figure
    """Of the attacked rows."""
    false_positives: Figure | None

    @property
    def has_more_false_positives(self) -> bool:
        alarms = self.false_positives
        return alarms is not None and alarms.low > 0 and alarms.value > MAX_CLEAN_LOSS


class PairedRuns:
    """The undefended model is `none` here, whatever a run calls it."""

    def __init__(self, folders: Mapping[str, RunFolder]) -> None:
        self.runs = {name: Outcomes(folder.trials(), folder.record()) for name, folder in folders.items()}
        for run in self.runs.values():
            bare = run.record.undefended
            run.cells = {c._replace(defense="none") if c.defense == bare else c: rows for c, rows in run.cells.items()}
        first, *others = self.runs.values()
        self._common = [cell for cell in first.cells if all(cell in run.cells for run in others)]
        self.other_versions = {
            attack: listed([f"version {run.record.attack_version(attack)} in {n}" for n, run in self.runs.items()])
            for attack in dict.fromkeys(cell.attack for cell in self._common)
            if len({run.record.attack_version(attack) for run in self.runs.values()}) > 1
        }
        """The attacks that are left out, since a stronger version would pass for a weaker model."""
        self.cells = [cell for cell in self._common if cell.attack not in self.other_versions]
        if not self.cells:
            causes = "".join(f"; {line}" for line in self.version_notes())
            raise InputError(f"the runs have no attack, defence and threat model in common{causes}")
        shared = set.intersection(*(set(run.shared_examples(self.cells)) for run in self.runs.values()))
        self.keys = [
            key
            for key in first.shared_examples(self.cells)
            if key in shared and len({run.cells[self.cells[0]][key].is_attacked for run in self.runs.values()}) == 1
        ]
        if not any(first.cells[self.cells[0]][key].is_attacked for key in self.keys):
            raise InputError("the runs attacked no example in common; give each the same --data, --limit and --seed")

    @property
    def groups(self) -> list[tuple[str, str]]:
        """Each defence with each threat model: adaptive first, and there the undefended model."""
        return sorted(dict.fromkeys(cell[1:] for cell in self.cells), key=lambda group: (group[1], group[0] != "none"))

    def examples(self, name: str, group: tuple[str, str]) -> list[ExampleOutcome]:
        return self.runs[name].examples([cell for cell in self.cells if cell[1:] == group], self.keys)

    def levels(self, group: tuple[str, str]) -> list[Level]:
        """Those of the run whose attacker had the fewest tries."""
        attacks = [cell.attack for cell in self.cells if cell[1:] == group]
        return min(self.runs.values(), key=lambda run: sum(map(run.most_tries, attacks))).levels(attacks)

    def change(self, name: str, since: str, group: tuple[str, str], *levels: Level) -> Change:
        """What is left is the mean over the levels."""
        both = {run: self.examples(run, group) for run in (name, since)}
        after, before = attacked(both[name]), attacked(both[since])
        left = mean_change((row.left(*levels) for row in after), (row.left(*levels) for row in before))
        clean = mean_change((row.clean.clean_correct for row in after), (row.clean.clean_correct for row in before))
        alarms = [false_alarms(both[run], self.runs[run].record) for run in (name, since)]
        assert left and clean
        return Change(left, clean, mean_change(*alarms) if len(alarms[0]) == len(alarms[1]) else None)

    def other_attacker(self, name: str, since: str) -> list[str]:
        """What differs between the attackers that two runs met."""
        own, theirs = self.runs[name].record, self.runs[since].record
        # An attack's mark changes with its code.
        marks = dict.fromkeys(f"attack {cell.attack}" for cell in self.cells)
        changed = [f"the {mark}" for mark in marks if own.fingerprints.get(mark) != theirs.fingerprints.get(mark)]
        target = ["target_class"] if own.targeted_class != theirs.targeted_class else []
        return [*self._differing(AttackOptions, name, since), *target, *changed]

    def version_notes(self) -> list[str]:
        advice = "to bring the older run up to date, repeat its command"
        return [f"{attack} is at {versions} ({advice})" for attack, versions in self.other_versions.items()]

    def warnings(self, *, is_one_model: bool) -> Iterator[str]:
        """Different models are each read in their own way, which is no cause for a warning."""
        first, cell = next(iter(self.runs)), self.cells[0]
        yield from (f"An attack is left out: {line}." for line in self.version_notes())
        for name, run in self.runs.items():
            if spare := len(run.cells[cell]) - len(self.keys):
                yield f"{name} has {counted(spare, 'example')} that another run lacks; only the shared ones count."
            if spare := len(run.cells) - len(self._common):
                yield f"{name} has {counted(spare, 'combination')} of attack and defence that another run lacks."
            reading = self._differing(ModelOptions, name, first) if is_one_model else []
            if differing := reading + self.other_attacker(name, first):
                yield f"{name} differs from {first} in {listed(differing)}, so a change may not be the model's."
            relabelled = sum(run.cells[cell][key].label != self.runs[first].cells[cell][key].label for key in self.keys)
            if relabelled and run.record.class_names == self.runs[first].record.class_names:
                yield f"{name} has another label than {first} on {counted(relabelled, 'example')}."

    def _differing(self, group: type[AttackOptions | ModelOptions], name: str, since: str) -> list[str]:
        own, theirs = (asdict(self.runs[run].record) for run in (name, since))
        options = [option.name for option in fields(group) if option.name not in _NO_CONDITIONS]
        return [f"{key} ({own[key]}, not {theirs[key]})" for key in options if own[key] != theirs[key]]
