"""Running a Hugging Face classifier. Each text gets the logits that the model gives it alone.

Padding, batching and fast layers are each used only for models on which they are known to change nothing.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from torch import Tensor, nn

from textattack_disp.errors import InputError
from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.peft_folder import load_adapted
from textattack_disp.models.runtime import (
    batches_by_length,
    best_device,
    classifier_view,
    is_stock_classifier,
    token_limit,
    tokenizable,
)

# What the tokenizer gives for one input, column by column.
_Encoded = tuple[tuple[int, ...], ...]

_RECENT_TEXTS = 4_096
# The attention mask hides padding on the right from these. FNet and ConvBERT, for two, read it.
MASKS_PADDING = frozenset(
    "albert bert camembert deberta deberta-v2 distilbert electra modernbert mpnet roberta xlm-roberta "  # noqa: SIM905
    "textattack-disp-lstm".split()
)


def load_classifier(name: str, **options: Any) -> "Classifier":
    from transformers import AutoModelForSequenceClassification

    from textattack_disp.models.lstm import register_lstm

    register_lstm()
    load = load_adapted if Path(name, "adapter_config.json").is_file() else load_pretrained
    model, tokenizer = load(AutoModelForSequenceClassification, Source(name), **options)
    return Classifier(model.to(best_device()), tokenizer)


@dataclass(eq=False)
class Classifier:
    """`max_length` lowers the token limit. The model may be trained between calls, unless the caller vouches with
    `is_frozen` that it will not change: then its weights are copied and laid out for speed."""

    model: Any
    tokenizer: Any
    precision: str = "fp32"
    max_length: int | None = None
    is_frozen: bool = False

    def __post_init__(self) -> None:
        limits = [limit for limit in (token_limit(self.model, self.tokenizer), self.max_length) if limit]
        self.token_limit = min(limits, default=None)
        # A fast tokenizer keeps its truncation as state, so two threads cannot share it.
        self._lock = RLock()
        self._state: list[object] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Classifier, (self.model, self.tokenizer, self.precision, self.max_length)

    def logits(self, texts: Sequence[str | Sequence[str]]) -> NDArray[np.float64]:
        return self.read(texts)[0]

    def read(self, texts: Sequence[str | Sequence[str]]) -> tuple[NDArray[np.float64], list[bool]]:
        """Each text's logits, and whether it was cut at the token limit, as it would be in training."""
        with self._lock:
            self._refresh()
            encoded = self.encode(texts)
            keys = [tuple(map(tuple, row)) for row in zip(*encoded.values(), strict=True)]
            recent, model = self._recent, self._runner
            found = {key: recent[key] for key in keys if key in recent}
            are_cut = [self._is_cut(text, len(ids)) for text, ids in zip(texts, encoded["input_ids"], strict=True)]
        found.update(self._run(model, list(encoded), [key for key in dict.fromkeys(keys) if key not in found]))
        # Anyone else's model may have switches that we cannot watch, such as which adapter is on.
        if self._is_stock or self.is_frozen:
            with self._lock:
                recent.update(found)
        return np.array([found[key] for key in keys]), are_cut

    def encode(self, texts: Sequence[str | Sequence[str]], **options: Any) -> Any:
        inputs = [tokenizable(text) if isinstance(text, str) else tuple(map(tokenizable, text)) for text in texts]
        options = {"truncation": self.token_limit is not None, "max_length": self.token_limit} | options
        with self._lock:
            encoded = self.tokenizer(inputs, **options)
            if not all(encoded["input_ids"]) and (mark := self.tokenizer.eos_token):
                # GPT-2 and its like give an empty text no token at all, and cannot run on none.
                inputs = [text if ids else mark for text, ids in zip(inputs, encoded["input_ids"], strict=True)]
                return self.tokenizer(inputs, **options)
        return encoded

    def token_gradients(self, encoded: Any, objective: Callable[[Tensor], Tensor]) -> Tensor:
        """The gradient of a function of one encoded text's logits, at each of its tokens' embeddings."""
        inputs = {name: torch.tensor(values, device=self.model.device) for name, values in encoded.items()}
        with torch.enable_grad(), _evaluating(self.model), watching_embeddings(self.model, detach=True) as embedded:
            value = objective(_logits_of(self.model, inputs)[0].float())
        if not (embedded and value.requires_grad):
            raise InputError(f"this {type(self.model).__name__} gives no gradients; name a surrogate")
        count = inputs["input_ids"].shape[1]
        first, *others = (g.flatten(0, -2)[:count].float() for g in torch.autograd.grad(value, embedded))
        if others and getattr(self.model.config, "is_encoder_decoder", False):
            # The decoder reads the same tokens one place later.
            return first + nn.functional.pad(others[0][1:], (0, 0, 0, 1))
        return first

    def digest(self) -> str:
        digest = hashlib.sha256()
        for parameter in self.model.parameters():
            digest.update(parameter.detach().float().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def _is_cut(self, text: str | Sequence[str], tokens: int) -> bool:
        return tokens == self.token_limit and len(self.encode([text], max_length=tokens + 1)["input_ids"][0]) > tokens

    def _refresh(self) -> None:
        """Makes the view anew, and forgets recent answers, if the model has changed."""
        watched = [] if self.is_frozen else list(self.model.parameters())
        # A tensor made in inference mode has no version.
        state = [self.model.device, *((p.data_ptr(), p.is_inference() or p._version) for p in watched)]
        if state != self._state or not torch.equal(self._sampled(), self._values):
            self._state, self._is_stock = state, is_stock_classifier(self.model)
            shares_weights = self.precision == "fp32" and not self.is_frozen
            self._runner = classifier_view(self.model, None if shares_weights else self.precision)
            self._recent: LRUCache[_Encoded, NDArray[np.float64]] = LRUCache(_RECENT_TEXTS)
            # Versions miss fused optimisers and writes to `.data`. A column sees a step that moves only one row.
            weights = [p.detach() for p in watched if self._is_stock and p.device == self.model.device]
            self._samples = [weight[:, 0] if weight.dim() == 2 else weight.flatten() for weight in weights]
            self._values: Tensor = self._sampled()

    def _sampled(self) -> Tensor:
        return torch.cat(self._samples or [torch.empty(0)])

    def _run(self, model: Any, columns: Sequence[str], rows: Sequence[_Encoded]) -> dict[_Encoded, Any]:
        found: dict[_Encoded, Any] = {}
        filler = {"input_ids": self.tokenizer.pad_token_id}
        with torch.no_grad(), _evaluating(model):
            for batch in self._batches(model, columns, rows):
                longest = max(len(row[0]) for row in batch)
                inputs = {
                    name: torch.tensor(
                        [row[column] + (filler.get(name, 0),) * (longest - len(row[0])) for row in batch],
                        device=model.device,
                    )
                    for column, name in enumerate(columns)
                }
                found.update(zip(batch, _logits_of(model, inputs).double().cpu().numpy(), strict=True))
        return found

    def _batches(self, model: Any, columns: Sequence[str], rows: Sequence[_Encoded]) -> Iterator[list[_Encoded]]:
        config = self.model.config
        may_pad = "attention_mask" in columns and self.tokenizer.pad_token_id is not None
        groups: defaultdict[object, list[_Encoded]] = defaultdict(list)
        for row in rows:
            if not self._is_stock:
                groups[row].append(row)
            elif may_pad and config.model_type in MASKS_PADDING:
                groups[None].append(row)
            elif config.pad_token_id is None or config.is_encoder_decoder:
                # The first refuse any batch, and the second one whose texts differ in their end marks.
                ends = row[0].count(config.eos_token_id)
                groups[row if config.pad_token_id is None else (len(row[0]), ends)].append(row)
            else:
                groups[len(row[0])].append(row)
        for group in groups.values():
            for batch in batches_by_length([len(row[0]) for row in group], model):
                yield [group[index] for index in batch]


@contextmanager
def watching_embeddings(model: Any, *, detach: bool = False) -> Iterator[list[Tensor]]:
    """Collects the token embeddings of the passes in the block. With `detach`, gradients stop at them."""
    table, embedded = model.get_input_embeddings().weight, []

    def collect(_module: Any, _inputs: Any, output: Tensor) -> Tensor:
        embedded.append(output.detach().requires_grad_() if detach else output)
        return embedded[-1].clone() if detach else output

    # cuDNN gives an LSTM no gradient outside training.
    with ExitStack() as hooks, torch.backends.cudnn.flags(enabled=False):
        # BART reads its one table through other modules than the one that it names.
        for part in model.modules():
            if isinstance(part, nn.Embedding) and part.weight is table:
                hooks.enter_context(part.register_forward_hook(collect))
        yield embedded


def _logits_of(model: Any, inputs: dict[str, Tensor]) -> Tensor:
    outputs = model(**inputs)
    logits: Tensor = (
        outputs if isinstance(outputs, Tensor) else outputs[0] if type(outputs) is tuple else outputs.logits
    )
    return logits


@contextmanager
def _evaluating(model: Any) -> Iterator[None]:
    """Dropout is off for the while, and so is `return_dict=False`, on which Llama and its like fail."""
    training = [part for part in model.modules() if part.training]
    return_dict, model.config.return_dict = model.config.return_dict, True
    for part in training:
        part.training = False
    try:
        yield
    finally:
        model.config.return_dict = return_dict
        for part in training:
            part.training = True
