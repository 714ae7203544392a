"""What adapting `channel` to `clinc` cures: its edits to clean requests, before and after.

python -m benchmarks.mend.adapting
"""

from random import Random

from rapidfuzz.distance import OSA

from benchmarks.common import RUNS, data_file, sample_texts, save_result, train_if_missing
from benchmarks.mend.families import PAPER, disguised
from benchmarks.mend.measures import edit_rate, share
from benchmarks.mend.restoring import has_word
from textattack_disp import load_defense

STEPS = 150
CLEAN, DAMAGED = 1000, 300
ADAPTED = RUNS / "channel-clinc"


def main() -> None:
    train_if_missing(
        ADAPTED / "defense.json", "channel", "--data", data_file("clinc/train.jsonl.gz"), "--steps", str(STEPS)
    )
    texts, rng = sample_texts("clinc/test.jsonl.gz", CLEAN + DAMAGED), Random(0)
    clean = texts[:CLEAN]
    cases = [case for text in texts[CLEAN:] if (case := disguised(text, rng.choice(list(PAPER)), rng))]
    rows = []
    for name, defense in (("`channel`, as shipped", "channel"), ("`channel`, adapted", ADAPTED)):
        loaded = load_defense(defense)
        edits = [result.edits for result in loaded.restore(clean)]
        exchanged = [sum(OSA.distance(edit.before, edit.after) > 2 for edit in each) for each in edits]
        restored = [result.text for result in loaded.restore([case[0] for case in cases])]
        rows.append(
            {
                "defense": name,
                "edits": edit_rate(clean, list(map(len, edits))),
                "exchanged": edit_rate(clean, exchanged),
                "restored": share(list(map(has_word, cases, restored))),
            }
        )
    save_result("mend-adapting", {"steps": STEPS, "rows": rows})


if __name__ == "__main__":
    main()
