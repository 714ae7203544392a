"""The five perturbations of Zhou et al. (2019). They serve the attacks and the training alike."""

import string
from collections.abc import Callable, Sequence
from random import Random
from typing import Protocol

from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.words import Word, find_words, is_content_word, match_case

# A changed word, or None where this kind of change does not apply.
Perturbation = Callable[[str, Random], str | None]
Neighbours = Callable[[str], Sequence[str]]

KINDS = ("insertion", "deletion", "swap", "random", "embed")


class Vocabulary(Protocol):
    @property
    def substitutes(self) -> Sequence[str]: ...

    def neighbours(self, word: str) -> Sequence[str]: ...


def insert_letter(word: str, rng: Random) -> str:
    position = rng.randrange(len(word) + 1)
    letter = rng.choice(string.ascii_uppercase if word.isupper() else string.ascii_lowercase)
    return word[:position] + letter + word[position:]


def delete_letter(word: str, rng: Random) -> str | None:
    if len(word) < 2:
        return None
    position = rng.randrange(len(word))
    return word[:position] + word[position + 1 :]


def swap_letters(word: str, rng: Random) -> str | None:
    positions = [i for i in range(len(word) - 1) if word[i].lower() != word[i + 1].lower()]
    if not positions:
        return None
    i = rng.choice(positions)
    return word[:i] + word[i + 1] + word[i] + word[i + 2 :]


def substitute_from(choices: Neighbours) -> Perturbation:
    """Replace a word with another of `choices(word)`, in the same letter case."""

    def substitute(word: str, rng: Random) -> str | None:
        lowered = word.lower()
        options = choices(lowered)
        drawn = (option for option in rng.sample(options, min(2, len(options))) if option != lowered)
        return next((match_case(option, word) for option in drawn), None)

    return substitute


def perturbation(kind: str, vocabulary: Callable[[], Vocabulary]) -> Perturbation:
    """One of `KINDS`. `vocabulary` is a function so that character attacks never load word vectors."""
    return {
        "insertion": insert_letter,
        "deletion": delete_letter,
        "swap": swap_letters,
        "random": substitute_from(lambda _: vocabulary().substitutes),
        "embed": substitute_from(lambda word: vocabulary().neighbours(word)),
    }[kind]


def perturb_text(text: str, perturb: Perturbation, count: int, rng: Random) -> tuple[str, list[Edit]]:
    edits = draw_edits([word for word in find_words(text) if is_content_word(word.text)], perturb, count, rng)
    return apply_edits(text, edits), edits


def draw_edits(words: Sequence[Word], perturb: Perturbation, count: int, rng: Random) -> list[Edit]:
    """Perturb `count` different words drawn at random, or as many as can be perturbed."""
    edits: list[Edit] = []
    remaining = list(words)
    while remaining and len(edits) < count:
        word = remaining.pop(rng.randrange(len(remaining)))
        if (changed := perturb(word.text, rng)) is not None:
            edits.append(Edit(word.start, word.end, word.text, changed))
    return sorted(edits, key=lambda edit: edit.start)
