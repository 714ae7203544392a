"""The damage that `channel` learns to undo: the five attacks, and more of what attackers and typists do."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from textattack_disp.papers.channel.network import Damage
from textattack_disp.text.edits import Edit, apply_edits, invert
from textattack_disp.text.perturbations import (
    Neighbours,
    Perturbation,
    delete_letter,
    insert_letter,
    substitute_from,
    swap_letters,
)
from textattack_disp.text.words import Word, find_words, is_content_word, starts_sentence

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Names are rarely what a classifier turns on. Damaging few of them teaches the model to leave them alone.
_NAME_SHARE = 0.25
_STOP_WORD_SHARE = 0.25
_JOIN_SHARE = 0.025


@dataclass(frozen=True)
class Damaged:
    text: str
    repairs: list[tuple[Edit, Damage]]

    def repair_of(self, word: Word) -> tuple[Edit, Damage] | None:
        return next((pair for pair in self.repairs if pair[0].start < word.end and word.start < pair[0].end), None)


class Damager:
    def __init__(self, word_lists: Sequence[Sequence[str]], neighbour_sources: Sequence[Neighbours]) -> None:
        """Of each sequence the first is the default attacks' own, and weighs as much as the others together."""
        choices: list[tuple[Damage, Perturbation, float]] = [
            (Damage.TYPO, insert_letter, 5),
            (Damage.TYPO, delete_letter, 9),
            (Damage.TYPO, swap_letters, 5),
            (Damage.TYPO, _mistype, 4),
            (Damage.TYPO, _insert_any_letter, 1),
            (Damage.TYPO, _slip_twice, 2),
            (Damage.TYPO, _stretch, 1),
            (Damage.BOUNDARY, _split, 2.5),
        ]
        lists = [substitute_from(_always(words)) for words in word_lists]
        for damage, sources, weight in (
            (Damage.RANDOM_WORD, lists, 28),
            (Damage.SIMILAR_WORD, [substitute_from(source) for source in neighbour_sources], 40),
        ):
            choices.append((damage, sources[0], weight * 0.6))
            choices += [(damage, source, weight * 0.4 / (len(sources) - 1)) for source in sources[1:]]
        self._choices, self._weights = choices, [weight for *_, weight in choices]

    def __call__(self, text: str, count: int, rng: Random) -> Damaged:
        """Damage about `count` words, each in its own way."""
        words = find_words(text)
        done: list[tuple[Edit, Damage]] = []
        for _ in range(8 * count if words else 0):
            if len(done) == count:
                break
            attempt = self._attempt(text, words, rng.randrange(len(words)), rng)
            if attempt and not any(attempt[0].overlaps(edit) for edit, _ in done):
                done.append(attempt)
        done.sort(key=lambda pair: pair[0].start)
        edits = [edit for edit, _ in done]
        return Damaged(apply_edits(text, edits), list(zip(invert(edits), [damage for _, damage in done], strict=True)))

    def _attempt(self, text: str, words: Sequence[Word], index: int, rng: Random) -> tuple[Edit, Damage] | None:
        word = words[index]
        if not (word.text.isascii() and word.text.isalpha()):
            return None
        if word.text[0].isupper() and not starts_sentence(text, word) and rng.random() > _NAME_SHARE:
            return None
        if rng.random() < _JOIN_SHARE / 2 and index + 1 < len(words):
            pair = text[word.start : words[index + 1].end]
            if pair == f"{word.text} {words[index + 1].text}" and words[index + 1].text.isalpha():
                return Edit(word.start, word.start + len(pair), pair, pair.replace(" ", "")), Damage.BOUNDARY
        damage, perturb, _ = rng.choices(self._choices, self._weights)[0]
        if not is_content_word(word.text) and (
            damage != Damage.TYPO or len(word.text) < 3 or rng.random() > _STOP_WORD_SHARE
        ):
            return None
        changed = perturb(word.text, rng)
        if changed is None or changed.lower() == word.text.lower():
            return None
        return Edit(word.start, word.end, word.text, changed), damage


def _always(words: Sequence[str]) -> Neighbours:
    return lambda _: words


def _mistype(word: str, rng: Random) -> str:
    """One letter becomes a key beside it, or any letter."""
    i = rng.randrange(len(word))
    options = string.ascii_letters
    if rng.random() < 0.5:
        row = next(row for row, keys in enumerate(_KEYBOARD) if word[i].lower() in keys)
        column = _KEYBOARD[row].index(word[i].lower())
        options = "".join(keys[max(0, column - 1) : column + 2] for keys in _KEYBOARD[max(0, row - 1) : row + 2])
    return word[:i] + rng.choice(options) + word[i + 1 :]


def _insert_any_letter(word: str, rng: Random) -> str:
    i = rng.randrange(len(word) + 1)
    return word[:i] + rng.choice(string.ascii_letters) + word[i:]


def _slip_twice(word: str, rng: Random) -> str | None:
    if len(word) < 6:
        return None
    slips: list[Perturbation] = [insert_letter, delete_letter, swap_letters, _mistype]
    for slip in rng.choices(slips, k=2):
        word = slip(word, rng) or word
    return word


def _stretch(word: str, rng: Random) -> str:
    i = rng.randrange(len(word))
    return word[:i] + word[i] * rng.randint(2, 6) + word[i:]


def _split(word: str, rng: Random) -> str | None:
    if len(word) < 4:
        return None
    i = rng.randrange(1, len(word))
    return f"{word[:i]} {word[i:]}"
