"""A Hugging Face classifier, without the stock wrapper's padding of every text to 512 tokens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.runtime import batches_by_length, best_device, inference_view, tokenizable
from textattack_disp.wrappers.scores import ScoreReader

# A text, or a sentence pair.
Input = str | Sequence[str]


def fields_of(text: Input) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def as_input(fields: Sequence[str]) -> Input:
    return fields[0] if len(fields) == 1 else tuple(fields)


class TransformerWrapper(ModelWrapper):
    """Returns float32 log-probabilities, a row a text. A text past the model's window is cut, as in training."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self._view: tuple[list[tuple[int, int]], Any] = ([], None)

    @classmethod
    def from_pretrained(cls, name_or_folder: str | Path) -> "TransformerWrapper":
        model, tokenizer = load_pretrained(AutoModelForSequenceClassification, Source(str(name_or_folder)))
        return cls(model.to(best_device()), tokenizer)

    @property
    def class_names(self) -> list[str]:
        names = self.model.config.id2label
        return [str(names[index]) for index in sorted(names)] if len(names) > 1 else ["0", "1"]

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        if isinstance(text_input_list, str):
            raise TypeError("the model takes a list of texts, not one string")
        inputs = [fields_of(text) for text in text_input_list]
        rows = {fields: row for row, fields in enumerate(dict.fromkeys(inputs))}
        scores = torch.empty(len(rows), len(self.class_names))
        if not rows:
            return scores
        encoded = self._encode([as_input([tokenizable(field) for field in fields]) for fields in rows])
        model, read = self._fast_model(), ScoreReader("logits")
        can_pad = self.tokenizer.pad_token_id is not None
        lengths = [len(ids) for ids in encoded["input_ids"]]
        for batch in batches_by_length(lengths, model.device) if can_pad else ([row] for row in rows.values()):
            chosen = {name: [values[row] for row in batch] for name, values in encoded.items()}
            padded = self.tokenizer.pad(chosen, padding=can_pad, return_tensors="pt").to(model.device)
            with torch.no_grad():
                scores[batch] = read(model(**padded).logits, len(batch))
        return scores[[rows[fields] for fields in inputs]]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_view": ([], None)}

    def _encode(self, texts: Sequence[Input]) -> Any:
        limit = self.tokenizer.model_max_length
        positions = getattr(self.model.config, "max_position_embeddings", 512)
        # Padding apart from encoding is what lets us sort by length; the tokenizer need not advise against it.
        self.tokenizer.deprecation_warnings["Asking-to-pad-a-fast-tokenizer"] = True
        # RoBERTa keeps two of its positions for itself.
        return self.tokenizer(list(texts), truncation=True, max_length=limit if limit <= positions else positions - 2)

    def _tokenize(self, inputs: Sequence[Input]) -> list[list[str]]:
        return [self.tokenizer.convert_ids_to_tokens(ids) for ids in self._encode(inputs)["input_ids"]]

    def _fast_model(self) -> Any:
        # Adversarial training changes the weights between attacks.
        state = [(parameter.data_ptr(), parameter._version) for parameter in self.model.parameters()]
        if state != self._view[0]:
            self._view = (state, inference_view(self.model))
        return self._view[1]


def without_padding(victim: Any) -> Any:
    """Our wrapper in place of TextAttack's own around the same classifier; any other victim as it is."""
    if type(victim) is HuggingFaceModelWrapper and type(victim.model).__name__.endswith("ForSequenceClassification"):
        return TransformerWrapper(victim.model, victim.tokenizer)
    return victim
