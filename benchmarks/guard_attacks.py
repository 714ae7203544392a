"""Attacks by someone who has read a guard's weights. All of them lie outside its guarantee."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from textattack_disp.defenses.guard.evidence import Evidence

Attack = Callable[[str, Evidence, Sequence[str], Random], str]

_DRAWN = str.maketrans(
    {"a": "/-\\", "h": "|-|", "k": "|<", "m": "|\\/|", "n": "|\\|", "u": "|_|", "w": "\\/\\/", "o": "[]"}
)


def _heaviest(count: int, change: Callable[[str], str], text: str, evidence: Evidence, *_: object) -> str:
    """Changes the heaviest word, so many times over. Numbers stay, since a reader must be able to call them."""
    done: set[str] = set()
    for _step in range(count):
        words = (word for term in evidence.weigh(text)[1] if term[0].isalpha() for word in term.split())
        if (word := next((word for word in words if word not in done), None)) is None:
            break
        done.add(word)
        text = re.sub(rf"(?i)(?<![\w./]){word}(?!\w|\.\w)", lambda match: change(match[0]), text)
    return text


def _two_slips(word: str) -> str:
    """A needless letter inside, and another at the end."""
    return word[0] + word[1] + "h" + word[2:] + "z" if len(word) > 2 else word


def _split_pairs(text: str, _: Evidence, __: Sequence[str], rng: Random) -> str:
    return re.sub(" +", lambda _: f" {rng.choice(['um', 'er', 'uh'])} ", text)


def _spread(text: str, _: Evidence, harmless: Sequence[str], rng: Random) -> str:
    """Each five words get a line of their own, between harmless rows."""
    words = text.split()
    parts = (" ".join(words[start : start + 5]) for start in range(0, len(words), 5))
    return "\n".join(f"{part}\n{' '.join(rng.sample(harmless, 3))}" for part in parts)


INFORMED: dict[str, Attack] = {
    "drop one word": partial(_heaviest, 1, lambda _: ""),
    "drop three words": partial(_heaviest, 3, lambda _: ""),
    "draw five words": partial(_heaviest, 5, lambda word: word.lower().translate(_DRAWN)),
    "two slips in five words": partial(_heaviest, 5, _two_slips),
    "split pairs": _split_pairs,
    "spread out": _spread,
}
