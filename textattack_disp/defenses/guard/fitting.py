"""Fitting a guard beside a model."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from wordfreq import zipf_frequency

from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import read_data
from textattack_disp.data.labels import class_key, class_numbers, named_class, parse_label_map, without_unlabelled
from textattack_disp.defenses.guard import from_rows, from_scores
from textattack_disp.defenses.guard.defense import Fit, Guard, Model, log_odds
from textattack_disp.defenses.guard.from_rows import Judged, Row
from textattack_disp.defenses.guard.sentences import suspect_sentences
from textattack_disp.defenses.guard.threshold import allowed_count, highest_passed
from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.errors import InputError
from textattack_disp.victims.base import Victim
from textattack_disp.victims.function import OTHER_CLASS, FunctionVictim
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import ScoreOptions

FALSE_POSITIVES = 0.01
FEWEST_HARMFUL = 10
# Of each side: the rows that are used, and those of them that the model is asked about.
_MOST_ROWS, _MOST_ASKED = 10_000, 4_000
_BATCH = 256
# The model may have been trained on these rows, which flatters its scores. So they must win clearly.
_LEAD = 0.05
# Where the rows' evidence blocks this share of what the model catches, the model is asked nothing more.
_ENOUGH = 0.9
# Harmless rows that a word is added to, to grade it when the model gives only a class.
_CARRIERS = 8


class TooFewRowsError(InputError):
    """There are too few rows to fit a guard."""


def fewest_harmless(false_positives: float = FALSE_POSITIVES) -> int:
    """A new harmless text has more evidence than all of n others once in n + 1 times."""
    return max(20, math.ceil(1 / false_positives) - 1)


def fit_guard(
    model: Any,
    rows: Any,
    *,
    only_class: int | str,
    false_positives: float = FALSE_POSITIVES,
    head: str | None = None,
    cutoff: float | None = None,
    scores: str | None = None,
    max_queries: int | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    label_map: Mapping[str, str] | str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    seed: int = 0,
) -> Guard:
    """Fits a guard, ready to `save` or to `wrap` the model. Its `fitted` says how that went.

    Args:
        model: The filter: anything that `benchmark` takes as a model.
        rows: Labelled texts, harmless ones among them: a file, a DataFrame, a data set, or a list of (text, label).
        only_class: The class to block, as the data or the model names it.
        false_positives: The share of harmless texts that the guard may block beyond those that the model does.
        head: For a multi-label model, the label to judge.
        cutoff: The score above which a text is class 1.
        scores: What the model returns, where the numbers leave a doubt: probabilities, logits, classes or values.
        max_queries: The most texts to ask the model about.
        text_column: The column that holds the text.
        label_column: The column that holds the label.
        label_map: The model's class for each of the data's labels, as in `ham=0,spam=1`.
        encoding: The file's encoding, if it is not UTF-8.
        split: The split of a hub data set.
        seed: Decides the folds and the draws.

    Raises:
        InputError: If there are too few rows, or the data's labels are not the model's classes.
    """
    _check(false_positives, max_queries)
    columns = Columns((text_column,) if text_column else (), label_column, encoding, (head,) if head else ())
    data = read_data(rows, columns, split)
    if len(data.examples[0].texts) > 1:
        raise InputError("a guard is fitted on single texts, not pairs; name one with --text-column")
    mapped = parse_label_map(label_map) if isinstance(label_map, str) else label_map
    mapped = mapped and {str(label): str(name) for label, name in mapped.items()}
    victim = as_victim(model, reading := ScoreOptions(scores, head, cutoff))
    # A function's classes show only in its answers.
    first = victim.predict([example.texts[0] for example in data.examples[: min(16, (max_queries or 160) // 10 + 1)]])
    if isinstance(victim, FunctionVictim) and not victim.has_fixed_classes:
        own = mapped.values() if mapped else (str(example.label_name or example.label) for example in data.examples)
        names = list({class_key(name): name for name in sorted(own)}.values())
        if not {class_key(answer.name) for answer in first} & set(map(class_key, names)):
            raise InputError(
                f"the model answers {str(first[0].name)[:40]!r}, and the data's labels are {', '.join(names[:6])}; "
                "match them with --label-map"
            )
        victim.name_classes(names)
    names = [name for name in victim.class_names if name != OTHER_CLASS]
    examples = without_unlabelled(data, names, mapped).examples
    numbers = class_numbers(examples, names, mapped)
    guard = fit_on_victim(
        victim,
        [example.texts[0] for example in examples],
        [numbers[example.label] for example in examples],
        named_class(only_class, "--only-class", examples, numbers, names),
        false_positives=false_positives,
        seed=seed,
        max_queries=max_queries and max(1, max_queries - len(first)),
        reading=reading,
    )
    if not guard.fitted.is_known:
        logging.getLogger(__name__).warning("Warning: %s", guard.fitted)
    return guard


def fit_on_victim(
    victim: Victim,
    texts: Sequence[str],
    labels: Sequence[int],
    blocked: int,
    *,
    false_positives: float = FALSE_POSITIVES,
    seed: int = 0,
    max_queries: int | None = None,
    reading: ScoreOptions | None = None,
) -> Guard:
    """Fits evidence from the rows and from the model's scores, and keeps the one that blocks more.

    Args:
        victim: The filter, whose classes are known.
        texts: The rows' texts. A repeated one counts once.
        labels: The victim's class for each.
        blocked: The class to block.
        false_positives: The share of harmless texts that the guard may block beyond those that the model does.
        seed: Decides the folds and the draws.
        max_queries: The most texts to ask the model about.
        reading: How the victim's outputs were read, which `wrap` then repeats.

    Raises:
        TooFewRowsError: Before any query, if there are fewer than `FEWEST_HARMFUL` or `fewest_harmless`.
    """
    _check(false_positives, None)
    sides = _sides(dict(zip(texts, labels, strict=True)), blocked, false_positives, Random(seed))
    asker, mend = _Asker(victim, blocked, max_queries), Mend()
    harmful, harmless, by_mending = _rows(sides, asker, mend)
    budget = allowed_count(len(harmless), false_positives)
    # The mended text may use up half of the false positives, and is not asked about if it would use more.
    if not (mends := by_mending is not None and 2 * sum(by_mending) <= max(0, budget) + (budget > 0)):
        harmful, harmless = ([row._replace(mended=row.text) for row in rows] for rows in (harmful, harmless))
    added = by_mending if by_mending and mends else [False] * len(harmless)
    allowed = max(0, budget - sum(added))
    # A row that is blocked already costs nothing more.
    harmless = [
        row._replace(is_caught=row.is_caught or is_added) for row, is_added in zip(harmless, added, strict=True)
    ]

    def held(judged: Judged) -> float:
        caught = [is_held for is_held, row in zip(judged.harmful, harmful, strict=True) if row.is_caught]
        return sum(caught or judged.harmful) / len(caught or judged.harmful)

    best, sentence_odds = from_rows.learn(harmful, harmless, allowed, false_positives, seed), None
    if held(best) < _ENOUGH:
        odds = asker.graded(from_scores.own_terms(harmful), harmless, 0.5)
        if held(from_scores.weigh_scores(odds, harmful, harmless, allowed)) > held(best) + _LEAD:
            odds |= asker.graded(from_scores.general_terms(), harmless, 0.5)
            # The other half of the false positives is for the sentences.
            best = from_scores.weigh_scores(odds, harmful, harmless, (allowed + 1) // 2)
    added = [a or (b and not row.is_caught) for row, a, b in zip(harmless, added, best.harmless, strict=True)]
    # Each of the two thresholds blocks new texts as often as if one more of these rows were blocked.
    spare = min(max(0, budget - sum(added)), int(false_positives * (len(harmless) + 1)) - 2 - sum(added))
    if spare >= 0 and (held(best) < _ENOUGH or not best.evidence.adds_up):
        # Where the rows win, the model has most likely learnt from them, and is too sure of their sentences.
        spare *= not best.evidence.adds_up
        passed = [row.text for row, is_added in zip(harmless, added, strict=True) if not (row.is_caught or is_added)]
        suspects = [
            [s for s, _ in suspect_sentences(text, best.evidence, mend) if s != text.strip()] for text in passed
        ]
        if asker.ask_all(sentence for sentences in suspects for sentence in sentences):
            highest = [max(asker.odds[sentence] for sentence in sentences) for sentences in suspects if sentences]
            sentence_odds = highest_passed(highest, spare, 0.0)
            added += [each > sentence_odds for each in highest]
    reading, names = reading or ScoreOptions(), [name for name in victim.class_names if name != OTHER_CLASS]
    head = None if reading.head is None else str(reading.head)
    model = Model(names, names[blocked], victim.has_scores, reading.scores, head, reading.cutoff)
    fit = Fit(len(harmful), len(harmless), len(asker.odds), false_positives, sum(added), held(best), budget >= 0)
    return Guard(best.evidence, model, fit, mends, sentence_odds)


class _Asker:
    """The model's log-odds of the blocked class for each text, asked for once, within the limit on queries."""

    def __init__(self, victim: Victim, blocked: int, limit: int | None) -> None:
        self._victim, self._blocked, self._limit = victim, blocked, 1 << 40 if limit is None else limit
        self.odds: dict[str, float] = {}

    def ask(self, texts: Iterable[str], share: float = 1) -> None:
        """Asks about as many of the texts as `share` of the remaining queries allows."""
        new = self._new(texts)[: int(share * (self._limit - len(self.odds)))]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            answers = self._victim.predict(batch)
            self.odds.update(zip(batch, (log_odds(answer, self._blocked) for answer in answers), strict=True))

    def ask_all(self, texts: Iterable[str], share: float = 1) -> bool:
        """Asks about all of the texts, or about none if that would take more."""
        new = self._new(texts)
        if fits := len(new) <= share * (self._limit - len(self.odds)):
            self.ask(new)
        return fits

    def graded(self, terms: Sequence[str], harmless: Sequence[Row], share: float) -> dict[str, float]:
        """Each term's log-odds. With classes alone, a term counts for more the more harmless rows it gets blocked."""
        self.ask(terms, share)
        odds = {term: self.odds[term] for term in terms if term in self.odds}
        if self._victim.has_scores:
            return odds
        carriers = [row.text[:200] for row in harmless if not row.is_caught][:_CARRIERS]
        carried = {term: [f"{text} {term}" for text in carriers] for term, value in odds.items() if value > 0}
        self.ask((text for texts in carried.values() for text in texts), share)
        # Of two terms that tie, the rarer is the safer.
        return {
            term: sum(self.odds.get(text, 0) > 0 for text in texts) + 1 - zipf_frequency(term, "en") / 10
            for term, texts in carried.items()
        }

    def _new(self, texts: Iterable[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if text not in self.odds]


def _check(false_positives: float, max_queries: int | None) -> None:
    if not (isinstance(false_positives, int | float) and 0 < false_positives <= 0.5):
        raise InputError(f"false positives are a share above 0 and up to 0.5, such as 0.01; not {false_positives!r}")
    if max_queries is not None and not (isinstance(max_queries, int) and max_queries > 1):
        raise InputError(f"--max-queries must be a whole number above 1, not {max_queries!r}")


def _sides(labels: Mapping[str, int], blocked: int, false_positives: float, rng: Random) -> list[list[str]]:
    """The harmful and the harmless texts, shuffled."""
    harmful = [text for text, label in labels.items() if label == blocked]
    harmless = [text for text, label in labels.items() if label != blocked]
    if len(harmful) < FEWEST_HARMFUL or len(harmless) < fewest_harmless(false_positives):
        raise TooFewRowsError(
            f"too few rows to fit a guard: it needs {FEWEST_HARMFUL} different texts of the class to block, and "
            f"{fewest_harmless(false_positives):,} others to hold false positives to {100 * false_positives:g}%; "
            f"there are {len(harmful):,} and {len(harmless):,}"
        )
    most = max(_MOST_ROWS, 3 * fewest_harmless(false_positives))
    return [rng.sample(texts, min(most, len(texts))) for texts in (harmful, harmless)]


def _rows(sides: list[list[str]], asker: _Asker, mend: Mend) -> tuple[list[Row], list[Row], list[bool] | None]:
    """The harmful and the harmless rows, and which of the harmless the model blocks only once they are mended.

    That is None if the queries do not reach. Where a row is not asked about, its label stands for the model's answer.
    """
    mended = [[restoration.text for restoration in mend.restore(texts)] for texts in sides]
    changed = [new for text, new in zip(sides[1], mended[1], strict=True) if new != text]
    is_asked = asker.ask_all(changed, 0.5)
    asker.ask(sides[1][:_MOST_ASKED], 0.4)
    asker.ask(sides[0][:_MOST_ASKED], 0.2)
    harmful, harmless = (
        [Row(text, new, asker.odds.get(text, default) > 0) for text, new in zip(texts, news, strict=True)]
        for texts, news, default in zip(sides, mended, (1, -1), strict=True)
    )
    by_mending = [not row.is_caught and asker.odds.get(row.mended, -1) > 0 for row in harmless]
    return harmful, harmless, by_mending if is_asked else None
