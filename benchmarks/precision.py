"""What int8 costs the trained defences, on training text that they never learnt from. This chose their default."""

from random import Random

from benchmarks.common import VICTIM, data_file, save_result
from textattack_disp import TransformerWrapper, load_defense
from textattack_disp.data.examples import read_examples
from textattack_disp.defenses.rewriter import as_rewriter
from textattack_disp.results.statistics import paired_difference
from textattack_disp.run.attacks import aim, run_attacks
from textattack_disp.run.recipes import load_recipe
from textattack_disp.run.tasks import Case
from textattack_disp.text.perturbations import KINDS
from textattack_disp.training.corpus import read_corpora
from textattack_disp.victims.reduced import at_precision

TRAIN = "sst2/train.jsonl.gz"
_ROWS_AT_ONCE = 8


def main() -> None:
    labels = {example.texts[0].strip(): int(example.label) for example in read_examples(data_file(TRAIN))}
    texts = read_corpora([data_file(TRAIN)])[0].held_out
    cases = [Case(row, (text,), labels[text]) for row, text in enumerate(Random(0).sample(texts, len(texts)))]
    victim = TransformerWrapper.from_pretrained(VICTIM)
    searched = at_precision(victim.as_victim(), "int8")
    recipes = [load_recipe(f"disp-{kind}", f"disp-{kind}", {"seed": 0}, None) for kind in KINDS]
    attacks = [aim(recipe, searched, None, None) for recipe in recipes]
    attacked = [
        [outcome.perturbed[0] for outcome in outcomes]
        for start in range(0, len(cases), _ROWS_AT_ONCE)
        for outcomes in zip(*(run_attacks(a, cases[start : start + _ROWS_AT_ONCE], 0) for a in attacks), strict=True)
    ]

    rows = []
    for name in ("channel", "disp"):
        defenses = [as_rewriter(load_defense(name, precision=precision)) for precision in ("fp32", "int8")]
        for kind, inputs in (("clean", [case.texts for case in cases]), ("attacked", attacked)):
            counts, differing = [], 0
            for case, versions in zip(cases, inputs, strict=True):
                exact, rough = ([result.text for result in defense.restore(versions)] for defense in defenses)
                pairs = [pair for pair in zip(exact, rough, strict=True) if pair[0] != pair[1]]
                gains = (int((victim(pair).argmax(dim=1) == case.label).int().diff()) for pair in pairs)
                counts.append((sum(gains), len(versions)))
                differing += len(pairs)
            sizes = {"defense": name, "texts": kind, "count": sum(map(len, inputs)), "differing": differing}
            rows.append(sizes | paired_difference("change", [gain / count for gain, count in counts]))
            print(rows[-1])
    save_result("precision", {"victim": VICTIM, "data": TRAIN, "threat": "transfer", "n": len(cases), "rows": rows})


if __name__ == "__main__":
    main()
