"""One disguised word, and clean text, in the other languages. Needs Debian's `debian-reference-{es,fr,de,pt}`.

python -m benchmarks.mend.languages
"""

import gzip
import re
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.common import save_result
from benchmarks.mend.families import FAMILIES, HELD_OUT, JOINED, WRAPPED, disguised
from benchmarks.mend.measures import edit_rate, share, stamp
from textattack_disp import load_defense

FOLDER = Path("/usr/share/debian-reference")
SENTENCES = 600
PER_FAMILY = 40
_SENTENCE = re.compile(r"(?<=\. )[A-ZÀ-Ý][\w ,'\u2019-]{40,160}\.(?= )")
_ENGLISH = re.compile(r"\b(?:the|and|is|of|to|with|you|for)\b")


def sentences(language: str) -> list[str]:
    """The manual's sentences of plain prose, less those left in English."""
    with gzip.open(FOLDER / f"debian-reference.{language}.txt.gz", "rt", encoding="utf-8") as file:
        text = " ".join(file.read().split())
    found = [sentence for sentence in dict.fromkeys(_SENTENCE.findall(text)) if not _ENGLISH.search(sentence)]
    return found[::2][:SENTENCES]


def measure(language: str) -> dict[str, Any]:
    clean, rng = sentences(language), Random(0)
    cases = [
        case
        for family in (*FAMILIES, JOINED, WRAPPED, *HELD_OUT)
        for text in rng.sample(clean, PER_FAMILY)
        if (case := disguised(text, family, rng))
    ]
    defense = load_defense("mend", language=language)
    restored = defense.restore([case[0] for case in cases])
    return {
        "language": language,
        "sentences": len(clean),
        "restored": share([result.text == case[1] for result, case in zip(restored, cases, strict=True)]),
        "clean": edit_rate(clean, [len(result.edits) for result in defense.restore(clean)]),
        "clean_read_as_english": edit_rate(
            clean, [len(result.edits) for result in load_defense("mend").restore(clean)]
        ),
    }


if __name__ == "__main__":
    rows = [measure(language) for language in ("es", "fr", "de", "pt")]
    save_result("mend-languages", {**stamp(), "rows": rows})
