"""What int8 costs the trained defences, on training text that they never learnt from. This chose their default."""

from random import Random

from textattack import Attack
from textattack.goal_functions import UntargetedClassification

from benchmarks.common import VICTIM, data_file, save_result
from textattack_disp import TransformerWrapper, load_defense
from textattack_disp.attacks import OracleSearch, WordPerturbation
from textattack_disp.bench.attacks import run_attacks
from textattack_disp.bench.lookahead import Lookahead
from textattack_disp.bench.steering import steering
from textattack_disp.bench.tasks import Case
from textattack_disp.data.examples import read_examples
from textattack_disp.results.statistics import bootstrap
from textattack_disp.text.perturbations import KINDS
from textattack_disp.training.corpus import read_corpora

TRAIN = "sst2/train.jsonl.gz"


def main() -> None:
    labels = {example.texts[0].strip(): int(example.label) for example in read_examples(data_file(TRAIN))}
    texts = read_corpora([data_file(TRAIN)])[0].held_out
    cases = [Case(row, (text,), labels[text]) for row, text in enumerate(Random(0).sample(texts, len(texts)))]
    victim, attacked = TransformerWrapper.from_pretrained(VICTIM), {}
    goal = UntargetedClassification(Lookahead(steering(victim, "int8")))
    for number, kind in enumerate(KINDS):
        attack, some = Attack(goal, [], WordPerturbation(kind), OracleSearch(seed=0)), cases[number :: len(KINDS)]
        attacked |= {
            case: outcome.perturbed[0] for case, outcome in zip(some, run_attacks(attack, some, 0), strict=True)
        }

    rows = []
    for name in ("channel", "disp"):
        for kind, inputs in (("clean", [c.texts[0] for c in cases]), ("attacked", [attacked[c] for c in cases])):
            exact, rough = ([r.text for r in load_defense(name, precision=p).restore(inputs)] for p in ("fp32", "int8"))
            changes = [
                0 if first == second else int((victim([first, second]).argmax(dim=1) == case.label).int().diff())
                for case, first, second in zip(cases, exact, rough, strict=True)
            ]
            change, interval = bootstrap([(value, 1) for value in changes], lambda totals: totals[0] / totals[1])
            differing = sum(map(str.__ne__, exact, rough))
            rows.append(
                {"defense": name, "texts": kind, "differing": differing, "change": change, "change_interval": interval}
            )
            print(rows[-1])
    save_result("precision", {"victim": VICTIM, "data": TRAIN, "threat": "transfer", "n": len(cases), "rows": rows})


if __name__ == "__main__":
    main()
