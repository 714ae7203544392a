"""Filling batches across examples. The oracle's copies are known beforehand, so they can be scored together."""

from collections.abc import Mapping, Sequence

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.victims.base import Input, Prediction

# An example's class, and the batches that a search will query until one of them holds a text of another class.
Plan = tuple[int, Sequence[Sequence[Input]]]


class Lookahead(VictimWrapper):
    """Answers from what `prepare` last scored, and otherwise asks the model."""

    _ready: Mapping[Input, Prediction] = {}

    def prepare(self, originals: Sequence[Input], plans: Sequence[Plan]) -> None:
        self._ready = dict(zip(originals, self._victim.predict(originals), strict=True))
        while plans := [(label, batches) for label, batches in plans if batches]:
            texts = [text for _, batches in plans for text in batches[0]]
            self._ready.update(zip(texts, self._victim.predict(texts), strict=True))
            plans = [
                (label, batches[1:])
                for label, batches in plans
                if all(self._ready[text].label in (label, None) for text in batches[0])
            ]

    def _predict(self, texts: Sequence[Input]) -> Sequence[Prediction]:
        if self._ready and all(text in self._ready for text in texts):
            return [self._ready[text] for text in texts]
        return super()._predict(texts)
