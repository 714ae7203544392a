"""Loading the trained defences: those that ship, and a user's folder."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

from textattack_disp.defenses.base import checked_threshold
from textattack_disp.defenses.rewriter import Chain, Rewriter
from textattack_disp.models.precision import check_precision, default_precision
from textattack_disp.papers.artifact import SHIPPED, Artifact
from textattack_disp.papers.spelling import SpellingCorrector


class TrainedFolder:
    """Makes the defence in a folder, with `sc` before it if asked."""

    def __init__(self, folder: Path, *, after_sc: bool = False) -> None:
        self._folder, self._after_sc = folder, after_sc

    def __call__(
        self, threshold: float | None = None, protect: frozenset[str] = frozenset(), precision: str | None = None
    ) -> Rewriter:
        check_precision(precision := precision or default_precision())
        if threshold is not None:
            checked_threshold(threshold)
        artifact = Artifact.open(self._folder)
        if artifact.kind == "disp":
            from textattack_disp.papers.disp.defense import Disp

            defense = Disp.load(artifact, precision)
        else:
            from textattack_disp.papers.channel.defense import Channel

            defense = Channel.load(artifact, precision)
            _warn_of_exchanges()
        if threshold is not None or protect:
            defense = replace(defense, threshold=defense.threshold if threshold is None else threshold, protect=protect)
        return Chain(SpellingCorrector(protect), defense) if self._after_sc else defense


disp = TrainedFolder(SHIPPED / "disp")
disp_after_sc = TrainedFolder(SHIPPED / "disp", after_sc=True)
channel = TrainedFolder(SHIPPED / "channel")


@cache
def _warn_of_exchanges() -> None:
    logging.getLogger(__name__).info(
        "Note: channel exchanges whole words, which is safe only on the kind of text that it was trained on (film "
        "reviews and news, unless you adapted it). On other text it rewrites correct words; mend does not."
    )
