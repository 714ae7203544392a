"""Our attack loop beside stock TextAttack's, and where a default audit's time goes. Run it on an idle machine.

In the first part both sides attack the same rows with the same recipe and seed, and take each row in turn.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
from textattack import Attack
from textattack.attack_recipes import DeepWordBugGao2018
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import HuggingFaceModelWrapper

from benchmarks.common import SST2, VICTIM, data_file, ratio, sample_examples, save_result
from benchmarks.evader_filters import word_tfidf
from textattack_disp import TransformerWrapper, benchmark
from textattack_disp.attacks import OracleSearch, WordPerturbation
from textattack_disp.models.precision import default_precision
from textattack_disp.run import attacks
from textattack_disp.run.lookahead import Lookahead
from textattack_disp.run.tasks import Case
from textattack_disp.text.perturbations import KINDS
from textattack_disp.victims.function import FunctionVictim
from textattack_disp.victims.reduced import at_precision
from textattack_disp.victims.transformer import TransformerVictim

SPAM = "sms_spam/test.jsonl.gz"
# As it comes, TextAttack pads every text to 512 tokens, and needs half a minute for a row.
PADDED_ROWS, ROWS, AUDITED_ROWS = 3, 10, 5

# From a kind of attack and a row to the attacked text.
Side = Callable[[str, Case], str]


class Unpadded(HuggingFaceModelWrapper):
    """TextAttack's wrapper, padding only to the longest text of a batch."""

    def __call__(self, texts: list[str]) -> Any:
        with torch.no_grad():
            inputs = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
            return self.model(**inputs.to(self.model.device)).logits


def build(kind: str, model: Any) -> Attack:
    if kind == "deepwordbug":
        return DeepWordBugGao2018.build(model)
    return Attack(UntargetedClassification(model), [], WordPerturbation(kind), OracleSearch(early_stop=False, seed=0))


def stock(model: Any) -> Side:
    def run(kind: str, case: Case) -> str:
        attack = build(kind, model)
        attack.goal_function.allow_skip = False
        attacks.seed_globally(0, case.texts)
        return str(attack.attack(case.texts[0], case.label).perturbed_text())

    return run


def ours(loaded: TransformerWrapper, precision: str) -> Side:
    """What an audit runs. Each side has a wrapper of its own, so that none finds another's scores."""
    model = Lookahead(at_precision(TransformerWrapper(loaded.model, loaded.tokenizer).as_victim(), precision))
    model(["A first call packs the weights.", "a film"])
    return lambda kind, case: attacks.run_attacks(attacks.BuiltAttack(build(kind, model), model), [case], 0)[
        0
    ].perturbed[0]


def race(theirs: Side, sides: Mapping[str, Side], jobs: Sequence[tuple[str, Case]]) -> Iterator[dict[str, Any]]:
    seconds, texts = defaultdict(list), defaultdict(list)
    for job in jobs:
        for name, side in {"stock": theirs, **sides}.items():
            start = time.perf_counter()
            texts[name].append(side(*job))
            seconds[name].append(time.perf_counter() - start)
    for name in sides:
        same = sum(map(str.__eq__, texts["stock"], texts[name]))
        yield {"precision": name, "n": len(jobs), "same_texts": same, **ratio(seconds["stock"], seconds[name])}


def beside_textattack() -> Iterator[dict[str, Any]]:
    """`ratio` is stock TextAttack's time over ours."""
    loaded = TransformerWrapper.from_pretrained(VICTIM)
    padded, unpadded = (kind(loaded.model, loaded.tokenizer) for kind in (HuggingFaceModelWrapper, Unpadded))
    unpadded(["A first call warms it up."])
    cases = [Case(e.index, e.texts, int(e.label)) for e in sample_examples(SST2, ROWS)]
    for word in " ".join(case.texts[0] for case in cases).split():
        # Nearest words are found once, so whichever side came first would pay for them.
        WordPerturbation("embed")._get_replacement_words(word)
    for attack, kinds, wrapper, model, rows in (
        ("deepwordbug", ["deepwordbug"], "as it comes", padded, PADDED_ROWS),
        ("deepwordbug", ["deepwordbug"], "without its padding", unpadded, ROWS),
        ("disp-*", KINDS, "without its padding", unpadded, ROWS),
    ):
        sides = {precision: ours(loaded, precision) for precision in ("fp32", default_precision())}
        for row in race(stock(model), sides, list(zip(cycle(kinds), cases[:rows]))):
            yield {"attack": attack, "wrapper": wrapper, **row}


@contextmanager
def timed(owner: Any, name: str, record: Callable[[Sequence[Any], float], None]) -> Iterator[None]:
    """Hands the arguments and the seconds of each call of a function to `record`."""
    function = getattr(owner, name)

    def call(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        record(arguments, time.perf_counter() - start)
        return result

    with patch.object(owner, name, call):
        yield


def audited(model: Any, asking: tuple[type, str], data: str, **options: Any) -> dict[str, Any]:
    """`ratio` is the share of the attacks' time that goes on the model's answers. Loading and fitting are apart."""
    answers: list[tuple[float, float]] = []
    by_text: defaultdict[Any, list[tuple[float, float]]] = defaultdict(list)

    def attacked(arguments: Sequence[Any], seconds: float) -> None:
        began = time.perf_counter() - seconds
        by_text[arguments[1]].append((sum(own for end, own in answers if end > began), seconds))
        answers.clear()

    with (
        TemporaryDirectory() as folder,
        timed(*asking, lambda _, seconds: answers.append((time.perf_counter(), seconds))),
        timed(attacks, "_run_attack", attacked),
    ):
        run = benchmark(model, data_file(data), limit=AUDITED_ROWS, out=folder, **options)
        settings = run.figures.settings
    own, whole = ([sum(call[part] for call in calls) for calls in by_text.values()] for part in (0, 1))
    described = {"data": data, "attacks": settings.attacks, "defenses": settings.defenses, "n": len(whole)}
    return described | {"seconds_a_text": sum(whole) / len(whole), **ratio(own, whole)}


def audits() -> Iterator[dict[str, Any]]:
    filter_ = word_tfidf("sms_spam")
    yield {"victim": "word TF-IDF", **audited(filter_, (FunctionVictim, "ask_directly"), SPAM, only_class=1)}
    yield {"victim": VICTIM, **audited(VICTIM, (TransformerVictim, "predict"), SST2)}


def main() -> None:
    result = {"victim": VICTIM, "data": SST2, "threads": torch.get_num_threads()}
    save_result("speed", result | {"textattack": list(beside_textattack()), "audits": list(audits())})


if __name__ == "__main__":
    main()
