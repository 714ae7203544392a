"""How often an attack succeeds, and how often its successes keep their true label, as judged blind.

`find` attacks rows of SST-2's validation and test splits. `sheet` draws successes, and shuffles them with their
originals into runs/labels/sheet.txt, with no sign of which is which. The judge gives each text's sentiment in
runs/labels/verdicts.txt, as its number and then +, - or ? for unclear: "1+ 2- 3?". `score` compares the verdicts.
Only counts and row numbers are committed, and no text.
"""

from argparse import ArgumentParser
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

DATA = (SST2, "sst2/test.jsonl.gz")
ROWS = {"synonym": 800, "latent-pgd": 800, "standard": 120}
READ = 100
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


def find(shard: int, shards: int, attacks: list[str]) -> None:
    """Resumes if stopped."""
    from textattack_disp import TransformerWrapper
    from textattack_disp.attacks.attacked_text import succeeded

    examples = [example for name in DATA for example in read_examples(data_file(name))]
    rows = Random(0).sample(range(len(examples)), len(examples))
    victim, done = TransformerWrapper.from_pretrained(VICTIM), {(t.attack, t.row) for t in _tries()}
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / f"found-{shard}-of-{shards}.jsonl").open("ab", buffering=0) as file:
        for name in attacks:
            recipe = ATTACKS.load(name)
            attack = recipe.build(victim, seed=0)
            for row in (row for row in rows[shard : ROWS[name] : shards] if (name, row) not in done):
                [text], label = examples[row].texts, int(examples[row].label)
                result = attack.attack(text, label)
                is_right = result.original_result.output == label
                success = result.perturbed_text() if is_right and succeeded(result.perturbed_result) else None
                found = Try(name, recipe.version, row, label, text, is_right, success, int(result.num_queries))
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
    for name, tries in _by_attack().items():
        right, wins, read = [t for t in tries if t.is_right], [t for t in tries if t.success], _drawn(tries)
        changed = [t.row for t in read if verdicts[t.success] != verdicts[t.original]]
        attacks[name] = {
            "version": tries[0].version,
            "rows": len(tries),
            "attacked": len(right),
            **proportion("success_rate", len(wins), len(right)),
            **proportion("success_of_rows", len(wins), len(tries)),
            "queries": sum(t.queries for t in right) / len(right),
            "words_changed": sum(count_changes(t.original, t.success or "")[0] for t in wins) / len(wins),
            "n": len(read),
            **proportion("label_kept", len(read) - len(changed), len(read)),
            **proportion("success_has_data_label", sum(verdicts[t.success] == t.label for t in read), len(read)),
            **proportion("original_has_data_label", sum(verdicts[t.original] == t.label for t in read), len(read)),
            "read": sorted(t.row for t in read),
            "changed": sorted(changed),
        }
    save_result("labels", {"victim": VICTIM, "data": DATA, "judge": judge, "attacks": attacks})


def _tries() -> list[Try]:
    files = sorted(FOLDER.glob("found-*.jsonl"))
    return [msgspec.json.decode(line, type=Try) for file in files for line in file.read_bytes().splitlines()]


def _by_attack() -> dict[str, list[Try]]:
    tries = sorted(_tries(), key=lambda t: t.row)
    return {name: own for name in ROWS if (own := [t for t in tries if t.attack == name])}


def _drawn(tries: list[Try]) -> list[Try]:
    return sorted((t for t in tries if t.success), key=lambda t: Random(f"{t.attack} {t.row}").random())[:READ]


def _shuffled_texts() -> list[str]:
    drawn = (t for tries in _by_attack().values() for t in _drawn(tries))
    texts = sorted({text for t in drawn for text in (t.original, t.success) if text})
    return Random(0).sample(texts, len(texts))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["find", "sheet", "score"])
    parser.add_argument("--shard", default="0/1", help="I/N: find takes every Nth row from row I, counted from 0")
    parser.add_argument("--attacks", nargs="+", choices=list(ROWS), default=list(ROWS), help="those that find runs")
    parser.add_argument("--judge", default="model-labelled", help="how the verdicts were made")
    arguments = parser.parse_args()
    if arguments.step == "find":
        shard, shards = map(int, arguments.shard.split("/"))
        if not 0 <= shard < shards:
            parser.error(f"--shard must be one of 0/{shards} to {shards - 1}/{shards}")
        find(shard, shards, arguments.attacks)
    elif arguments.step == "sheet":
        sheet()
    else:
        score(arguments.judge)


if __name__ == "__main__":
    main()
