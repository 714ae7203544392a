"""How often an attack succeeds, and how often its successes keep their true label, as judged blind.

`find` attacks rows of SST-2's validation and test splits, in a random order, until each attack has 100 successes.
`sheet` shuffles those and their originals into runs/labels/sheet.txt, with no sign of which is which. The judge gives
each text's sentiment in runs/labels/verdicts.txt, as its number and then +, - or ? for unclear: "1+ 2- 3?". `score`
compares the verdicts. Only counts and row numbers are committed, and no text.
"""

from argparse import ArgumentParser
from itertools import product
from random import Random
from typing import Any

import msgspec
import regex

from benchmarks.common import RUNS, SST2, VICTIM, data_file, save_result
from textattack_disp.data.examples import read_examples
from textattack_disp.registry.attacks import ATTACKS
from textattack_disp.results.statistics import proportion
from textattack_disp.text.diff import count_changes
from textattack_disp.text.printable import printable
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions

DATA = (SST2, "sst2/test.jsonl.gz")
NAMES = ("synonym", "latent-pgd", "standard")
SUCCESSES = 100
FOLDER = RUNS / "labels"
_LABELS = {"-": 0, "+": 1, "?": None}


class Try(msgspec.Struct):
    """`row` counts through the validation split and on through the test split."""

    attack: str
    version: int
    row: int
    label: int
    original: str
    is_right: bool
    success: str | None
    queries: int


def find() -> None:
    """Resumes if stopped."""
    from textattack_disp.attacks.adapter import as_wrapper
    from textattack_disp.attacks.attacked_text import succeeded

    examples = [example for name in DATA for example in read_examples(data_file(name))]
    victim = as_wrapper(as_victim(VICTIM, ScoreOptions()))
    attacks = {name: ATTACKS.load(name).build(victim, seed=0) for name in NAMES}
    tries = _tries()
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "found.jsonl").open("ab", buffering=0) as file:
        for (place, row), name in product(enumerate(Random(0).sample(range(len(examples)), len(examples))), NAMES):
            if place < len(tries[name]) or len(_successes(tries[name])) == SUCCESSES:
                continue
            [text], label = examples[row].texts, int(examples[row].label)
            result = attacks[name].attack(text, label)
            is_right = bool(result.original_result.output == label)
            success = result.perturbed_text() if is_right and succeeded(result.perturbed_result) else None
            found = Try(name, ATTACKS.load(name).version, row, label, text, is_right, success, int(result.num_queries))
            tries[name].append(found)
            file.write(msgspec.json.encode(found) + b"\n")


def sheet() -> None:
    lines = (f"{number} {printable(text)}\n" for number, text in enumerate(_shuffled_texts(), start=1))
    (FOLDER / "sheet.txt").write_text("".join(lines), encoding="utf-8")


def score(judge: str) -> None:
    texts, marks = _shuffled_texts(), regex.findall(r"(\d+)([-+?])", (FOLDER / "verdicts.txt").read_text())
    if sorted(int(number) for number, _ in marks) != list(range(1, len(texts) + 1)):
        raise SystemExit(f"verdicts.txt must have one verdict for each of the {len(texts)} texts on the sheet")
    verdicts: dict[str | None, int | None] = {texts[int(number) - 1]: _LABELS[mark] for number, mark in marks}
    attacks: dict[str, Any] = {}
    for name, tries in _tries().items():
        right, wins = [t for t in tries if t.is_right], _successes(tries)
        changed = [t.row for t in wins if verdicts[t.success] != verdicts[t.original]]
        attacks[name] = {
            "version": tries[0].version,
            "rows": len(tries),
            "attacked": len(right),
            **proportion("success_rate", len(wins), len(right)),
            **proportion("success_of_rows", len(wins), len(tries)),
            "queries": sum(t.queries for t in right) / len(right),
            "words_changed": sum(count_changes(t.original, t.success or "")[0] for t in wins) / len(wins),
            "n": len(wins),
            **proportion("label_kept", len(wins) - len(changed), len(wins)),
            **proportion("success_has_data_label", sum(verdicts[t.success] == t.label for t in wins), len(wins)),
            **proportion("original_has_data_label", sum(verdicts[t.original] == t.label for t in wins), len(wins)),
            "read": sorted(t.row for t in wins),
            "changed": sorted(changed),
        }
    save_result("labels", {"victim": VICTIM, "data": DATA, "judge": judge, "attacks": attacks})


def _tries() -> dict[str, list[Try]]:
    path = FOLDER / "found.jsonl"
    tries = msgspec.json.Decoder(Try).decode_lines(path.read_bytes()) if path.exists() else []
    return {name: [t for t in tries if t.attack == name] for name in NAMES}


def _successes(tries: list[Try]) -> list[Try]:
    return [t for t in tries if t.success]


def _shuffled_texts() -> list[str]:
    wins = (t for tries in _tries().values() for t in _successes(tries))
    texts = sorted({text for t in wins for text in (t.original, t.success) if text})
    return Random(0).sample(texts, len(texts))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["find", "sheet", "score"])
    parser.add_argument("--judge", default="model-labelled", help="how the verdicts were made")
    arguments = parser.parse_args()
    if arguments.step == "find":
        find()
    elif arguments.step == "sheet":
        sheet()
    else:
        score(arguments.judge)


if __name__ == "__main__":
    main()
