"""Our wrapper and oracle beside TextAttack's wrapper scoring all 50 copies: the same attack, rows and weights."""

import time
from typing import Any

from benchmarks.common import SST2, VICTIM, data_file, save_result
from textattack_disp import TransformerWrapper
from textattack_disp.attacks import DispSwap, OracleSearch, WordPerturbation
from textattack_disp.bench.settings import Settings
from textattack_disp.data.examples import Example, read_examples
from textattack_disp.results.statistics import bootstrap

ROWS = 5


def seconds(attack: Any, example: Example) -> float:
    attack.goal_function.allow_skip = False
    start = time.perf_counter()
    attack.attack(example.texts[0], example.label)
    return time.perf_counter() - start


def main() -> None:
    from textattack import Attack
    from textattack.goal_functions import UntargetedClassification
    from textattack.models.wrappers import HuggingFaceModelWrapper

    victim = TransformerWrapper.from_pretrained(VICTIM)
    stock_wrapper = HuggingFaceModelWrapper(victim.model, victim.tokenizer)
    ours = DispSwap.build(victim, seed=0)
    stock = Attack(
        UntargetedClassification(stock_wrapper), [], WordPerturbation("swap"), OracleSearch(early_stop=False, seed=0)
    )
    for wrapper in (victim, stock_wrapper):
        wrapper(["A first call warms both up."])
    examples = Settings(VICTIM, data_file(SST2), ["disp-swap"], ["none"], limit=ROWS).sample(
        read_examples(data_file(SST2))
    )
    times = [(seconds(stock, example), seconds(ours, example)) for example in examples]
    ratio, interval = bootstrap(times, lambda totals: totals[0] / totals[1])
    print(f"{ratio:.0f} times faster")
    result = {"victim": VICTIM, "data": SST2, "attack": "disp-swap", "threat": "transfer", "n": ROWS}
    save_result("attack-speed", {**result, "ratio": ratio, "ratio_interval": interval})


if __name__ == "__main__":
    main()
