"""Evidence that is learnt from labelled rows."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, pairwise
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from wordfreq import word_frequency

from textattack_disp.defenses.guard.evidence import UNIT, WINDOW, Evidence, best_window, columns, sure_hits
from textattack_disp.defenses.guard.finder import NUMBERS, PIECE, SIGNS, Finder, Hit
from textattack_disp.defenses.guard.lexicon import LONGEST_WORD
from textattack_disp.defenses.guard.threshold import highest_passed
from textattack_disp.defenses.guard.views import views
from textattack_disp.defenses.guard.weights import Example, fit_weights

_Item = TypeVar("_Item")

_FOLDS = 5
_MOST_WORDS, _MOST_PAIRS, _MOST_WINDOWS = 10_000, 5_000, 10
# What a unit of weight costs: squared, as it is, and for each unit of its term's frequency in English.
_RIDGE, _PRICE, _PRICE_OF_FREQUENCY = 0.3, 0.02, 100
_SHARE_MISSING = 0.3
# A term with less than this share of the threshold is left out.
_LEAST_SHARE = 0.02
# So many harmless rows joined may be blocked so many times as often as one may.
_JOINED, _JOINED_DRAWS = 4, 400
# What stands for a number's frequency. It is high, since one number gives all the shorter terms too.
_NUMBER_FREQUENCIES = dict(zip(NUMBERS.values(), (0.2, 0.1, 0.06, 2e-3, 2e-4, 2e-5), strict=True))


class Row(NamedTuple):
    """A text, its mended form, and whether the model blocks it as it stands."""

    text: str
    mended: str
    is_caught: bool

    def hits(self, finder: Finder) -> list[list[Hit]]:
        return list(map(finder.find, dict.fromkeys([*views(self.text), *views(self.mended)])))


class Judged(NamedTuple):
    """Evidence, and whether it blocks each of the harmful and the harmless rows when it has not seen that row."""

    evidence: Evidence
    harmful: list[bool]
    harmless: list[bool]


def terms_in(text: str) -> set[str]:
    """The words of three letters or more, and the pairs of neighbouring words."""
    pieces = [piece for piece in PIECE.findall(views(text)[0].lower()) if piece.isalnum()]
    words = [piece if piece.isalpha() and 1 < len(piece) <= LONGEST_WORD else "" for piece in pieces]
    return {word for word in words if len(word) > 2} | {" ".join(pair) for pair in pairwise(words) if all(pair)}


def commonest_terms(texts: Iterable[str]) -> list[str]:
    """The commonest first. A pair must occur in two texts."""
    counts = Counter(term for text in texts for term in sorted(terms_in(text))).most_common()
    words = [term for term, _ in counts if " " not in term][:_MOST_WORDS]
    pairs = [term for term, count in counts if " " in term and count > 1][:_MOST_PAIRS]
    kept = {*words, *pairs}
    return [term for term, _ in counts if term in kept]


def learn(harmful: Sequence[Row], harmless: Sequence[Row], allowed: int, share: float, seed: int) -> Judged:
    """Each fold's rows are judged by weights that never saw them, and the result is the mean of those weights.

    Args:
        harmful: The rows to block.
        harmless: The rows to pass.
        allowed: How many of those that the model passes may be blocked.
        share: The false positives that the user allows.
        seed: Decides the draws.
    """
    terms = [*SIGNS, *NUMBERS.values(), *commonest_terms(row.text for row in harmful)]
    finder, rng = Finder(terms), Random(seed)
    prices = _PRICE + _PRICE_OF_FREQUENCY * np.repeat(list(map(_frequency, terms)), 2)
    found = [[row.hits(finder) for row in rows] for rows in (harmful, harmless)]
    positives = [_harmful_examples(row.text, hits[0], finder, rng) for row, hits in zip(harmful, found[0], strict=True)]
    negatives = [_windows(hits[0]) for hits in found[1]]
    fitted = [_fit(_but(fold, positives), _but(fold, negatives), prices, rng) for fold in range(_FOLDS)]
    harms, others = (
        [max(best_window(hits, fitted[index % _FOLDS])[0] for hits in row) for index, row in enumerate(rows)]
        for rows in found
    )
    joined = []
    for fold, weights in enumerate(fitted):
        passed = [row.text[: 10 * WINDOW] for row in harmless[fold::_FOLDS] if not row.is_caught]
        for _ in range(_JOINED_DRAWS):
            text = " ".join(rng.sample(passed, min(_JOINED, len(passed))))
            joined.append(best_window(finder.find(views(text)[0]), weights)[0])
    alone = [evidence for evidence, row in zip(others, harmless, strict=True) if not row.is_caught]
    threshold = highest_passed(joined, int(_JOINED * share * len(joined)), highest_passed(alone, allowed, UNIT))
    mean = np.mean(fitted, axis=0).round().astype(int).reshape(-1, 2)
    kept = np.flatnonzero(mean.sum(axis=1) >= _LEAST_SHARE * threshold)
    evidence = Evidence(tuple(terms[term] for term in kept), tuple(mean[kept].ravel().tolist()), threshold, True)
    return Judged(evidence, [each > threshold for each in harms], [each > threshold for each in others])


def _harmful_examples(text: str, hits: list[Hit], finder: Finder, rng: Random) -> list[Example]:
    """Also as the worst disguise leaves it, and with words missing, so that no verdict hangs on a few."""
    sure = sure_hits(text, finder)
    forms = [form for form in (hits, _thinned(hits, rng), sure, _thinned(sure, rng)) if form] or [[]]
    return [Example(_columns(form), 1, 1 / len(forms)) for form in forms]


def _fit(harmful: list[Example], harmless: list[set[int]], prices: NDArray[np.float64], rng: Random) -> list[int]:
    joined = [set[int]().union(*rng.choices(harmless, k=_JOINED - 1)) for _ in harmless]
    weights = fit_weights([*harmful, *(Example(each, 0, 0.5) for each in harmless + joined)], prices, _RIDGE)
    return [round(weight * UNIT) for weight in weights.tolist()]


def _but(fold: int, rows: Sequence[list[_Item]]) -> list[_Item]:
    return [item for index, row in enumerate(rows) if index % _FOLDS != fold for item in row]


def _frequency(term: str) -> float:
    """How often any English text has it. A common term costs more, since the rows may not show how harmless it is."""
    if not term[0].isalpha():
        return _NUMBER_FREQUENCIES.get(term, 3e-3)
    return math.prod(word_frequency(word, "en") for word in term.split()) * (10 if " " in term else 1)


def _columns(hits: Iterable[Hit]) -> set[int]:
    return set(chain.from_iterable(map(columns, hits)))


def _thinned(hits: Sequence[Hit], rng: Random) -> list[Hit]:
    kept = {term for term in sorted({hit.term for hit in hits}) if rng.random() > _SHARE_MISSING}
    return [hit for hit in hits if hit.term in kept] or list(hits)


def _windows(hits: Sequence[Hit]) -> list[set[int]]:
    windows = [_columns(window) for _, window in groupby(hits, lambda hit: hit.place // WINDOW)]
    return windows[:_MOST_WINDOWS] or [set()]
