"""The loop: attack a few examples, put each defence before the victim, and make the trials."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import fields, replace
from time import perf_counter
from typing import Any, NamedTuple

from textattack_disp.errors import describe
from textattack_disp.models.encoder import forget_windows
from textattack_disp.models.meaning import load_similarity
from textattack_disp.options import AttackOptions
from textattack_disp.registry.attacks import Traits
from textattack_disp.results.trials import SPARED, UNANSWERED, Cell, Trial
from textattack_disp.run.attacks import BuiltAttack, aim, run_attacks, seed_globally
from textattack_disp.run.defenses import load_contenders
from textattack_disp.run.failures import each_or_error
from textattack_disp.run.recipes import load_recipe
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Case, Finished, Outcome, Task
from textattack_disp.run.victim import AuditedModel, FirstTexts
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Edit
from textattack_disp.victims.base import Prediction, Victim, as_input, asking_afresh, fields_of
from textattack_disp.victims.reduced import at_precision
from textattack_disp.victims.scores import ScoreOptions

Texts = tuple[str, ...]

_APPLIED = ("attacks", "threat", "query_budget", "keep", "half", "similarity")


class _Verdict(NamedTuple):
    restored: Texts
    edits: list[list[Edit]]
    score: float = 0.0
    draws: Sequence[int | None] = (None,)
    """The class in each draw, or None for a rejection. What is not random gets one draw."""
    error: str | None = None
    guaranteed: bool = False
    is_cut: bool = False


class Worker:
    """Holds one copy of the victim, the defences and the attacks. Whatever cannot be loaded fails here."""

    def __init__(self, setup: Setup, probe: FirstTexts, subject: AuditedModel | None = None) -> None:
        self._setup, options = setup, setup.options
        is_compared = any(setup.traits.get(name, Traits()).needs_similarity for name in setup.attacks)
        self._similarity = load_similarity(options.similarity if is_compared else "none")
        shared = _shared_options(setup)
        self.recipes = {name: load_recipe(name, e, shared, self._similarity) for name, e in setup.attacks.items()}
        if subject is None:
            subject = load_subject(setup)
            subject.try_on(probe)
        self.subject, bare = subject, at_precision(subject.victim, options.precision)
        self.contenders = load_contenders(setup, subject, bare)
        self._has_pairs = any(len(fields_of(text)) == 2 for text in probe.texts)
        self._is_reduced = bare is not subject.victim
        self._attacks = {
            (name, defense): self._built(name, bare if defense == "none" else self.contenders[defense].searched)
            for name, defense in dict.fromkeys(cell.target for cell in setup.cells)
        }

    def _built(self, name: str, victim: Victim) -> BuiltAttack:
        options, target = self._setup.options, self._setup.target_class
        half = options.half if self._has_pairs else None
        return aim(self.recipes[name], victim, options.query_budget, half, target_class=target, keep=options.keep)

    def can_attack(self, cell: Cell) -> bool:
        return cell.target in self._attacks

    def attack(self, cell: Cell, cases: Sequence[Case]) -> list[Outcome]:
        """A search that stopped at a flip of reduced precision alone would leave a false figure, so it is redone."""
        name, defense = cell.target
        outcomes = run_attacks(self._attacks[name, defense], cases, self._setup.options.seed)
        exact = self.subject.victim if defense == "none" else self.contenders[defense].judged
        rows = [row for row, outcome in enumerate(outcomes) if outcome.ending == "succeeded"]
        if not (self._is_reduced and rows) or exact.is_random:
            return outcomes
        answers = each_or_error(exact.predict, [as_input(outcomes[row].perturbed) for row in rows])
        for row, answer in zip(rows, answers, strict=True):
            if isinstance(answer, Prediction) and answer.label == cases[row].label:
                [outcomes[row]] = run_attacks(self._built(name, exact), [cases[row]], self._setup.options.seed)
        return outcomes

    def fingerprints(self) -> dict[str, str]:
        marks = {f"defense {name}": contender.fingerprint for name, contender in self.contenders.items()}
        marks |= {f"attack {name}": recipe.fingerprint for name, recipe in self.recipes.items()}
        return self.subject.fingerprints | {name: mark for name, mark in marks.items() if mark}

    def unstable(self) -> dict[str, bool]:
        """For each defence, whether two calls differ."""
        found = {name: contender.judged.is_random for name, contender in self.contenders.items()}
        return found | {"none": self.subject.victim.is_random}

    def run(self, task: Task) -> Iterator[Finished]:
        known = dict(task.known)
        clean: dict[str, list[_Verdict]] = {}
        for cell, missing in task.missing.items():
            fresh = [case for case in task.cases if (cell.target, case.example) not in known]
            began = perf_counter()
            attacked = self.attack(cell, fresh)
            count = sum(not case.is_spared for case in fresh)
            seconds = {"attacked": count, "attack_seconds": round(perf_counter() - began, 4)}
            for case, outcome in zip(fresh, self._compared(fresh, attacked), strict=True):
                known[cell.target, case.example] = outcome

            if cell.defense not in clean:
                clean[cell.defense] = self._judge(cell.defense, [case.texts for case in task.cases])[0]
            outcomes = [known[cell.target, case.example] for case in task.cases]
            changed = [outcome.perturbed for outcome in outcomes if outcome.ending != SPARED]
            verdicts, restoring = self._judge(cell.defense, changed, afresh=True)
            judged = iter(verdicts)
            trials = [
                self._trial(cell, case, outcome, before, before if outcome.ending == SPARED else next(judged))
                for case, outcome, before in zip(task.cases, outcomes, clean[cell.defense], strict=True)
            ]
            seconds |= {"restored": len(changed), "defense_seconds": round(restoring, 4)}
            yield Finished(cell, [trial for trial in trials if trial.example in missing], seconds)

    def _compared(self, cases: Sequence[Case], outcomes: list[Outcome]) -> list[Outcome]:
        rows = [row for row, outcome in enumerate(outcomes) if outcome.ending != SPARED and not outcome.error]
        rows = [row for row in rows if outcomes[row].record.get("tries") is None]
        if self._similarity is None or not rows:
            return outcomes
        texts = [*(cases[row].texts for row in rows), *(outcomes[row].perturbed for row in rows)]
        before, after = self._similarity(["\n".join(fields) for fields in texts]).chunk(2)
        cosines = dict(zip(rows, (before * after).sum(dim=1).tolist(), strict=True))
        return [
            replace(outcome, similarity=round(cosines[row], 3)) if row in cosines else outcome
            for row, outcome in enumerate(outcomes)
        ]

    def _judge(self, defense: str, inputs: Sequence[Texts], *, afresh: bool = False) -> tuple[list[_Verdict], float]:
        """The verdicts, and the seconds that the defence took for one draw.

        Stock attacks confirm nothing, so `afresh` keeps a cached chance error from passing for a win.
        """
        model, texts = self.contenders[defense].judged, list(map(as_input, inputs))
        before = model.seconds
        # Or a defence would look quick on texts that the attack, or another defence, has just had it read.
        forget_windows()
        seed_globally(self._setup.options.seed, inputs)
        with asking_afresh() if afresh else nullcontext():
            draws = [each_or_error(model.predict, texts)]
        # That very draw may have shown the model to be random.
        if model.is_random or self.subject.victim.is_random:
            draws += [each_or_error(model.predict, texts) for _ in range(self._setup.options.draws - 1)]
        return list(map(_verdict, inputs, zip(*draws, strict=True))), (model.seconds - before) / len(draws)

    def _trial(self, cell: Cell, case: Case, outcome: Outcome, clean: _Verdict, attacked: _Verdict) -> Trial:
        error = attacked.error or clean.error or outcome.error
        return Trial(
            case.example,
            *cell,
            label=case.label,
            original=case.texts,
            perturbed=outcome.perturbed,
            restored=attacked.restored,
            clean_prediction=clean.draws[0],
            # A trial that failed to run shows nothing about robustness.
            prediction=None if error else attacked.draws[0],
            queries=outcome.queries,
            attack_edits=list(map(edits_between, case.texts, outcome.perturbed)),
            edits=attacked.edits,
            clean_edits=clean.edits,
            score=attacked.score,
            clean_score=clean.score,
            error=error,
            similarity=outcome.similarity,
            ending=UNANSWERED if attacked.error or clean.error else outcome.ending,
            rejected=not error and attacked.draws[0] is None,
            clean_rejected=not clean.error and clean.draws[0] is None,
            draws=attacked.draws if len(attacked.draws) > 1 and not error else None,
            clean_draws=clean.draws if len(clean.draws) > 1 else None,
            target=self._setup.target_class,
            guaranteed=clean.guaranteed and clean.draws[0] == case.label,
            is_cut=clean.is_cut,
            data_label=case.data_label,
            **outcome.record,
        )


def load_subject(setup: Setup) -> AuditedModel:
    options = setup.options
    return AuditedModel(
        setup.model, ScoreOptions(options.scores, options.head, options.cutoff), options.limits, setup.cache
    )


def _verdict(texts: Texts, results: Sequence[Prediction | Exception]) -> _Verdict:
    verdict = _Verdict(texts, [[] for _ in texts])
    if errors := [result for result in results if isinstance(result, Exception)]:
        return verdict._replace(error=describe(errors[0]))
    first, *_ = predictions = [result for result in results if isinstance(result, Prediction)]
    if parts := first.restorations:
        score = round(max(field.score for field in parts), 4)
        verdict = _Verdict(tuple(field.text for field in parts), [field.edits for field in parts], score)
    return verdict._replace(draws=[p.label for p in predictions], guaranteed=first.guaranteed, is_cut=first.is_cut)


def _shared_options(setup: Setup) -> dict[str, Any]:
    """The run's options, for each registered attack that has an argument of that name. An entry's own options win."""
    options = setup.options
    shared = {option.name: getattr(options, option.name) for option in fields(AttackOptions)}
    # The run itself applies these to every attack.
    shared = {name: value for name, value in shared.items() if name not in _APPLIED}
    for name in ("autoencoder", "surrogate"):
        shared[name] = shared[name] or os.environ.get(f"TEXTATTACK_DISP_{name.upper()}")
    return {"seed": options.seed, **shared, "harmless": setup.harmless}
