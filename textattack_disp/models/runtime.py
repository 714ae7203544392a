"""What makes a forward pass fast: the device, a model made over for inference, and batches of similar length."""

import copy
import os
from collections.abc import Iterator, Sequence
from typing import Any

import regex
import torch
from torch import nn

from textattack_disp.models.precision import fast_linear
from textattack_disp.models.unpadded import UnpaddedEncoder, can_unpad

# oneDNN keeps a kernel and its buffers for each of 1,024 batch shapes, which with ragged batches takes gigabytes.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")

_SURROGATE = regex.compile(r"[\ud800-\udfff]")


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tokenizable(text: str) -> str:
    """Fast tokenizers reject lone surrogates, which JSON can hold. Offsets stay the same."""
    return _SURROGATE.sub("\ufffd", text)


def token_limit(model: Any, tokenizer: Any) -> int:
    limit, positions = tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512)
    # RoBERTa keeps two of its positions for itself.
    return int(limit if limit <= positions else positions - 2)


def batches_by_length(lengths: Sequence[int], model: Any) -> Iterator[list[int]]:
    """Indices in groups of similar length, so that little of a batch is padding that `model` would pay for."""
    # A GPU pays for each launch and a CPU for each token.
    max_tokens, max_padding = (16_384, 4_096) if model.device.type == "cuda" else (1_024, 32)
    if isinstance(getattr(model, "base_model", None), UnpaddedEncoder):
        max_padding = max_tokens
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[index]
        if batch and (padded > max_tokens or padded - tokens - lengths[index] > max_padding):
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += lengths[index]
    if batch:
        yield batch


# Other architectures may read a layer's `.weight` directly, which a fast layer lacks.
_FAST_LAYERS = frozenset({"albert", "bert", "distilbert", "electra", "roberta", "xlm-roberta"})


def for_inference(model: Any, precision: str = "fp32") -> Any:
    """A Hugging Face model that we own, on the best device. It can no longer be trained or saved."""
    return _made_fast(model.to(best_device()).requires_grad_(False), precision, first_token_only=False)


def classifier_view(model: Any, precision: str = "fp32") -> Any:
    """A fast twin of someone else's model, which is left as it is. The twin goes stale when the weights change."""
    shared: dict[int, Any] = {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}
    kind = type(model)
    is_stock = kind.__module__.startswith("transformers.") and kind.__name__.endswith("ForSequenceClassification")
    twin = copy.deepcopy(model, shared)
    return _made_fast(twin, precision, first_token_only=True) if is_stock else twin.eval()


def has_fast_layers(model: Any) -> bool:
    return getattr(model.config, "model_type", None) in _FAST_LAYERS and model.dtype == torch.float32


def _made_fast(model: Any, precision: str, *, first_token_only: bool) -> Any:
    if not has_fast_layers(model):
        return model.eval()
    if can_unpad(model.base_model):
        unpadded = UnpaddedEncoder(model.base_model, precision, first_token_only=first_token_only)
        if model.base_model is model:
            return unpadded.eval()
        setattr(model, model.base_model_prefix, unpadded)
        if first_token_only:
            return model.eval()
        # A head sees few states, so rounding it would save little and reorder its close choices.
        precision = "fp32"
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear and not (child._forward_hooks or child._forward_pre_hooks):
                setattr(parent, name, fast_linear(child.weight, child.bias, precision))
    return model.eval()
