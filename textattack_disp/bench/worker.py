"""The loop: attack a few examples, put each defence before the victim, and make the trials."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from time import perf_counter
from typing import NamedTuple

from textattack import Attack

from textattack_disp.bench.attacks import attack_builder, attack_fingerprint, run_attacks, seed_globally
from textattack_disp.bench.failures import each_or_error
from textattack_disp.bench.lookahead import Lookahead
from textattack_disp.bench.rows import Row, load_row, row_fingerprint
from textattack_disp.bench.settings import Settings
from textattack_disp.bench.steering import steering
from textattack_disp.bench.tasks import Case, Finished, Outcome, Task
from textattack_disp.bench.victim import Texts, load_victim
from textattack_disp.defenses.foreign import FunctionDefense
from textattack_disp.errors import InputError, describe
from textattack_disp.hook import RECIPES
from textattack_disp.models.encoder import forget_windows
from textattack_disp.models.meaning import load_similarity
from textattack_disp.results.trials import Cell, Trial
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Edit
from textattack_disp.text.perturbations import perturb_text, swap_letters
from textattack_disp.wrappers.transformer import TransformerWrapper

_STABILITY_TEXTS = 8
_STABILITY_CHARACTERS = 1_000


class _Verdict(NamedTuple):
    restored: Sequence[str]
    edits: list[list[Edit]]
    score: float = 0.0
    prediction: int | None = None
    error: str | None = None


class Worker:
    """Holds one copy of the victim, the defences and the attacks. Whatever cannot be loaded fails here."""

    def __init__(self, settings: Settings, trial_texts: Sequence[Texts]) -> None:
        self._settings, self._trial_texts = settings, trial_texts
        self._similarity = load_similarity(settings.similarity)
        builders = {name: attack_builder(name, settings, self._similarity) for name in settings.attacks}
        self.victim = load_victim(settings, trial_texts)
        bare = Row(self.victim.model, steering(self.victim.model, settings.precision))
        rows = {name: load_row(name, bare, self.victim.class_names, settings.precision) for name in settings.defenses}
        self._models = {name: row.judged for name, row in rows.items()}
        self._attacks: dict[tuple[str, str], Attack] = {}
        # A user's own code is asked only what the search asks, in the search's order.
        may_look_ahead = isinstance(bare.judged, TransformerWrapper) and not settings.query_budget
        for name, defense in dict.fromkeys(cell.target for cell in settings.cells):
            model = bare.searched if defense == "none" else rows[defense].searched
            if may_look_ahead and name in RECIPES and not isinstance(getattr(model, "defense", None), FunctionDefense):
                model = Lookahead(model)
            attack = builders[name](model)
            attack.goal_function.query_budget = settings.query_budget or attack.goal_function.query_budget
            self._attacks[name, defense] = attack

    def fingerprints(self) -> dict[str, str]:
        marks = {f"defense {name}": row_fingerprint(name) for name in self._settings.defenses}
        marks |= {f"attack {name}": attack_fingerprint(name, self._settings) for name in self._settings.attacks}
        return self.victim.fingerprints | {name: mark for name, mark in marks.items() if mark}

    def unstable(self) -> dict[str, bool]:
        """For each defence, whether two calls differ. One that fails on every text is refused."""
        clean = [texts[-1][:_STABILITY_CHARACTERS] for texts in self._trial_texts[:_STABILITY_TEXTS]]
        # A defence may draw at random only where it finds damage.
        texts = clean + [perturb_text(text, swap_letters, 2, Random(0))[0] for text in clean]
        found = {}
        for name, model in self._models.items():
            first, second = (each_or_error(model.defense.restore, texts) for _ in range(2))
            if isinstance(first[0], Exception) and all(isinstance(result, Exception) for result in first):
                raise InputError(f"the defence {name} fails on the data's first texts: {describe(first[0])}")
            found[name] = any(
                not isinstance(a, Exception) and not isinstance(b, Exception) and a.text != b.text
                for a, b in zip(first, second, strict=True)
            )
        return found | {"none": not self.victim.is_stable}

    def run(self, task: Task) -> Iterator[Finished]:
        known = dict(task.known)
        clean: dict[str, list[_Verdict]] = {}
        for cell, missing in task.missing.items():
            fresh = [case for case in task.cases if (cell.target, case.example) not in known]
            began = perf_counter()
            attacked = run_attacks(self._attacks[cell.target], fresh, self._settings.seed)
            seconds = {"attacked": len(fresh), "attack_seconds": round(perf_counter() - began, 4)}
            for case, outcome in zip(fresh, self._compared(fresh, attacked), strict=True):
                known[cell.target, case.example] = outcome

            if cell.defense not in clean:
                clean[cell.defense] = self._judge(cell.defense, [case.texts for case in task.cases])[0]
            outcomes = [known[cell.target, case.example] for case in task.cases]
            verdicts, restoring = self._judge(cell.defense, [outcome.perturbed for outcome in outcomes])
            rows = zip(task.cases, outcomes, clean[cell.defense], verdicts, strict=True)
            trials = [_trial(cell, *row) for row in rows if row[0].example in missing]
            yield Finished(cell, trials, seconds | {"restored": len(outcomes), "defense_seconds": round(restoring, 4)})

    def _compared(self, cases: Sequence[Case], outcomes: list[Outcome]) -> list[Outcome]:
        if self._similarity is None or not cases:
            return outcomes
        texts = [*(case.texts for case in cases), *(outcome.perturbed for outcome in outcomes)]
        before, after = self._similarity(["\n".join(fields) for fields in texts]).chunk(2)
        return [
            outcome if outcome.error else replace(outcome, similarity=round(cosine, 3))
            for outcome, cosine in zip(outcomes, (before * after).sum(dim=1).tolist(), strict=True)
        ]

    def _judge(self, defense: str, inputs: Sequence[Texts]) -> tuple[list[_Verdict], float]:
        """The verdicts, and the seconds that the defence took."""
        model, seconds = self._models[defense], 0.0

        def judge(batch: Sequence[Texts]) -> list[_Verdict]:
            nonlocal seconds
            began = perf_counter()
            restorations = model.restore_fields(batch)
            seconds += perf_counter() - began
            return [
                _Verdict([r.text for r in rs], [r.edits for r in rs], round(max(r.score for r in rs), 4), best)
                for rs, best in zip(
                    restorations, model.score_restored(restorations).argmax(dim=1).tolist(), strict=True
                )
            ]

        # Or a defence would look quick on texts that the attack, or another defence, has just had it read.
        forget_windows()
        seed_globally(self._settings.seed, inputs)
        return [
            _Verdict(texts, [[] for _ in texts], error=describe(result)) if isinstance(result, Exception) else result
            for texts, result in zip(inputs, each_or_error(judge, inputs), strict=True)
        ], seconds


def _trial(cell: Cell, case: Case, outcome: Outcome, clean: _Verdict, attacked: _Verdict) -> Trial:
    error = outcome.error or attacked.error or clean.error
    return Trial(
        case.example,
        *cell,
        label=case.label,
        original=case.texts,
        perturbed=outcome.perturbed,
        restored=attacked.restored,
        clean_prediction=clean.prediction,
        # A trial that failed to run shows nothing about robustness.
        prediction=None if error else attacked.prediction,
        queries=outcome.queries,
        attack_edits=list(map(edits_between, case.texts, outcome.perturbed)),
        edits=attacked.edits,
        clean_edits=clean.edits,
        score=attacked.score,
        clean_score=clean.score,
        error=error,
        similarity=outcome.similarity,
        ending=outcome.ending,
    )
