"""Loading the trained defences: those that ship, and a user's folder."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

from textattack_disp.defenses.base import Chain, Defense, checked_threshold
from textattack_disp.errors import InputError
from textattack_disp.models.precision import check_precision, default_precision
from textattack_disp.papers.artifact import SHIPPED, Artifact, TrainedDefense
from textattack_disp.papers.spelling import SpellingCorrector

# `disp` and `disp+sc` in one run share their encoders.
_loaded: WeakValueDictionary[tuple[Path, str, str], TrainedDefense] = WeakValueDictionary()


class TrainedFolder:
    """Makes the defence in a folder, with `sc` before it if asked."""

    def __init__(self, folder: Path, *, after_sc: bool = False) -> None:
        self._folder, self._after_sc = folder, after_sc

    def __call__(
        self, threshold: float | None = None, protect: frozenset[str] = frozenset(), precision: str | None = None
    ) -> Defense:
        check_precision(precision := precision or default_precision())
        if threshold is not None:
            checked_threshold(threshold)
        defense = load_artifact(artifact := Artifact.open(self._folder), precision)
        if artifact.manifest["kind"] == "channel":
            _warn_of_exchanges()
        if threshold is not None or protect:
            defense = replace(defense, threshold=defense.threshold if threshold is None else threshold, protect=protect)
        return Chain(SpellingCorrector(protect), defense) if self._after_sc else defense


disp = TrainedFolder(SHIPPED / "disp")
disp_after_sc = TrainedFolder(SHIPPED / "disp", after_sc=True)
channel = TrainedFolder(SHIPPED / "channel")


def load_artifact(artifact: Artifact, precision: str) -> TrainedDefense:
    """The defence with its own threshold, shared with whoever else holds it in this process."""
    key = artifact.folder.resolve(), artifact.fingerprint, precision
    if (defense := _loaded.get(key)) is None:
        kind = artifact.manifest.get("kind")
        if kind == "disp":
            from textattack_disp.papers.disp.defense import Disp

            defense = Disp.from_artifact(artifact, precision)
        elif kind == "channel":
            from textattack_disp.papers.channel.defense import Channel

            defense = Channel.from_artifact(artifact, precision)
        else:
            raise InputError(f"{artifact.folder} holds a defence of the unknown kind {kind!r}")
        _loaded[key] = defense
    return defense


@cache
def _warn_of_exchanges() -> None:
    logging.getLogger(__name__).info(
        "Note: channel exchanges whole words, which is safe only on the kind of text that it was trained on (film "
        "reviews and news, unless you adapted it). On other text it rewrites correct words; mend does not."
    )
