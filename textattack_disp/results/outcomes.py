"""A run's trials, laid out by cell and example so that they can be paired."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from textattack_disp.registry.attacks import EVADER_TRIES
from textattack_disp.results.counts import Counts, count
from textattack_disp.results.record import Record
from textattack_disp.results.trials import Cell, Trial
from textattack_disp.results.wording import counted

# An example is known by its texts, since its number changes with the file's order.
Key = tuple[str, ...]
ByExample = Mapping[Key, Counts]
Cells = Mapping[Cell, ByExample]

_CURVE_STEPS = (1, 2, 3, 5, 10, 20, 50, 100, 300, 1_000, 3_000)


def text_key(texts: Sequence[str]) -> Key:
    """What repeats of a text share. They are no new evidence, so they count once."""
    return tuple(" ".join(text.casefold().split()) for text in texts)


class Level(NamedTuple):
    """One strength of attacker."""

    name: str
    attack: str
    tries: int | None = None


@dataclass(frozen=True)
class ExampleOutcome:
    """What each attack made of one example, behind one defence."""

    by_attack: Mapping[str, Counts]

    @property
    def clean(self) -> Counts:
        return next(iter(self.by_attack.values()))

    @property
    def worst(self) -> float:
        return min(counts.correct for counts in self.by_attack.values())

    @property
    def mean(self) -> float:
        return fmean(counts.correct for counts in self.by_attack.values())

    @property
    def fooled(self) -> float:
        return max(counts.fooled for counts in self.by_attack.values())

    def left(self, *levels: Level) -> float:
        """How far it is still right at a level, or on average over several."""
        return fmean(map(self._left, levels))

    def false_alarm(self, flagged: int) -> float:
        # To its author, a harmless text that is rejected is as good as flagged.
        draws = self.clean.clean_draws
        return (draws.count(flagged) + draws.count(None)) / len(draws)

    def _left(self, level: Level) -> float:
        counts = self.by_attack[level.attack]
        is_later = level.tries is not None and counts.fooled and (counts.tries or 0) > level.tries
        return counts.clean_correct if is_later else counts.correct


def attacked(examples: Iterable[ExampleOutcome]) -> list[ExampleOutcome]:
    return [example for example in examples if example.clean.is_attacked]


def false_alarms(examples: Iterable[ExampleOutcome], record: Record) -> list[float]:
    flagged = record.positive_class
    return [] if flagged is None else [e.false_alarm(flagged) for e in examples if e.clean.label != flagged]


class Outcomes:
    def __init__(self, trials: Iterable[Trial], record: Record) -> None:
        self.record = record
        self.cells: dict[Cell, dict[Key, Counts]] = {}
        self.finished: Counter[Cell] = Counter()
        """Each cell's trials, repeats included."""
        self.unanswered: list[str] = []
        for trial in trials:
            if trial.is_unanswered:
                self.unanswered.append(f"example {trial.example}, {trial.cell}: {trial.error}")
                continue
            self.finished[trial.cell] += 1
            rows, key = self.cells.setdefault(trial.cell, {}), text_key(trial.original)
            if key not in rows or trial.example < rows[key].example:
                rows[key] = count(trial)

    def clean_counts(self) -> dict[str, dict[Key, Counts]]:
        """For each defence, every example that it has judged."""
        found: dict[str, dict[Key, Counts]] = {}
        for cell, rows in self.cells.items():
            found.setdefault(cell.defense, {}).update(rows)
        return found

    def defenses(self, threat: str) -> list[str]:
        return list(dict.fromkeys(cell.defense for cell in self.cells if cell.threat == threat))

    def shared_attacks(self, threat: str) -> list[str]:
        """Those that every defence faced."""
        names, defenses = dict.fromkeys(cell.attack for cell in self.cells), self.defenses(threat)
        return [name for name in names if all(Cell(name, defense, threat) in self.cells for defense in defenses)]

    def shared_examples(self, cells: Sequence[Cell]) -> list[Key]:
        """Those that all these cells have, in the data's order."""
        first = self.cells[cells[0]] if cells else {}
        keys = [key for key in first if all(key in self.cells[cell] for cell in cells)]
        return sorted(keys, key=lambda key: first[key].example)

    def examples(self, cells: Sequence[Cell], keys: Sequence[Key]) -> list[ExampleOutcome]:
        return [ExampleOutcome({cell.attack: self.cells[cell][key] for cell in cells}) for key in keys]

    def most_tries(self, attack: str) -> int:
        """How many tries every text that held has met. 0 for an attack whose tries are not independent."""
        rows = [row for cell, found in self.cells.items() if cell.attack == attack for row in found.values()]
        if all(row.tries is None for row in rows):
            return 0
        asked = self.record.attack_options.get(attack, {}).get("tries", EVADER_TRIES)
        return int(min([asked, *(row.tries or 0 for row in rows if row.out_of_budget)]))

    def levels(self, attacks: Sequence[str]) -> list[Level]:
        """1, 10 and 100 tries of the first attack that has tries, and each other attack as a whole."""
        graded = next((attack for attack in attacks if self.most_tries(attack)), None)
        levels = [Level(attack, attack) for attack in attacks if attack != graded]
        if graded is None:
            return levels
        most = self.most_tries(graded)
        steps = [*(10**power for power in range(len(str(most))) if 10**power < most), most]
        return [*(_after_tries(graded, tries) for tries in steps), *levels]


def curve_levels(levels: Sequence[Level]) -> list[Level]:
    """Finer steps up to the most tries among these levels, for a plot."""
    most = max(levels, key=lambda level: level.tries or 0, default=Level("", ""))
    return [_after_tries(most.attack, n) for n in sorted({*_CURVE_STEPS, most.tries or 1}) if n <= (most.tries or 0)]


def _after_tries(attack: str, tries: int) -> Level:
    return Level(counted(tries, "try", "tries"), attack, tries)
