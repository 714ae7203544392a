"""The speed of `standard` and its members, side by side. Run it on an idle machine; a part takes up to three minutes.

Each row is timed on each side in turn. Each side has a wrapper of its own, so that none finds another's scores.
"""

import time
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from textattack import Attack
from textattack.attack_recipes import DeepWordBugGao2018, Pruthi2019
from textattack.models.wrappers import HuggingFaceModelWrapper

from benchmarks.common import PRECISION, SST2, VICTIM, ratio, sample_examples, sample_texts, save_result
from textattack_disp import TransformerWrapper
from textattack_disp.attacks import Charmer, Disguise, LatentPGD, Padding, Standard, Synonym
from textattack_disp.attacks.adapter import VictimWrapper, as_wrapper
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.attacks.long_texts import keep_within_budget
from textattack_disp.models.encoder import forget_windows
from textattack_disp.results.statistics import proportion
from textattack_disp.run.attacks import BuiltAttack, run_attacks, seed_globally
from textattack_disp.run.tasks import Case
from textattack_disp.victims.reduced import at_precision

# Through its own wrapper, TextAttack needs half a minute for a row.
ENSEMBLE_ROWS, OUR_ROWS, PADDED_ROWS = 8, 50, 4
SHORT, LONG, BUDGET, TEXTS = 100, 1_000, 50, 5
_WARM_UP = "A first call packs the weights and loads the tables."


def wrapper(loaded: TransformerWrapper, precision: str) -> VictimWrapper:
    return VictimWrapper(at_precision(TransformerWrapper(loaded.model, loaded.tokenizer).as_victim(), precision))


def race(sides: Mapping[str, Attack], loaded: TransformerWrapper, rows: int) -> dict[str, dict[str, Any]]:
    """For each side, its seconds on each row that the victim gets right, its success and its queries."""
    examples = [e for e in sample_examples(SST2, rows) if loaded(e.texts).argmax() == int(e.label)]
    found: dict[str, list[tuple[float, bool, int]]] = {name: [] for name in sides}
    for attack in sides.values():
        attack.goal_function.model([_WARM_UP])
    for example in examples:
        for name, attack in sides.items():
            forget_windows()
            seed_globally(0, example.texts)
            start = time.perf_counter()
            result = attack.attack(example.texts[0], int(example.label))
            found[name].append((time.perf_counter() - start, succeeded(result.perturbed_result), result.num_queries))
    return {
        name: {"n": len(own), "seconds": [row[0] for row in own], "queries": sum(row[2] for row in own) / len(own)}
        | proportion("success", sum(row[1] for row in own), len(own))
        for name, own in found.items()
    }


def compared(name: str, ours: Mapping[str, Any], against: str, theirs: Mapping[str, Any]) -> dict[str, Any]:
    sides = {"ours": {"name": name, **ours}, "theirs": {"name": against, **theirs}}
    return sides | ratio(ours["seconds"], theirs["seconds"])


def ensemble() -> list[dict[str, Any]]:
    loaded = TransformerWrapper.from_pretrained(VICTIM)
    sides = {
        recipe.__name__: recipe.build(wrapper(loaded, PRECISION), seed=0)
        for recipe in (Standard, Disguise, Padding, Synonym, LatentPGD)
    }
    sides["Charmer"] = Charmer.build(wrapper(loaded, PRECISION), readable=True, positions=5, max_words=3)
    for name in ("Disguise", "Synonym", "LatentPGD"):
        sides[name].attack(_WARM_UP, int(loaded([_WARM_UP]).argmax()))
    members = race(sides, loaded, ENSEMBLE_ROWS)
    standard = members.pop("Standard")
    apart = {
        "seconds": list(map(sum, zip(*(member["seconds"] for member in members.values()), strict=True))),
        "queries": sum(member["queries"] for member in members.values()),
    }
    return [compared(f"`standard`, {PRECISION}", standard, f"its five members apart, {PRECISION}", apart)]


def against_deepwordbug(*, padded: bool) -> list[dict[str, Any]]:
    """deepwordbug may change any number of words, so `disguise` may too."""
    loaded = TransformerWrapper.from_pretrained(VICTIM)
    model = HuggingFaceModelWrapper(loaded.model, loaded.tokenizer) if padded else wrapper(loaded, "fp32")
    stock = f"`deepwordbug`, {'the stock' if padded else 'our'} wrapper, fp32"
    sides = {stock: DeepWordBugGao2018.build(model)}
    for precision in dict.fromkeys(("fp32", PRECISION)):
        sides[f"`disguise`, {precision}"] = attack = Disguise.build(wrapper(loaded, precision), max_words=None, seed=0)
        attack.attack(_WARM_UP, int(loaded([_WARM_UP]).argmax()))
    found = race(sides, loaded, PADDED_ROWS if padded else OUR_ROWS)
    return [compared(name, own, stock, found[stock]) for name, own in found.items() if name != stock]


def _never_fooled(texts: Sequence[str]) -> list[list[float]]:
    """It costs nothing, so that the attack's own time is all there is. Its scores differ, so that searches climb."""
    return [[0.0, 2 + Random(text).random()] for text in texts]


def lengths() -> list[dict[str, Any]]:
    words = " ".join(sample_texts(SST2, 400)).split()
    rows = []
    recipes = {"deepwordbug": DeepWordBugGao2018, "pruthi": Pruthi2019}
    for name, recipe in (recipes | {r.__name__.lower(): r for r in (Standard, Disguise, Charmer, Synonym)}).items():
        attack = recipe.build(model := as_wrapper(_never_fooled))
        attack.goal_function.query_budget = BUDGET
        if name in recipes:
            keep_within_budget(attack)
        sides: dict[int, dict[str, Any]] = {size: {"n": TEXTS, "seconds": [], "queries": 0} for size in (SHORT, LONG)}
        run_attacks(BuiltAttack(attack, model), [Case(0, (_WARM_UP,), 1)], 0)
        for number in range(TEXTS):
            for size, side in sides.items():
                case, start = Case(0, (" ".join(words[number * LONG :][:size]),), 1), time.perf_counter()
                side["queries"] += run_attacks(BuiltAttack(attack, model), [case], 0)[0].queries / TEXTS
                side["seconds"].append(time.perf_counter() - start)
        rows.append(compared(f"`{name}`, {LONG:,} words", sides[LONG], f"{SHORT} words", sides[SHORT]))
    return rows


PARTS = {
    "ensemble": ensemble,
    "our-wrapper": lambda: against_deepwordbug(padded=False),
    "their-wrapper": lambda: against_deepwordbug(padded=True),
    "lengths": lengths,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    for part in parser.parse_args().parts:
        rows = PARTS[part]()
        for row in rows:
            print(row["ours"]["name"], "/", row["theirs"]["name"], round(row["ratio"], 3))
        save_result(f"standard-speed-{part}", {"victim": VICTIM, "data": SST2, "rows": rows})


if __name__ == "__main__":
    main()
