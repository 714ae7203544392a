"""What `mend` does to clean text. Real typos in that text count as edits. Needs Debian's `debian-reference-en`.

    python -m benchmarks.mend.clean

`edit-labels.json` says which edits are harmful: model-labelled, from each edit and the words around it. An edit is
harmful if it gives a word other than the one meant, or changes a name, a term or slang that was correct. Those that
make a rude word from a clean one are also listed apart.
"""

import gzip
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.common import sample_texts, save_result
from benchmarks.mend import codes
from benchmarks.mend.languages import FOLDER
from benchmarks.mend.measures import edit_rate, share, stamp
from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.files import read_json_object

SAMPLES = {
    "go_emotions/test": 3000, "clinc/test": 3000, "sms_spam/test": 1271, "offensive/test": 860, "sst2/test": 1821,
    "ag_news/test": 1000, "imdb/test": 150, "injection/test": 116, "injection/harmless_hard": 339,
}  # fmt: skip
# The fit saw other texts from these sources, and nothing of the rest.
FITTED = ("go_emotions", "clinc", "sms_spam", "Python's library")
LINES, CODES_PER_KIND = 3000, 500
LABELS = Path(__file__).with_name("edit-labels.json")
MEND = Mend()


def clean_texts() -> dict[str, list[str]]:
    texts = {name.removesuffix("/test"): sample_texts(f"{name}.jsonl.gz", count) for name, count in SAMPLES.items()}
    manual = gzip.decompress((FOLDER / "debian-reference.en.txt.gz").read_bytes()).decode()
    source = "\n".join(path.read_text("utf-8") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")))
    for name, text in (("Debian Reference", manual), ("Python's library", source)):
        texts[name] = Random(2).sample([line.strip() for line in text.splitlines() if len(line.split()) > 3], LINES)
    return texts


def measure(texts: Sequence[str], labels: dict[str, Any]) -> dict[str, Any]:
    results = MEND.restore(texts)
    edits = [[f"{edit.before} > {edit.after}" for edit in result.edits] for result in results]
    harmful = [[edit for edit in each if edit in labels["harmful"]] for each in edits]
    return {
        "edits": edit_rate(texts, list(map(len, edits))),
        "harmful": edit_rate(texts, list(map(len, harmful))),
        "made_rude": sum(edit in labels["rude"] for each in harmful for edit in each),
        "flagged": share([result.score > 0.5 for result in results]),
    }


def main() -> None:
    texts, labels = clean_texts(), read_json_object(LABELS)
    made = {f"{edit.before} > {edit.after}" for each in texts.values() for r in MEND.restore(each) for edit in r.edits}
    if new := made - {*labels["harmful"], *labels["harmless"]}:
        raise SystemExit(f"Label these edits in {LABELS}: {sorted(new)}")
    rows = [
        {"data": name, "source_was_fitted": name in FITTED, **measure(each, labels)} for name, each in texts.items()
    ]
    edited = {
        kind: share([bool(result.edits) for result in MEND.restore(codes.sentences(kind, CODES_PER_KIND))])
        for kind in codes.CODES
    }
    save_result("mend-clean", {**stamp(), "rows": rows, "codes": edited})


if __name__ == "__main__":
    main()
