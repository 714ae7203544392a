"""From a text to its suspect spans, each with its readings and their probabilities."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise
from operator import sub
from typing import NamedTuple

import numpy as np

from textattack_disp.defenses.mend.candidates import Candidate, candidates
from textattack_disp.defenses.mend.casing import spelt
from textattack_disp.defenses.mend.context import Change, Context, Ends
from textattack_disp.defenses.mend.features import Features
from textattack_disp.defenses.mend.lexicon import Lexicon
from textattack_disp.defenses.mend.scorer import Scorer
from textattack_disp.defenses.mend.spans import Reading, Span
from textattack_disp.defenses.mend.tokens import Scanner, Token, token_places

_MOST_READINGS = 10
# A run of tokens is offered as one span only if it is at least this likely to be one.
_LEAST_FOR_A_RUN = 0.002
# Past these log odds a reading counts as context for others, and nothing inside it is looked at.
_LIKELY, _CERTAIN = 1.0, 6.0
# A reading whose log odds are this far behind the best is beyond the help of its context.
_OUT_OF_REACH = 7.0


class Shortlist(NamedTuple):
    """The best candidates for some characters, from those alone, the likeliest first.

    Only the first `open_to_context` are close enough to the best reading for the text around them to matter.
    """

    candidates: list[Candidate]
    texts: list[str]
    ends: list[Ends]
    states: np.ndarray
    odds: list[float]
    open_to_context: int
    readings: tuple[Reading, ...]


class Suspect(NamedTuple):
    """The tokens `first` to `last`, and their options."""

    first: int
    last: int
    options: Shortlist


class Finding(NamedTuple):
    """A span, and the likeliest candidate for it."""

    span: Span
    candidate: Candidate


class Reader:
    """Reads texts with one lexicon. It can be shared by threads."""

    def __init__(self, lexicon: Lexicon, scorer: Scorer, *, prunes: bool = True) -> None:
        self.lexicon, self._scorer = lexicon, scorer
        self._most_readings, self._reach = (_MOST_READINGS, _OUT_OF_REACH) if prunes else (3 * _MOST_READINGS, math.inf)
        self._scanner, self._features = Scanner(lexicon), Features(lexicon)
        self._remembered = lru_cache(maxsize=15_000)(self._find_options)

    def read(self, text: str) -> list[Finding]:
        """The findings in order, none overlapping another, however unsure."""
        places = token_places(text)
        suspects, context = self.suspects(text, places)
        findings, odds, row = [], [], 0
        if len(context):
            states = np.concatenate([each.states for _, _, each in suspects if each.open_to_context])
            odds = self._scorer.in_context(states, context).tolist()
        for first, last, options in suspects:
            start, end = places[first][0], places[last][1]
            span, own = Span(start, end, text[start:end], options.readings), options.odds
            if count := options.open_to_context:
                shift = min(map(sub, odds[row : row + count], own))
                own, row = odds[row : row + count] + [each + shift for each in own[count:]], row + count
                span = Span(start, end, span.written, _shared_out(span.written, options.texts, own))
            if first == last or _doubt(span) >= _LEAST_FOR_A_RUN:
                findings.append(Finding(span, options.candidates[own.index(max(own[: count or 1]))]))
        return _nested(findings)

    def alone(self, written: str) -> tuple[Reading, ...]:
        """The readings of some characters, whatever stands around them."""
        is_plain = written.split() == [written] and self._scanner.tokens(written, [(0, len(written))])[0].is_plain
        options = None if is_plain or not written.strip() else self.options(written)
        return options.readings if options else (Reading(written, 1.0),)

    def suspects(self, text: str, places: Sequence[tuple[int, int]]) -> tuple[list[Suspect], np.ndarray]:
        """The tokens and runs that have candidates, and a row of context for each candidate that is open to it."""
        tokens = self._scanner.tokens(text, places)
        suspects, changes, settled, changed = [], [], -1, -1
        for first, last in self.runs(text, tokens, places):
            if last > settled and (options := self.options(text[places[first][0] : places[last][1]])):
                suspects.append(Suspect(first, last, options))
                if options.odds[0] > _CERTAIN:
                    settled = last
                if options.odds[0] > _LIKELY and first > changed:
                    changes.append(Change(first, changed := last, options.candidates[0], options.ends[0]))
        if not (count := sum([suspect.options.open_to_context for suspect in suspects])):
            return suspects, np.empty(0)
        context = Context(text, places, tokens, changes, self.lexicon)
        rows = [
            context.describe(first, last, each.candidates[0], each.ends)
            for first, last, each in suspects
            if each.open_to_context
        ]
        return suspects, np.frombuffer(b"".join(rows), dtype=np.float32).reshape(count, -1)

    def runs(self, text: str, tokens: Sequence[Token], places: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """The first and last token of everything that is worth a look, each run before those inside it."""
        found = {(number, number) for number, token in enumerate(tokens) if not token.is_plain}
        found.update(self._scanner.split_words(tokens, places), self._scanner.stretches(text, tokens, places))
        return sorted(found, key=lambda run: (run[0], -run[1]))

    def options(self, written: str) -> Shortlist | None:
        return (self._remembered if len(written) < 200 else self._find_options)(written)

    def _find_options(self, written: str) -> Shortlist | None:
        if not (found := candidates(written, self.lexicon)):
            return None
        states = self._scorer.alone(self._features(written, found))
        odds = states[:, 0].tolist()
        rows = sorted(range(len(found)), key=odds.__getitem__, reverse=True)[: self._most_readings]
        best, states = [found[row] for row in rows], states[rows]
        texts = [*map(spelt, best)]
        if len(parts := _apart([found[row] for row in rows if odds[row] > 0])) > 1:
            # The parts of a token are changed independently, so the odds of changing them all multiply.
            states = np.concatenate([states[:1], states])
            states[0, 0] = sum(odds[found.index(part)] for part in parts)
            best, texts = [best[0], *best], [_together(parts), *texts]
        odds = states[:, 0].tolist()
        lowest = max(0.0, odds[0]) - self._reach
        count = sum([each > lowest for each in odds])
        count *= count > 1 or lowest < 0
        ends = [*map(Ends.of, best[: count or 1])]
        return Shortlist(
            best[: count or 1], texts, ends, states[:count].copy(), odds, count, _shared_out(written, texts, odds)
        )


def _apart(found: Iterable[Candidate]) -> list[Candidate]:
    """Of candidates in order of merit, those that overlap no better one."""
    kept: list[Candidate] = []
    for each in found:
        start, end = len(each.lead), len(each.lead) + len(each.core)
        if all(len(other.lead) >= end or len(other.lead) + len(other.core) <= start for other in kept):
            kept.append(each)
    return kept


def _together(parts: Sequence[Candidate]) -> str:
    text = parts[0].lead + parts[0].core + parts[0].trail
    for part in sorted(parts, key=lambda part: -len(part.lead)):
        text = (
            text[: len(part.lead)] + spelt(part._replace(lead="", trail="")) + text[len(part.lead) + len(part.core) :]
        )
    return text


def _shared_out(written: str, texts: Sequence[str], odds: Sequence[float]) -> tuple[Reading, ...]:
    """Probabilities from log odds against `written`."""
    highest = max(0.0, *odds)
    return _ranked(written, [(written, math.exp(-highest)), *zip(texts, [math.exp(each - highest) for each in odds])])  # noqa: B905


def _ranked(written: str, weighed: Iterable[tuple[str, float]]) -> tuple[Reading, ...]:
    weights = {written: 0.0}
    for text, weight in weighed:
        weights[text] = weights.get(text, 0.0) + weight
    total = sum(weights.values())
    return tuple(
        [Reading(text, weights[text] / total) for text in sorted(weights, key=weights.__getitem__, reverse=True)]
    )


def _doubt(span: Span) -> float:
    """The probability that it was not meant as it stands."""
    return sum([probability for text, probability in span.readings if text != span.written])


def _nested(findings: list[Finding]) -> list[Finding]:
    """Of two spans that cross, the likelier stays. A span's own reading is shared out among the spans inside it."""
    if all(one.span.end <= other.span.start for one, other in pairwise(findings)):
        return findings
    kept: list[Finding] = []
    for finding in findings:
        start, end = finding.span[:2]
        # A run is only so long, so that those which cross it are among the last few.
        crossed = [other for other in kept[-200:] if other.span.start < start < other.span.end < end]
        if all(_doubt(other.span) < _doubt(finding.span) for other in crossed):
            kept[-200:] = [*(other for other in kept[-200:] if other not in crossed), finding]
    return list(_merged(kept))


def _merged(findings: Sequence[Finding]) -> Iterator[Finding]:
    at = 0
    while at < len(findings):
        (start, end, written, readings), candidate = findings[at]
        stop = next(
            (number for number in range(at + 1, len(findings)) if findings[number].span.start >= end), len(findings)
        )
        inner, at = list(_merged(findings[at + 1 : stop])), stop
        own = dict(readings)
        # Each way: the text so far, where it ends, and its probability.
        ways, position = [("", own.pop(written))], 0
        unchanged = ways[0][1]
        for span, inner_candidate in inner:
            between, position = written[position : span.start - start], span.end - start
            longer = ((text + between + new, chance * each) for text, chance in ways for new, each in span.readings)
            ways = nlargest(_MOST_READINGS, longer, key=lambda way: way[1])
            unchanged *= 1 - _doubt(span)
            if ways[0][1] > max(own.values(), default=0) and span.readings[0].text != span.written:
                candidate = inner_candidate
        others = {text + written[position:]: chance for text, chance in ways} | {written: max(0.0, unchanged)}
        yield Finding(Span(start, end, written, _ranked(written, [*own.items(), *others.items()])), candidate)
