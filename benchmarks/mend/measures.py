"""What these benchmarks share: figures with their intervals, and a record of the `mend` that was measured."""

from collections.abc import Sequence
from random import Random
from typing import Any

from benchmarks.mend.families import FAMILIES, PAPER, disguised
from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.results.bootstrap import bootstrap
from textattack_disp.results.statistics import proportion

_PROBE = "Dear Aneta, the M5V part we got was bent, so send a new one w/ a shorter lead (type b)"


def stamp() -> dict[str, Any]:
    """The fingerprint covers the shipped files. The probes change with the code, even if `VERSION` does not."""
    mend, rng = Mend(), Random(0)
    texts = [case[0] for family in (*FAMILIES, *PAPER) if (case := disguised(_PROBE, family, rng))]
    spans = [mend.readings(text) for text in texts]
    probes = [sum(len(span.readings) + span.readings[0].probability for span in each) for each in spans]
    return {"fingerprint": mend.fingerprint, "probes": [round(probe, 4) for probe in probes]}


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
