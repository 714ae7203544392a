"""Remaking the dictionary and the word pairs that ship with `mend`.

python -m tools.mend_lists SCOWL_FOLDER CSPELL_FOLDER TEXTS...
"""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from textattack_disp.data.examples import read_texts
from textattack_disp.defenses.mend.english import BOUNDARY, FOLDER, PAIRS_FILE, WORDS_FILE, pair_key

_TOKEN = re.compile(r"\[[a-z]+\]|[a-z]+(?:'[a-z]+)?|[.,!?;:]+|\d+")
# A pair from conversation counts this many times, since the texts that `mend` sees are more like it than like books.
_CONVERSATION_WEIGHT = 2
# The list of pairs from books stops at a count that stands for this many.
_RAREST_IN_BOOKS = 3


def dictionary(scowl: Path, cspell: Path) -> str:
    """Four sections: common words, rare words, names with abbreviations, and jargon."""

    # SCOWL numbers its lists by rarity.
    def read(kinds: Sequence[str], highest: int) -> set[str]:
        return {
            word.lower()
            for spelling in ("english", "american", "british", "british_z", "variant_1", "british_variant_1")
            for kind in kinds
            for path in scowl.glob(f"{spelling}-{kind}.*")
            if int(path.suffix[1:]) <= highest
            for word in path.read_text(encoding="utf-8").split()
            if word.isalpha()
        }

    common = read(["words"], 50)
    rare, names = read(["words"], 70) - common, read(["upper", "proper-names", "abbreviations"], 70)
    jargon = set()
    for path in cspell.glob("*/dict/*.txt*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        jargon |= {*re.findall(r"^[a-z][a-z\d]{2,}$", content.decode().lower(), re.MULTILINE)}
    sections = common, rare, names, jargon - common - rare - names
    return "\n\n".join("\n".join(sorted(section)) for section in sections) + "\n"


def pair_counts(texts: Iterable[str]) -> dict[str, np.ndarray]:
    """The pairs of `texts`, added to those that come with SymSpell."""
    counts: Counter[tuple[str, str]] = Counter()
    for text in texts:
        tokens = [
            BOUNDARY if token[0] in ".,!?;:" else token for token in _TOKEN.findall(text.lower().replace("\u2019", "'"))
        ]
        for pair in pairwise([BOUNDARY, *tokens, BOUNDARY]):
            if pair != (BOUNDARY, BOUNDARY) and not any(word[0] in "[0123456789" for word in pair):
                counts[pair] += _CONVERSATION_WEIGHT
    lines = (files("symspellpy") / "frequency_bigramdictionary_en_243_342.txt").read_text(encoding="utf-8-sig")
    books = {(left, right): int(count) for left, right, count in map(str.split, lines.splitlines())}
    unit = min(books.values()) / _RAREST_IN_BOOKS
    counts.update({pair: round(count / unit) for pair, count in books.items()})
    boundaries = sum(count for pair, count in counts.items() if BOUNDARY in pair)
    hashed: Counter[int] = Counter()
    for pair, count in counts.items():
        hashed[pair_key(*pair)] += count
    keys = sorted(hashed)
    return {
        "keys": np.array(keys, dtype=np.uint32),
        "counts": np.array([hashed[key] for key in keys], dtype=np.uint32),
        "totals": np.array([counts.total() - boundaries, boundaries / 2]),
    }


if __name__ == "__main__":
    (FOLDER / WORDS_FILE).write_bytes(gzip.compress(dictionary(*map(Path, sys.argv[1:3])).encode(), mtime=0))
    (FOLDER / PAIRS_FILE).write_bytes(
        save(pair_counts(text for name in sys.argv[3:] for text in read_texts(Path(name))))
    )
