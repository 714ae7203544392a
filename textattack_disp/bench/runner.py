"""The loop: attack a few examples, put each defence before the victim, and write the trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from textattack import Attack

from textattack_disp.bench.attacks import Builder, Outcome, run_attack
from textattack_disp.bench.folder import RunFolder
from textattack_disp.bench.settings import Settings
from textattack_disp.data.examples import Example
from textattack_disp.progress import Progress
from textattack_disp.results.trials import Cell, Trial
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Edit
from textattack_disp.wrappers.defended import DefendedModelWrapper

_EXAMPLES_PER_WRITE = 16


class _Verdict(NamedTuple):
    restored: list[str]
    edits: list[list[Edit]]
    score: float
    prediction: int


@dataclass
class Runner:
    settings: Settings
    folder: RunFolder
    undefended_attacks: Mapping[str, Attack]
    builders: Mapping[str, Builder]
    models: Mapping[str, DefendedModelWrapper]
    labels: Mapping[int, int]
    _done: set[tuple[Cell, int]] = field(default_factory=set)
    # Attacks on the undefended victim, by attack and example: run once, and shared by all defences.
    _shared: dict[tuple[str, int], Outcome] = field(default_factory=dict)

    def run(self, examples: Sequence[Example], progress: Progress) -> None:
        for trial in self.folder.trials():
            self._done.add((trial.cell, trial.example))
            if _attacks_undefended(trial.cell):
                self._shared[trial.attack, trial.example] = Outcome(tuple(trial.perturbed), trial.queries, trial.error)
        cells = self.settings.cells
        attacks = {cell: self._attack_for(cell) for cell in cells}
        total = len(cells) * len(examples)
        done = sum((cell, example.index) in self._done for cell in cells for example in examples)
        progress("trials", done, total, "")
        for start in range(0, len(examples), _EXAMPLES_PER_WRITE):
            chunk = examples[start : start + _EXAMPLES_PER_WRITE]
            clean: dict[str, list[_Verdict]] = {}
            for cell in cells:
                missing = [i for i, example in enumerate(chunk) if (cell, example.index) not in self._done]
                if not missing:
                    continue
                if cell.defense not in clean:
                    clean[cell.defense] = self._judge(cell.defense, [example.texts for example in chunk])
                outcomes = [self._outcome(cell, attacks[cell], chunk[i]) for i in missing]
                verdicts = self._judge(cell.defense, [outcome.perturbed for outcome in outcomes])
                self.folder.append(
                    self._trial(cell, chunk[i], outcome, clean[cell.defense][i], verdict)
                    for i, outcome, verdict in zip(missing, outcomes, verdicts, strict=True)
                )
                done += len(missing)
                progress("trials", done, total, cell.attack)

    def _attack_for(self, cell: Cell) -> Attack:
        if _attacks_undefended(cell):
            return self.undefended_attacks[cell.attack]
        return self.builders[cell.attack](self.models[cell.defense])

    def _outcome(self, cell: Cell, attack: Attack, example: Example) -> Outcome:
        key, shared = (cell.attack, example.index), _attacks_undefended(cell)
        if shared and key in self._shared:
            return self._shared[key]
        outcome = run_attack(attack, example.texts, self.labels[example.index], self.settings.seed)
        if shared:
            self._shared[key] = outcome
        return outcome

    def _judge(self, defense: str, inputs: Sequence[tuple[str, ...]]) -> list[_Verdict]:
        restorations, scores = self.models[defense].restore_and_score(inputs)
        return [
            _Verdict([r.text for r in fields], [r.edits for r in fields], round(max(r.score for r in fields), 4), best)
            for fields, best in zip(restorations, scores.argmax(dim=1).tolist(), strict=True)
        ]

    def _trial(self, cell: Cell, example: Example, outcome: Outcome, clean: _Verdict, attacked: _Verdict) -> Trial:
        return Trial(
            example.index,
            *cell,
            label=self.labels[example.index],
            original=example.texts,
            perturbed=outcome.perturbed,
            restored=attacked.restored,
            clean_prediction=clean.prediction,
            # An attack that failed to run shows nothing about robustness.
            prediction=None if outcome.error else attacked.prediction,
            queries=outcome.queries,
            attack_edits=list(map(edits_between, example.texts, outcome.perturbed)),
            edits=attacked.edits,
            clean_edits=clean.edits,
            score=attacked.score,
            clean_score=clean.score,
            error=outcome.error,
        )


def _attacks_undefended(cell: Cell) -> bool:
    return cell.threat == "transfer" or cell.defense == "none"
