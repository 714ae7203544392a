"""Evidence that is taken from the model's own scores for single words and pairs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from wordfreq import top_n_list

from textattack_disp.defenses.guard.evidence import UNIT, Evidence
from textattack_disp.defenses.guard.from_rows import Judged, Row, commonest_terms
from textattack_disp.defenses.guard.threshold import highest_passed
from textattack_disp.defenses.mend.english import english

_MOST_WORDS, _MOST_PAIRS, _COMMON_WORDS = 4_000, 1_000, 10_000
# Log-odds. A term that scores less has no weight, and a pair must score this much more than either of its words.
_LEAST_ODDS, _PAIR_GAIN = -0.5, 1.0
# What an unlikely reading costs, by the word's length. Short words turn up in names and slang by chance.
_PRICES = {3: 1.5, 4: 0.5, 5: 0.25}


def own_terms(harmful: Iterable[Row]) -> list[str]:
    """What to ask the model about first: the harmful rows' words and pairs, the commonest first."""
    terms = commonest_terms(row.text for row in harmful)
    words, pairs = [term for term in terms if " " not in term], [term for term in terms if " " in term]
    return words[:_MOST_WORDS] + pairs[:_MOST_PAIRS]


def general_terms() -> list[str]:
    """Words that the rows may lack: insults, and then common English."""
    return [word for word in (*sorted(english().abusive), *top_n_list("en", _COMMON_WORDS)) if _is_word(word)]


def weigh_scores(odds: Mapping[str, float], harmful: Sequence[Row], harmless: Sequence[Row], allowed: int) -> Judged:
    """No harmless row has a part in the weights, so all of them are held out.

    Args:
        odds: The model's log-odds of the blocked class for each term alone.
        harmful: The rows to block.
        harmless: The rows to pass.
        allowed: How many of those that the model passes may be blocked.
    """
    terms, weights = [], []
    for term, value in odds.items():
        parts = max(odds.get(word, -math.inf) for word in term.split()) if " " in term else -math.inf
        if value > max(_LEAST_ODDS, parts + _PAIR_GAIN):
            weight = round((value - _LEAST_ODDS) * UNIT)
            price = min(weight, round(_PRICES.get(len(term), 0) * UNIT))
            terms.append(term)
            weights += [weight - price, price]
    draft = Evidence(tuple(terms), tuple(weights), 0, False)
    harms, others = (
        [max(draft.pooled(hits)[0] for hits in row.hits(draft.finder)) for row in rows] for rows in (harmful, harmless)
    )
    passed = [evidence for evidence, row in zip(others, harmless, strict=True) if not row.is_caught]
    # The guard blocks no word that the model itself would pass.
    threshold = highest_passed(passed, allowed, round(-_LEAST_ODDS * UNIT))
    return Judged(replace(draft, threshold=threshold), [e > threshold for e in harms], [e > threshold for e in others])


def _is_word(word: str) -> bool:
    return word.isalpha() and word.isascii() and len(word) > 2
