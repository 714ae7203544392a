"""Correct text to fit on: real sentences in other styles, and sentences drawn from word frequencies."""

import re
import string
import sysconfig
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random

import disarm

from textattack_disp.defenses.mend.frequencies import zipf_table
from textattack_disp.text.shapes import strip_accents

LATIN = "ca cs da de es fi fil fr hu id it lt ms nb nl pl pt ro sh sk sv tr vi".split()  # noqa: SIM905
OTHER_SCRIPTS = "ru uk bg el hi ar he ko".split()  # noqa: SIM905
_PACKAGES = "asyncio ctypes email html http importlib json logging multiprocessing unittest urllib wsgiref xml".split()  # noqa: SIM905


class Words:
    """Draws words of one language by their frequency raised to `power`."""

    def __init__(self, zipfs: dict[str, float], power: float = 1.0) -> None:
        self._words = [word for word in zipfs if word.replace("'", "").isalpha() or not word.isascii()]
        self._weights = list(accumulate(10 ** (power * zipfs[word]) for word in self._words))

    def __call__(self, rng: Random) -> str:
        return rng.choices(self._words, cum_weights=self._weights)[0]


@cache
def words_of(language: str, power: float = 1.0) -> Words:
    return Words(zipf_table(language, "large" if language in ("es", "fr", "de", "pt") else "small"), power)


def code_lines() -> list[str]:
    """Code and technical prose, from packages of Python's library. The benchmark takes its lines from other modules."""
    library = Path(sysconfig.get_path("stdlib"))
    paths = sorted(
        path for package in _PACKAGES for path in (library / package).rglob("*.py") if "test" not in path.parts
    )
    lines = (line.strip() for path in paths for line in path.read_text("utf-8").splitlines())
    return [line for line in dict.fromkeys(lines) if len(line.split()) > 2]


def drawn_sentence(language: str, rng: Random) -> str:
    """Words in no order. Some are new, and some have lost their accents, as people type them."""
    words = [words_of(language)(rng) for _ in range(rng.choice([1, 2, 4, 8, 10, 12, 16]))]
    for place, word in enumerate(words):
        if len(word) > 4 and rng.random() < 0.12:
            other = words_of(language, 0.3)(rng)
            words[place] = rng.choice([word + other if language == "de" else other, other, blended(word, other, rng)])
        if len(word) > 3 and rng.random() < (0.4 if language == "de" else 0.08):
            words[place] = words[place].capitalize()
        if rng.random() < 0.08:
            words[place] += rng.choice(",,.!?")
    text = " ".join(words)
    if language in OTHER_SCRIPTS and rng.random() < 0.4:
        text = disarm.transliterate(text).lower()
    return strip_accents(text) if rng.random() < 0.2 else text[:1].upper() + text[1:]


def blended(one: str, other: str, rng: Random) -> str:
    """The start of one word and the end of another, which meet at a letter that they share."""
    joints = [(a, b) for a in range(2, len(one)) for b in range(1, len(other) - 1) if one[a] == other[b]]
    a, b = rng.choice(joints) if joints else (len(one), len(other))
    return one[:a] + other[b:]


def restyled(text: str, name: Callable[[], str], rng: Random) -> str:
    """The sentence as other kinds of text would have it, with names where its source masked them."""
    text = re.sub(r"\[(?:NAME|RELIGION)\]", lambda _: name(), text)
    if rng.random() < 0.16 and (gaps := [*re.finditer(r"(?<=\w\w\w) (?=\w\w\w)", text)]):
        gap = rng.choice(gaps)
        text = f"{text[: gap.start()]}{rng.choice([*'-----//', '--'])}{text[gap.end() :]}"
    style = rng.random()
    if style < 0.1:
        return re.sub(r"(n't|'s|'re|'ve|'ll|[,.!?;:]+)(?= |$)", r" \1", text.lower().replace("\u2019", "'"))
    styles: dict[float, Callable[[str], str]] = {0.17: str.lower, 0.21: string.capwords, 0.23: str.upper, 1: str}
    return next(change for bound, change in styles.items() if style < bound)(text)
