"""The remarks that training puts around a text."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import torch
from more_itertools import chunked
from torch import Tensor

from textattack_disp.harden.targets import Row, Targets
from textattack_disp.text.remarks import shipped_remarks

_PROBED, _USUAL_SHARE = 200, 0.75
_RIVALS, _MISLEADING_SHARE = 3, 0.5


class Remarks:
    """`own` are the user's remarks, which take the place of the shipped ones.

    A model that gives one answer to most remarks, as a filter does, flags the others for a reason: an insult is one
    wherever it stands. Those are left out, or training would teach the model to overlook them.
    """

    def __init__(self, targets: Targets, own: Sequence[str] = ()) -> None:
        self._targets, self._texts = targets, own or shipped_remarks()
        self._scores: dict[str, Tensor] = {}
        self._usual: tuple[bool, ...] | None = None
        if not own:
            [(answer, count)] = Counter(self._answers(Random(0).sample(self._texts, _PROBED))).most_common(1)
            self._usual = answer if count >= _USUAL_SHARE * _PROBED else None

    def draw(self, count: int, rng: Random) -> list[str]:
        drawn = rng.choices(self._texts, k=count)
        if self._usual is None:
            return drawn
        kept = [text for text, answer in zip(drawn, self._answers(drawn), strict=True) if answer == self._usual]
        return kept + self.draw(count - len(kept), rng) if len(kept) < count else kept

    def against(self, targets: Sequence[Tensor], rng: Random) -> list[str]:
        """One for each target. If it always were a misleading one, its tone would give the answer away."""
        self._learn_scores(texts := self.draw(len(targets) * _RIVALS, rng))
        chosen = []
        for target, drawn in zip(targets, chunked(texts, _RIVALS), strict=True):
            most_misleading = int((self._scored(drawn) - target).abs().sum(dim=1).argmax())
            chosen.append(drawn[most_misleading if rng.random() < _MISLEADING_SHARE else 0])
        return chosen

    def _learn_scores(self, texts: Sequence[str]) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in self._scores]:
            self._scores.update(zip(new, self._targets.of([Row((text,), None, {}) for text in new]), strict=True))

    def _scored(self, texts: Sequence[str]) -> Tensor:
        self._learn_scores(texts)
        return torch.stack([self._scores[text] for text in texts])

    def _answers(self, texts: Sequence[str]) -> list[tuple[bool, ...]]:
        return list(map(tuple, self._targets.decisions(self._scored(texts)).tolist())) if texts else []
