"""Learning a user's names and jargon from their own text."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex

from textattack_disp.defenses.mend.defense import reader
from textattack_disp.errors import InputError
from textattack_disp.files import read_json_object, write_json

FILE = "mend.json"
FORMAT_VERSION = 1

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+")
_MAX_WORD = 40
# A spelling that is this many times rarer in the text than its repair is a slip of that word.
_SLIP_RATIO = 10


def learn_words(texts: Iterable[str], language: str) -> dict[str, float]:
    """The words of `texts` that the language's lexicon does not vouch for, each with a zipf value.

    Real traffic holds typos and disguises too. A spelling is not learnt if it reads as abuse, or if its repair is far
    commoner in these texts. One that reads as a disguise must occur three times. A text of one word, as in a list of
    words, is always learnt.
    """
    read = reader(language)
    lexicon = read.lexicon
    counts: Counter[str] = Counter()
    listed = set()
    for text in texts:
        words = _WORD.findall(unicodedata.normalize("NFC", text).lower())
        counts.update(words)
        if len(words) == 1:
            listed.add(words[0])
    is_list = 2 * len(listed) > len(counts)
    total, learnt = max(counts.total(), 100_000), {}
    for word, count in counts.items():
        if word in lexicon.plain or not 1 < len(word) <= _MAX_WORD or word.isdigit():
            continue
        best = word if is_list and word in listed else read.alone(word)[0].text
        is_disguise = count < 3 and not lexicon.letters.issuperset(word)
        is_slip = counts[best] >= _SLIP_RATIO * count
        if best == word or not (is_disguise or is_slip or lexicon.abusive.intersection(best.split())):
            learnt[word] = round(min(5.0, max(3.0, math.log10(count / total) + 8.5)), 1)
    return dict(sorted(learnt.items()))


def save_words(folder: Path, language: str, words: dict[str, float]) -> None:
    """Makes `folder` a defence that `load_defense` opens."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / FILE, {"format_version": FORMAT_VERSION, "language": language, "words": words})


def load_words(folder: Path) -> tuple[str, dict[str, float]]:
    """The language and the words that `save_words` wrote."""
    stored = read_json_object(folder / FILE)
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{folder} has format version {version!r}; this release reads {FORMAT_VERSION}")
    language, words = stored.get("language"), stored.get("words")
    if not isinstance(language, str) or not isinstance(words, dict) or not all(map(_is_zipf, words.values())):
        raise InputError(f"{folder / FILE} is damaged: it needs a language, and words with numbers from 1 to 8")
    return language, words


def _is_zipf(value: object) -> bool:
    return isinstance(value, int | float) and 1 <= value <= 8
