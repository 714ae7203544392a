"""Our attack loop beside stock TextAttack's, as it comes and with its padding mended. Run it on an idle machine.

All sides have the same victim, rows and copies, and score all 50. Each row is timed on each side in turn.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from textattack import Attack
from textattack.attack_recipes import DeepWordBugGao2018
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import HuggingFaceModelWrapper

from benchmarks.common import SST2, VICTIM, ratio, sample_examples, save_result
from textattack_disp import TransformerWrapper
from textattack_disp.attacks import OracleSearch, WordPerturbation
from textattack_disp.models.precision import has_fast_bfloat16, has_int8
from textattack_disp.run.attacks import BuiltAttack, run_attacks, seed_globally
from textattack_disp.run.lookahead import Lookahead
from textattack_disp.run.tasks import Case
from textattack_disp.text.perturbations import KINDS
from textattack_disp.victims.reduced import at_precision

# As it comes, TextAttack needs most of a minute for a row.
PADDED_ROWS, GROUPS, GROUP_ROWS = 5, 10, 4

Side = Callable[[str, Sequence[Case]], object]


class Mended(HuggingFaceModelWrapper):
    """TextAttack's wrapper, padding only to the longest text of a batch."""

    def __call__(self, texts: list[str]) -> Any:
        with torch.no_grad():
            inputs = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
            return self.model(**inputs.to(self.model.device)).logits


def build(kind: str, model: Any) -> Attack:
    if kind == "deepwordbug":
        return DeepWordBugGao2018.build(model)
    goal = UntargetedClassification(model, allow_skip=False)
    return Attack(goal, [], WordPerturbation(kind), OracleSearch(early_stop=False, seed=0))


def stock(model: Any) -> Side:
    def run(kind: str, cases: Sequence[Case]) -> None:
        attack = build(kind, model)
        attack.goal_function.allow_skip = False
        for case in cases:
            seed_globally(0, case.texts)
            attack.attack(case.texts[0], case.label)

    return run


def ours(victim: TransformerWrapper, precision: str) -> Side:
    """What `bench` runs. Each side has a wrapper of its own, so that none finds another's scores."""
    model = Lookahead(at_precision(TransformerWrapper(victim.model, victim.tokenizer).as_victim(), precision))
    model(["A first call packs the weights.", "a film"])
    return lambda kind, cases: run_attacks(BuiltAttack(build(kind, model), model), cases, 0)


def compare(sides: dict[str, Side], jobs: Sequence[tuple[str, Sequence[Case]]], attack: str) -> list[dict[str, Any]]:
    seconds = defaultdict(list)
    for job in jobs:
        for name, side in sides.items():
            start = time.perf_counter()
            side(*job)
            seconds[name].append(time.perf_counter() - start)
    base, *others = seconds
    n = sum(len(cases) for _, cases in jobs)
    return [
        {"attack": attack, "stock": base, "ours": name, "n": n, **ratio(seconds[base], seconds[name])}
        for name in others
    ]


def main() -> None:
    victim = TransformerWrapper.from_pretrained(VICTIM)
    padded, mended = (wrapper(victim.model, victim.tokenizer) for wrapper in (HuggingFaceModelWrapper, Mended))
    mended(["A first call warms it up."])
    precisions = ["fp32", *["bf16"] * has_fast_bfloat16(), *["int8"] * has_int8()]
    cases = [Case(e.index, e.texts, int(e.label)) for e in sample_examples(SST2, GROUPS * GROUP_ROWS)]
    for case in cases:
        # Nearest words are found once, so whichever side came first would pay for them.
        for word in case.texts[0].split():
            WordPerturbation("embed")._get_replacement_words(word)
    single = [(KINDS[row % 5], [case]) for row, case in enumerate(cases[:PADDED_ROWS])]
    grouped = [(KINDS[group % 5], cases[group::GROUPS]) for group in range(GROUPS)]
    rows = []
    for attack, name, wrapper, jobs in (
        ("the five", "padding mended", mended, grouped),
        ("the five", "as it comes", padded, single),
        ("deepwordbug", "as it comes", padded, [("deepwordbug", some) for _, some in single]),
    ):
        rows += compare({name: stock(wrapper)} | {p: ours(victim, p) for p in precisions}, jobs, attack)
        print(*rows[-len(precisions) :], sep="\n")
    save_result("attack-speed", {"victim": VICTIM, "data": SST2, "threat": "transfer", "rows": rows})


if __name__ == "__main__":
    main()
