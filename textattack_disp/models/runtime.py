"""What makes a forward pass fast: the device, a model made over for inference, and batches of similar length."""

import copy
import os
from collections.abc import Iterator, Sequence
from typing import Any

import regex
import torch
from torch import nn

from textattack_disp.models.precision import fast_linear
from textattack_disp.models.unpadded import UnpaddedEncoder, can_unpad, is_unchanged

# oneDNN keeps a kernel and its buffers for each of 1,024 batch shapes, which with ragged batches takes gigabytes.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")

_SURROGATE = regex.compile(r"[\ud800-\udfff]")
_LENGTH_SETTINGS = ("max_position_embeddings", "max_encoder_position_embeddings", "max_seq_len")
# For "no limit", a tokenizer has 1e30 and XLNet -1.
_NO_LIMIT = 1e9


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tokenizable(text: str) -> str:
    """Fast tokenizers reject lone surrogates, which JSON can hold. Offsets stay the same."""
    return _SURROGATE.sub("\ufffd", text)


def token_limit(model: Any, tokenizer: Any) -> int | None:
    """The most tokens that the model takes and its tokenizer allows, or None if neither has a limit."""
    limits = [tokenizer.model_max_length, *(getattr(model.config, name, None) for name in _LENGTH_SETTINGS)]
    for name, part in model.named_modules():
        # RoBERTa and its kin count their positions from after the padding's.
        if name.endswith("position_embeddings") and getattr(part, "padding_idx", None) is not None:
            limits.append(len(part.weight) - part.padding_idx - 1)
    return min((int(limit) for limit in limits if limit and 0 < limit < _NO_LIMIT), default=None)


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


def classifier_view(model: Any, precision: str | None) -> Any:
    """A fast twin of someone else's model, or that model itself. With no `precision` the twin copies no weight."""
    if not (is_stock_classifier(model) and has_fast_layers(model)):
        return model
    shared: dict[int, Any] = {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}
    return _made_fast(copy.deepcopy(model, shared), precision, first_token_only=True)


def is_stock_classifier(model: Any) -> bool:
    return type(model).__name__.endswith("ForSequenceClassification") and is_unchanged(model)


def has_fast_layers(model: Any) -> bool:
    return getattr(model.config, "model_type", None) in _FAST_LAYERS and model.dtype == torch.float32


def _made_fast(model: Any, precision: str | None, *, first_token_only: bool) -> Any:
    if has_fast_layers(model) and can_unpad(model.base_model):
        unpadded = UnpaddedEncoder(model.base_model, precision, first_token_only=first_token_only)
        if model.base_model is model:
            return unpadded.eval()
        # A head sees few states, so rounding it would save little and reorder its close choices.
        setattr(model, model.base_model_prefix, unpadded)
        return model.eval()
    if precision is None or precision == "fp32" or not has_fast_layers(model):
        return model.eval()
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear and not (child._forward_hooks or child._forward_pre_hooks):
                setattr(parent, name, fast_linear(child.weight, child.bias, precision))
    return model.eval()
