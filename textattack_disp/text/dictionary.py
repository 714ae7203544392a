"""The English spelling dictionary that comes with SymSpell."""

from functools import cache
from importlib.resources import files

DICTIONARY_FILE = files("symspellpy") / "frequency_dictionary_en_82_765.txt"


@cache
def dictionary_words() -> frozenset[str]:
    return frozenset(line.split()[0] for line in DICTIONARY_FILE.read_text(encoding="utf-8-sig").splitlines())
