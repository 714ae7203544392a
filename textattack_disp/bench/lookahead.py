"""Filling batches across examples. The oracle's copies are known beforehand, so they can be scored together."""

from collections.abc import Sequence
from typing import Any

import torch
from textattack.models.wrappers import ModelWrapper
from torch import Tensor

from textattack_disp.wrappers.transformer import Input

# An example's class, and the batches that a search will query until one of them holds a text of another class.
Itinerary = tuple[int, Sequence[Sequence[Input]]]


class Lookahead(ModelWrapper):
    """Answers from what `prepare` last scored, and otherwise asks the model."""

    def __init__(self, wrapped: Any) -> None:
        self._wrapped, self.model = wrapped, wrapped.model
        self._ready: dict[Input, Tensor] = {}

    def prepare(self, originals: Sequence[Input], itineraries: Sequence[Itinerary]) -> None:
        self._ready = dict(zip(originals, self._wrapped(originals), strict=True))
        while itineraries := [(label, batches) for label, batches in itineraries if batches]:
            texts = [text for _, batches in itineraries for text in batches[0]]
            self._ready.update(zip(texts, self._wrapped(texts), strict=True))
            itineraries = [
                (label, batches[1:])
                for label, batches in itineraries
                if all(self._ready[text].argmax() == label for text in batches[0])
            ]

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        if all(text in self._ready for text in text_input_list):
            return torch.stack([self._ready[text] for text in text_input_list])
        scores: Tensor = self._wrapped(text_input_list)
        return scores
