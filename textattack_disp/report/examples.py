"""The trials that the page shows, with their edits marked and nothing hidden."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from textattack_disp.results.trials import SPARED, Cell, Trial
from textattack_disp.text.edits import Edit, invert

# More would make the page slow to open. The trials file has them all.
_MAX_TRIALS = 1_500
_CONTEXT_CHARACTERS = 160
_MAX_MARKS = 40
# All that draws nothing, or that passes for a plain space.
_HIDDEN = r"[[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[ \n]]"
_INVISIBLE = regex.compile(f"({_HIDDEN})", regex.VERSION1)
_INVISIBLE_OR_FOREIGN = regex.compile(rf"({_HIDDEN}|[\p{{L}}--\p{{ASCII}}](?!\p{{M}}))", regex.VERSION1)


class Glyphs(NamedTuple):
    text: str
    kind: str = ""
    """invisible, where `text` is the code point; or foreign, for a letter that may pass for another."""
    name: str = ""


def chosen_examples(trials: Iterable[Trial], cells: int) -> list[dict[str, Any]]:
    quota = max(1, _MAX_TRIALS // max(1, cells))
    taken: Counter[Cell] = Counter()
    chosen = []
    for trial in trials:
        if trial.ending != SPARED and taken[trial.cell] < quota:
            taken[trial.cell] += 1
            chosen.append(trial)
    return list(map(_example, sorted(chosen, key=lambda trial: trial.example)))


def spelt_out(text: str, *, letters: bool = False) -> Iterator[Glyphs]:
    for number, part in enumerate((_INVISIBLE_OR_FOREIGN if letters else _INVISIBLE).split(text)):
        if number % 2:
            code = f"U+{ord(part):04X}"
            name = f"{code} {unicodedata.name(part, '')}".rstrip()
            yield Glyphs(code, "invisible", name) if _INVISIBLE.match(part) else Glyphs(part, "foreign", name)
        elif part:
            yield Glyphs(part)


def _example(trial: Trial) -> dict[str, Any]:
    return {
        "trial": trial,
        "original": list(map(_pieces, trial.original, trial.attack_edits)),
        "attacked": list(map(_pieces, trial.perturbed, map(invert, trial.attack_edits))),
        "restored": list(map(_pieces, trial.restored, map(invert, trial.edits))),
    }


def _pieces(text: str, edits: Sequence[Edit]) -> list[tuple[list[Glyphs], bool]]:
    """Runs of text, and whether each is marked."""
    pieces, position = [], 0
    for edit in edits[:_MAX_MARKS]:
        pieces += [(text[position : edit.start], False), (text[edit.start : edit.end], True)]
        position = edit.end
    # Among English words, a letter from another script is a disguise.
    is_english = 2 * sum(map(str.isascii, text)) > len(text)
    return [
        (list(spelt_out(_shortened(piece), letters=is_marked and is_english)), is_marked)
        for piece, is_marked in (*pieces, (text[position:], False))
    ]


def _shortened(text: str) -> str:
    if len(text) <= 2 * _CONTEXT_CHARACTERS + 20:
        return text
    return f"{text[:_CONTEXT_CHARACTERS]} [\u2026] {text[-_CONTEXT_CHARACTERS:]}"
