"""Makes the shipped table of synonyms from WordNet's database files."""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wordfreq import zipf_frequency

from textattack_disp.text.wordnet import FORMAT_VERSION, TABLE

_FILES = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
_LETTERS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_DIGITS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_SIMILAR, _OPPOSITE = ("&", "$"), ("!",)
_MIN_ZIPF = 1.5


def build(folder: Path) -> bytes:
    """The table, gzipped. `folder` holds data.noun, index.noun and the rest."""
    entries = {(part, f[0]): f for name, part in _FILES.items() for f in _lines(folder / f"data.{name}")}
    kept = {key: words for key, fields in entries.items() if (words := _words(fields))}
    numbers = {key: number for number, key in enumerate(kept)}

    def linked(fields: list[str], symbols: tuple[str, ...]) -> list[int]:
        at = 4 + 2 * int(fields[3], 16)
        pointers = (fields[i : i + 3] for i in range(at + 1, at + 1 + 4 * int(fields[at]), 4))
        keys = ((_LETTERS[letter], offset) for symbol, offset, letter in pointers if symbol in symbols)
        return sorted({numbers[key] for key in keys if key in numbers})

    tagged: Counter[tuple[str, str, int]] = Counter()
    for sense_key, rank, count in _lines(folder / "cntlist.rev"):
        word, _, code = sense_key.partition("%")
        tagged[word, _DIGITS[code[0]], int(rank)] += int(count)
    senses: dict[str, dict[str, list[tuple[int, int]]]] = {part: {} for part in _FILES.values()}
    for name, part in _FILES.items():
        for word, _, count, *rest in _lines(folder / f"index.{name}"):
            ranked = enumerate(((part, offset) for offset in rest[-int(count) :]), start=1)
            if found := [(numbers[k], tagged[word, part, rank]) for rank, k in ranked if word in kept.get(k, ())]:
                senses[part][word] = found
    synsets = [(words, linked(entries[k], _SIMILAR), linked(entries[k], _OPPOSITE)) for k, words in kept.items()]
    table = {"format_version": FORMAT_VERSION, "synsets": synsets, "senses": senses}
    return gzip.compress(json.dumps(table, separators=(",", ":")).encode(), mtime=0)


def _lines(path: Path) -> Iterator[list[str]]:
    # The licence at a file's head is indented.
    return (line.split() for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(" "))


def _words(fields: list[str]) -> list[str]:
    words = (word.partition("(")[0] for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2])
    return [word for word in words if word.isalpha() and word.islower() and zipf_frequency(word, "en") >= _MIN_ZIPF]


if __name__ == "__main__":
    TABLE.write_bytes(build(Path(sys.argv[1])))
