"""`mend`'s processor time beside that of another checkout, such as the last release.

    git worktree add ../release 22fab30
    OMP_NUM_THREADS=1 python -m benchmarks.mend.speed ../release

Each version has a process of its own, and they take turns on the same batches. It takes about two minutes.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.common import ratio, sample_texts, save_result
from benchmarks.mend.families import FAMILIES, HELD_OUT, PAPER, disguised
from benchmarks.mend.measures import stamp
from textattack_disp.text.evasion import Evasion, disguisable
from textattack_disp.text.tricks import TRICKS, disguises
from textattack_disp.text.words import find_words

MESSAGES, QUERIES, TRIES, BATCH = 12, 200, 25, 25
_WORKER = """
import json, sys, time
from textattack_disp import load_defense
defense = load_defense("mend")
for line in sys.stdin:
    texts, start = json.loads(line), time.process_time()
    defense.restore(texts)
    print(time.process_time() - start, flush=True)
"""


def searched(text: str, rng: Random) -> Iterator[str]:
    """Queries like those of a search: each respells one word, and every fiftieth is kept."""
    for number in range(1, QUERIES + 1):
        word = rng.choice(find_words(text))
        if spellings := disguises(word.text, rng.choice(list(TRICKS))):
            yield (query := text[: word.start] + rng.choice(spellings) + text[word.end :])
            text = text if number % 50 else query


def workloads() -> dict[str, list[list[str]]]:
    """Batches of texts. The first workload only warms the two up, as a running service is."""
    rng, families = Random(0), [*FAMILIES, *HELD_OUT, *PAPER]

    def batches(texts: Sequence[str]) -> list[list[str]]:
        return [list(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]

    def one_word(texts: Sequence[str]) -> list[str]:
        return [case[0] for text in texts if (case := disguised(text, rng.choice(families), rng))]

    messages, reviews = sample_texts("sms_spam/test.jsonl.gz", 1271), sample_texts("sst2/test.jsonl.gz", 1000)
    long = [text for text in messages[600:] if len(text) > 120][: 2 * MESSAGES]
    evasion = Evasion(harmless=messages[:100])
    return {
        "": batches(one_word(sample_texts("go_emotions/train.jsonl.gz", 1000))),
        "SST-2, clean": batches(reviews[:500]),
        "SMS, clean": batches(messages[100:600]),
        "AG News, clean": batches(sample_texts("ag_news/test.jsonl.gz", 300)),
        "SMS, a search's queries": [list(searched(text, rng)) for text in long[:MESSAGES]],
        "SMS, `evader`'s tries": [
            [evasion.draw([text], [disguisable(text, find_words(text))], rng).fields[0] for _ in range(TRIES)]
            for text in long[MESSAGES:]
        ],
        "SST-2, one disguised word in each new text": batches(one_word(reviews[500:])),
    }


def seconds(worker: "subprocess.Popen[str]", texts: list[str]) -> float:
    assert worker.stdin and worker.stdout
    print(json.dumps(texts), file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def compare(other: Path) -> list[dict[str, Any]]:
    def start(root: Path) -> "subprocess.Popen[str]":
        command, env = [sys.executable, "-c", _WORKER], os.environ | {"PYTHONPATH": str(root.resolve())}
        return subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    rows = []
    with start(Path(__file__).parents[2]) as ours, start(other) as theirs:
        for name, batches in workloads().items():
            own, before = zip(*[(seconds(ours, batch), seconds(theirs, batch)) for batch in batches], strict=True)
            count = sum(map(len, batches))
            rows.append({"texts": name, "n": count, "ms": 1000 * sum(own) / count, **ratio(own, before)})
    return rows[1:]


if __name__ == "__main__":
    result = {**stamp(), "rows": compare(Path(sys.argv[1]))}
    print(result)
    save_result("mend-speed", result)
