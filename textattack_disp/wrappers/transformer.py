"""A Hugging Face classifier, without the stock wrapper's padding of every text to 512 tokens."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.lstm import register_lstm
from textattack_disp.models.runtime import batches_by_length, best_device, classifier_view, token_limit, tokenizable
from textattack_disp.wrappers.scores import ScoreReader

# A text, or a sentence pair.
Input = str | Sequence[str]

# What the tokenizer gives for one input, column by column.
_Encoded = tuple[tuple[int, ...], ...]

_RECENT_TEXTS = 4_096


def fields_of(text: Input) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def as_input(fields: Sequence[str]) -> Input:
    return fields[0] if len(fields) == 1 else tuple(fields)


class _Twin(NamedTuple):
    """A fast copy of the model for one state of its weights, and its latest scores by encoded text."""

    weights: list[tuple[int, int]]
    model: Any
    recent: LRUCache[_Encoded, Tensor]
    lock: AbstractContextManager[Any]


class TransformerWrapper(ModelWrapper):
    """Returns float32 log-probabilities, a row a text. A text past the model's window is cut, as in training."""

    precision = "fp32"

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self._twin: _Twin | None = None

    @classmethod
    def from_pretrained(cls, name_or_folder: str | Path) -> "TransformerWrapper":
        register_lstm()
        model, tokenizer = load_pretrained(AutoModelForSequenceClassification, Source(str(name_or_folder)))
        return cls(model.to(best_device()), tokenizer)

    @property
    def class_names(self) -> list[str]:
        names = self.model.config.id2label
        return [str(names[index]) for index in sorted(names)] if len(names) > 1 else ["0", "1"]

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        if isinstance(text_input_list, str):
            raise TypeError("the model takes a list of texts, not one string")
        twin = self._current_twin()
        if not len(text_input_list):
            return torch.empty(0, len(self.class_names))
        with twin.lock:
            # A fast tokenizer keeps its truncation as state, so two threads cannot share it.
            encoded = self._encode([as_input([tokenizable(field) for field in fields_of(t)]) for t in text_input_list])
            keys = [tuple(map(tuple, row)) for row in zip(*encoded.values(), strict=True)]
            scores = {key: twin.recent[key] for key in keys if key in twin.recent}
        new = [key for key in dict.fromkeys(keys) if key not in scores]
        scores.update(self._score(twin.model, list(encoded), new))
        with twin.lock:
            twin.recent.update(scores)
        return torch.stack([scores[key] for key in keys])

    @torch.no_grad()
    def _score(self, model: Any, columns: Sequence[str], rows: Sequence[_Encoded]) -> Iterator[tuple[_Encoded, Tensor]]:
        can_pad, read = self.tokenizer.pad_token_id is not None, ScoreReader("logits")
        lengths = [len(row[0]) for row in rows]
        for batch in batches_by_length(lengths, model) if can_pad else ([index] for index in range(len(rows))):
            chosen = [rows[index] for index in batch]
            inputs = {name: [list(row[column]) for row in chosen] for column, name in enumerate(columns)}
            padded = {name: torch.tensor(ids) for name, ids in self.tokenizer.pad(inputs, padding=can_pad).items()}
            logits = model(**{name: ids.to(model.device) for name, ids in padded.items()}).logits
            yield from zip(chosen, read(logits, len(chosen)), strict=True)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_twin": None}

    def _encode(self, texts: Sequence[Input]) -> Any:
        # Padding apart from encoding is what lets us sort by length; the tokenizer need not advise against it.
        self.tokenizer.deprecation_warnings["Asking-to-pad-a-fast-tokenizer"] = True
        return self.tokenizer(list(texts), truncation=True, max_length=token_limit(self.model, self.tokenizer))

    def _tokenize(self, inputs: Sequence[Input]) -> list[list[str]]:
        return [self.tokenizer.convert_ids_to_tokens(ids) for ids in self._encode(inputs)["input_ids"]]

    def _current_twin(self) -> _Twin:
        # Adversarial training changes the weights between attacks.
        weights = [(parameter.data_ptr(), parameter._version) for parameter in self.model.parameters()]
        if self._twin is None or weights != self._twin.weights:
            self._twin = _Twin(weights, classifier_view(self.model, self.precision), LRUCache(_RECENT_TEXTS), Lock())
        return self._twin


def without_padding(victim: Any) -> Any:
    """Our wrapper in place of TextAttack's own around the same classifier; any other victim as it is."""
    if type(victim) is HuggingFaceModelWrapper and type(victim.model).__name__.endswith("ForSequenceClassification"):
        return TransformerWrapper(victim.model, victim.tokenizer)
    return victim
