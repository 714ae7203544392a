"""What these benchmarks share: figures with their intervals."""

from collections.abc import Sequence
from typing import Any

from textattack_disp.results.bootstrap import bootstrap
from textattack_disp.results.statistics import proportion


def share(outcomes: Sequence[bool]) -> dict[str, Any]:
    return {"n": len(outcomes), **proportion("share", sum(outcomes), len(outcomes))}


def edit_rate(texts: Sequence[str], counts: Sequence[int]) -> dict[str, Any]:
    """In 1,000 words. A word is a token between spaces that has a letter in it."""
    words = [sum(any(map(str.isalpha, token)) for token in text.split()) for text in texts]
    rate, interval = bootstrap(list(zip(counts, words, strict=True)), lambda totals: 1000 * totals[0] / totals[1])
    if not sum(counts):
        # Resampling cannot show how rare an event is that never happened.
        interval = [0.0, 3000 / sum(words)]
    return {"n": len(texts), "words": sum(words), "edits": sum(counts), "rate": rate, "rate_interval": interval}
