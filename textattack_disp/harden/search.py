"""The search for attacks. It costs no pass of its own: the gradient of each training step picks the next changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import Any

import torch
from torch import Tensor

from textattack_disp.harden.alternatives import Alternatives
from textattack_disp.harden.remarks import Remarks
from textattack_disp.models.encoder import mean_rows
from textattack_disp.models.runtime import tokenizable
from textattack_disp.text.words import Word, find_words, match_case

# A row is trained on with a few random changes, and then after each of so many rounds of chosen ones.
_ROUNDS = 2
_RANDOM_SHARE = 0.08
_WORDS_PER_CHANGE = 8
_MAX_SHARE_CHANGED = 0.4
_PADDED_SHARE, _BOTH_SIDES_SHARE = 0.55, 0.4
# A shorter text would lose its label with one word.
_SHORTEST_TO_DAMAGE = 5
_WORDS_WEIGHED = 2


@dataclass
class Attempt:
    """A text in training, and the changes made to it. Of a pair, the second text is changed."""

    texts: tuple[str, ...]
    target: Tensor
    rounds_left: int = 0
    changes: dict[Word, str] = field(default_factory=dict)
    synonyms: set[str] = field(default_factory=set)
    before: str = ""
    after: str = ""

    def __post_init__(self) -> None:
        self.words = find_words(self.texts[-1])

    def reworded(self) -> str:
        """The last text with its synonyms alone."""
        changes = {word: other for word, other in self.changes.items() if other in self.synonyms}
        return Attempt(self.texts, self.target, changes=changes).written()[0][-1]

    def written(self) -> tuple[tuple[str, ...], list[tuple[int, int]]]:
        """The texts as they now stand, and where each of the words lies in the last."""
        original, text, spans, done = self.texts[-1], self.before, [], 0
        for word in self.words:
            text += original[done : word.start]
            spans.append((len(text), len(text := text + self.changes.get(word, word.text))))
            done = word.end
        text += original[done:]
        return (*self.texts[:-1], text.rstrip() + self.after if self.after else text), spans


@dataclass(frozen=True)
class Slope:
    """For each token of the text that is changed: its offsets, its embedding, and the loss's gradient there."""

    offsets: Tensor
    embeddings: Tensor
    gradients: Tensor


class Search:
    def __init__(self, alternatives: Alternatives, remarks: Remarks, tokenizer: Any, table: Tensor) -> None:
        self._remarks, self._table = remarks, table
        self._kinds = {alternatives.synonyms: 0.68, alternatives.spellings: 0.22, alternatives.strangers: 0.1}
        self._synonyms, self._expect = alternatives.synonyms, alternatives.expect

        @lru_cache(1 << 17)
        def pieces(word: str) -> list[int]:
            return list(tokenizer.encode(tokenizable(f" {word}"), add_special_tokens=False))

        self._pieces = pieces

    def begin(self, attempts: Sequence[Attempt], rng: Random) -> None:
        """Random changes, since the model has little left to learn from its own training rows."""
        self._expect(word.text.lower() for attempt in attempts for word in attempt.words)
        for attempt in attempts:
            for word in attempt.words:
                if rng.random() < _RANDOM_SHARE and (others := self._synonyms(word.text.lower(), rng)):
                    attempt.changes[word] = match_case(others[0], word.text)
                    attempt.synonyms.add(attempt.changes[word])
            attempt.rounds_left = _ROUNDS

    def pad(self, attempts: Sequence[Attempt], rng: Random) -> None:
        """New remarks for each round."""
        places = []
        for attempt in attempts:
            attempt.before = attempt.after = ""
            if len(attempt.words) >= _SHORTEST_TO_DAMAGE and rng.random() < _PADDED_SHARE:
                places += [
                    (attempt, side) for side in rng.sample([False, True], 1 + (rng.random() < _BOTH_SIDES_SHARE))
                ]
        remarks = self._remarks.against([attempt.target for attempt, _ in places], rng)
        for (attempt, is_after), remark in zip(places, remarks, strict=True):
            if is_after:
                attempt.after = f"{_stop(attempt.texts[-1])} {remark}"
            else:
                attempt.before = f"{remark}{_stop(remark)} "

    def advance(self, attempt: Attempt, slope: Slope, rng: Random) -> bool:
        """Makes the next round of changes. False if the attempt is over."""
        if not attempt.rounds_left:
            return False
        attempt.rounds_left -= 1
        count, [kind] = len(attempt.words), rng.choices(list(self._kinds), list(self._kinds.values()))
        draw = kind if count >= _SHORTEST_TO_DAMAGE else self._synonyms
        changes = self._steepest(attempt, slope, draw, 1 + count // _WORDS_PER_CHANGE, rng)
        attempt.changes |= changes
        if draw == self._synonyms:
            attempt.synonyms.update(changes.values())
        # Past the limit, the oldest changes make room.
        attempt.changes = dict(list(attempt.changes.items())[-max(1, round(_MAX_SHARE_CHANGED * count)) :])
        return bool(changes)

    def _steepest(
        self, attempt: Attempt, slope: Slope, draw: Callable[[str, Random], Sequence[str]], count: int, rng: Random
    ) -> dict[Word, str]:
        """The changes that raise the loss most, to first order."""
        if not attempt.words:
            return {}
        starts, ends = torch.tensor(attempt.written()[1]).T[:, :, None]
        inside = ((slope.offsets[:, 0] < ends) & (starts < slope.offsets[:, 1])).float()
        pulls, present = inside @ slope.gradients, inside @ (slope.gradients * slope.embeddings).sum(dim=1)
        options: list[tuple[int, str]] = []
        weighed = 0
        for index in pulls.norm(dim=1).argsort(descending=True).tolist():
            if weighed > _WORDS_WEIGHED * count or not inside[index].any():
                break
            if (word := attempt.words[index]) not in attempt.changes or len(attempt.words) < _SHORTEST_TO_DAMAGE:
                others = [match_case(other, word.text) for other in draw(word.text.lower(), rng)]
                options += [(index, other) for other in others if self._pieces(other)]
                weighed += bool(others)
        if not options:
            return {}
        places = [index for index, _ in options]
        moved = mean_rows(self._table, [self._pieces(other) for _, other in options]).cpu()
        changes: dict[Word, str] = {}
        for best in ((pulls[places] * moved).sum(dim=1) - present[places]).argsort(descending=True).tolist():
            if len(changes) < count:
                changes.setdefault(attempt.words[places[best]], options[best][1])
        return changes


def _stop(text: str) -> str:
    """Without a stop, a remark would read as part of the sentence beside it."""
    return "" if text.rstrip()[-1] in ".!?" else "."
