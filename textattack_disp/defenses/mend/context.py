"""What the scorer is told of the text around a span. Any change here needs a new fit."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from textattack_disp.defenses.mend.candidates import Candidate
from textattack_disp.defenses.mend.english import BOUNDARY
from textattack_disp.defenses.mend.features import packed
from textattack_disp.defenses.mend.glyphs import is_deliberate
from textattack_disp.defenses.mend.lexicon import Lexicon
from textattack_disp.defenses.mend.spellings import WORD
from textattack_disp.defenses.mend.tokens import Token, Traits

_WINDOW = 6
# Where one word is surely disguised, others within this many characters are likelier to be.
_COMPANY = 200
_NOTHING = Token(True, "", "", "", BOUNDARY, BOUNDARY, Traits(0.0, *[False] * 9))


class Ends(NamedTuple):
    """A candidate's outer words, and the words beside them if those are inside the same token."""

    left: str | None
    first: str
    last: str
    right: str | None

    @classmethod
    def of(cls, candidate: Candidate) -> "Ends":
        lead, trail, words = candidate.lead, candidate.trail, candidate.words.casefold().split() or [""]
        left = _inner(lead[-1:], WORD.findall(lead[-30:])[-1:]) if lead else None
        right = _inner(trail[:1], WORD.findall(trail[:30])[:1]) if trail else None
        return cls(left, words[0], words[-1], right)


def _inner(mark: str, words: list[str]) -> str | None:
    return BOUNDARY if mark in ".,!?;:" else words[0].casefold() if words else None


class Change(NamedTuple):
    """Tokens that surely read as `candidate`, judged by their own characters."""

    first: int
    last: int
    candidate: Candidate
    ends: Ends


class Context:
    """One text, with the changes that are sure without it, in order and none overlapping."""

    def __init__(
        self,
        text: str,
        places: Sequence[tuple[int, int]],
        tokens: Sequence[Token],
        changes: Sequence[Change],
        lexicon: Lexicon,
    ) -> None:
        self._text, self._places, self._tokens, self._changes, self._fit = text, places, tokens, changes, lexicon.fit
        self._starts = [change.first for change in changes]
        self._firsts = {change.first: change.ends.first for change in changes}
        self._lasts = {change.last: change.ends.last for change in changes}
        self._counts = Counter([token.key for token in tokens])
        self._traits = [token.traits for token in tokens]
        # A disguised neighbour is no sign of code, of slang or of another language.
        for change in changes:
            self._traits[change.first : change.last + 1] = [_NOTHING.traits] * (change.last + 1 - change.first)

    def describe(self, first: int, last: int, best: Candidate, ends: Sequence[Ends]) -> bytes:
        """A row for each candidate of the tokens `first` to `last`. `best` is the likeliest without context."""
        text, places, tokens, fit, counts = self._text, self._places, self._tokens, self._fit, self._counts
        start, end = places[first][0], places[last][1]
        before = tokens[first - 1] if first else _NOTHING
        after = tokens[last + 1] if last + 1 < len(tokens) else _NOTHING
        left = before.last if before.last == BOUNDARY else self._lasts.get(first - 1, before.last)
        right = self._firsts.get(last + 1, after.first)
        near = self._traits[max(0, first - _WINDOW) : first] + self._traits[last + 1 : last + 1 + _WINDOW]
        head, tail = text[max(0, start - 80) : start], text[end : end + 200]
        gap = places[first + 1][0] - places[first][1] if last > first else 1
        one, other, ahead = before.traits, after.traits, tail.partition("(")[0]
        shared = packed(
            # The words nearby, and the two next to it.
            *([total / (len(near) + 1) for total in map(sum, zip(*near, strict=True))] if near else _NOTHING.traits),
            *(one.foreign, one.unknown, one.capitalised, one.numeric),
            *(other.foreign, other.unknown, other.capitalised, other.numeric),
            *(one.lone and start - places[first - 1][1] <= gap, other.lone and places[last + 1][0] - end <= gap),
            # Its place in the sentence.
            *(math.log(len(near) + 1), left == BOUNDARY, right == BOUNDARY, head.rstrip()[-1:] in ".!?"),
            *(head[-2:] == ": ", (head + tail).islower(), head.count("`") % 2, ")" in ahead),
            # How well it fits as it stands.
            *(counts[tokens[first].key] > 1, fit(left, tokens[first].first), fit(tokens[last].last, right)),
            *self._company(first, last, best),
        )
        rows = []
        for inner_left, opening, closing, inner_right in ends:
            fits = fit(inner_left or left, opening), fit(closing, inner_right or right)
            rows += [shared, packed(*fits, opening.replace("l", "i") in counts)]
        return b"".join(rows)

    def _company(self, first: int, last: int, best: Candidate) -> tuple[int, int, int]:
        """How many sure changes nearby are disguises, how many are typos, and how many are made as `best` is."""
        at, places = bisect_left(self._starts, first), self._places
        disguises = typos = alike = 0
        for other, other_last, candidate, _ in self._changes[max(0, at - 3) : at + 4]:
            if (other_last < first or other > last) and abs(places[other][0] - places[first][0]) < _COMPANY:
                is_disguise = is_deliberate(candidate.tricks)
                disguises, typos = disguises + is_disguise, typos + (not is_disguise)
                is_same_typo = not best.tricks and not candidate.tricks and best.source == candidate.source
                alike += is_same_typo or not {*best.tricks}.isdisjoint(candidate.tricks)
        return min(3, disguises), min(3, typos), min(3, alike)
