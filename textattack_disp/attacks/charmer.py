"""`charmer`: the character-level attack of Abad Rocamora et al. (ICML 2024)."""

import string
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from textattack.attack_recipes import AttackRecipe
from textattack.shared import AttackedText

from textattack_disp.attacks.attacked_text import fields_at
from textattack_disp.attacks.changes import Change, Changes, Limit, Menu, Plan, Slot, with_change
from textattack_disp.attacks.climbing import first_flip
from textattack_disp.attacks.disguise import unlikeliness
from textattack_disp.attacks.members import MAX_SHARE, MenuMember, lone_attack
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.queries import BATCH, Queries
from textattack_disp.errors import InputError
from textattack_disp.text.tricks import reads_as_other_words
from textattack_disp.text.words import Word, find_words

# The paper takes every character of the data set. A recipe sees one text, so it takes these and the text's own.
_ALPHABET = string.ascii_lowercase + string.digits + " !#$%&'()*+,-./:;=?`"
_SHORTEST_READABLE, _LONGEST_READABLE = 4, 40
_TRICK = "character"


class _Place(NamedTuple):
    """A character (`width` 1) or a gap (0), at a position in what now stands in a span of the original."""

    span: Word
    now: str
    at: int
    width: int

    def filled(self, character: str) -> Change:
        after = self.now[: self.at] + character + self.now[self.at + self.width :]
        return Change(self.span.start, self.span.end, after, _TRICK)

    def tested(self) -> Change:
        return self.filled("" if self.now[self.at : self.at + self.width] == " " else " ")


class CharacterEdit(Changes):
    """Inserts, deletes or replaces one character.

    Args:
        readable: Keep to one edit a word, inside words of four letters or more, with lower-case letters, and never
            write another word.
    """

    def __init__(self, *, readable: bool = False) -> None:
        self.readable = readable

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        def options(span: Word, seed: float) -> list[Change]:
            changes = list(dict.fromkeys(c for place in self.places(span, ()) for c in self.edits(place, alphabet)))
            return Random(seed).sample(changes, len(changes))

        alphabet = self.alphabet(text.text)
        spans = [word for word in sorted(words, key=unlikeliness) if len(word.text) <= _LONGEST_READABLE]
        return Menu([Slot(span.start, span.end, partial(options, span, rng.random())) for span in spans])

    def alphabet(self, text: str) -> list[str]:
        own = sorted(set(text) - set(_ALPHABET) - {"\n"})
        return ["", *string.ascii_lowercase] if self.readable else ["", *_ALPHABET, *own]

    def spans(self, text: AttackedText, words: Sequence[Word]) -> list[Word]:
        """The words that may change, likeliest first. Unless readable, they take in the marks and spaces around."""
        ordered = sorted(words, key=unlikeliness)
        if self.readable:
            return [word for word in ordered if _SHORTEST_READABLE <= len(word.text) <= _LONGEST_READABLE]
        joined, fields, spans = text.text, fields_at(text), []
        kept = {at + word.start for at, field in fields for word in find_words(field)} - {w.start for w in words}
        for word in ordered:
            origin, field = [(origin, field) for origin, field in fields if origin <= word.start][-1]
            start, end = word.start if any(map(str.isalnum, joined[origin : word.start])) else origin, word.end
            # Without the mark before it, a word that must stay would be another.
            while end < origin + len(field) and not joined[end].isalnum() and end + 1 not in kept:
                end += 1
            spans.append(Word(start, end, joined[start:end]))
        return spans

    def places(self, span: Word, plan: Plan) -> Iterator[_Place]:
        now = next((change.after for change in plan if change.start == span.start), span.text)
        if not self.readable:
            yield from (_Place(span, now, index, width) for index in range(len(now)) for width in (1, 0))
            if not now[-1:].isspace():
                yield _Place(span, now, len(now), 0)
        elif now == span.text and len(now) >= _SHORTEST_READABLE:
            yield from (_Place(span, now, index, 1) for index in range(1, len(now) - 1))
            yield from (_Place(span, now, index, 0) for index in range(1, len(now)))

    def edits(self, place: _Place, alphabet: Sequence[str]) -> list[Change]:
        changes = (change for change in map(place.filled, alphabet) if change.after not in (place.now, place.span.text))
        return [c for c in changes if not (self.readable and reads_as_other_words(c.after, place.span.text))]


@dataclass(frozen=True)
class CharmerMember:
    """Each step tests every place with a space, tries every character in the best places, and keeps the best edit."""

    changes: CharacterEdit
    positions: int
    max_edits: int
    name = "charmer"

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        if not queries.scores_mislead():
            flip = self._climb(queries, limit)
            if flip or not queries.scores_mislead():
                return flip
        capped = limit._replace(changed=min(limit.changed, self.max_edits))
        return MenuMember(self.name, self.changes, (), label_queries=200).find(queries, capped, rng)

    def _climb(self, queries: Queries, limit: Limit) -> Plan | None:
        spans, alphabet = self.changes.spans(queries.text, queries.words), self.changes.alphabet(queries.text.text)
        plan: Plan = ()
        for _ in range(self.max_edits):
            is_full = len(plan) >= limit.changed
            every = (place for span in spans for place in self.changes.places(span, plan))
            # On a long text, testing every place would leave no queries for an edit.
            most = int(min(sys.maxsize // 2, max(BATCH, queries.left / 4)))
            places = list(islice((place for place in every if not is_full or place.now != place.span.text), most))
            tests = [with_change(plan, place.tested()) for place in places]
            if not self.changes.readable and (flip := first_flip(queries, Menu([]), tests)):
                return flip
            losses = dict(zip(places, queries.losses(tests), strict=True))
            best = sorted(places, key=losses.__getitem__, reverse=True)[: self.positions]
            plans = [with_change(plan, change) for place in best for change in self.changes.edits(place, alphabet)]
            if not plans:
                break
            # The paper scores all of a step's edits. If any flips, so does the best, so the first flip is as good.
            if flip := first_flip(queries, Menu([]), plans):
                return flip
            plan = max(zip(queries.losses(plans), plans, strict=True))[1]
            queries.keep_if_closest(plan)
        return None


class Charmer(AttackRecipe):
    """Finds the few character edits that raise the loss most."""

    needs = "labels"

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        positions: int = 20,
        max_edits: int = 10,
        readable: bool = False,
        max_words: int | None = None,
        max_share: float = MAX_SHARE,
        seed: int | None = None,
    ) -> PrintableAttack:
        """Makes the attack. The defaults are those of the authors' scripts.

        Args:
            model_wrapper: The victim.
            positions: The places in which each step tries every character. 1 is Charmer-Fast.
            max_edits: The most steps, of one edit each.
            readable: Keep to one edit a word, inside words of four letters or more, with lower-case letters, and
                never write another word.
            max_words: The most words to change, or None for any number.
            max_share: The share of the words that may change, where that is more.
            seed: With the text, it decides the draws of the label-only search.
        """
        if not all(isinstance(count, int) and count >= 1 for count in (positions, max_edits)):
            raise InputError(f"positions and max_edits must be whole numbers above 0: {positions!r}, {max_edits!r}")
        member = CharmerMember(CharacterEdit(readable=readable), positions, max_edits)
        return lone_attack(model_wrapper, member.changes, member, max_words=max_words, max_share=max_share, seed=seed)
