"""What makes a forward pass fast: the device, packed weights and batches of similar length."""

import copy
import os
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import regex
import torch
from torch import Tensor, nn

Model = TypeVar("Model", bound=nn.Module)

# oneDNN keeps a kernel and its buffers for each of 1,024 batch shapes, which with ragged batches takes gigabytes.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")

_SURROGATE = regex.compile(r"[\ud800-\udfff]")


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tokenizable(text: str) -> str:
    """Fast tokenizers reject lone surrogates, which JSON can hold. Offsets stay the same."""
    return _SURROGATE.sub("\ufffd", text)


def batches_by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices in groups of similar length, so that little of a batch is padding."""
    # A GPU pays for each launch and a CPU for each token.
    max_tokens, max_padding = (16_384, 4_096) if device.type == "cuda" else (1_024, 32)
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


class _PackedLinear(nn.Module):
    """A float32 linear layer whose weight is laid out for oneDNN once, where torch would redo it for each call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 256)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")
        return outputs


# Other architectures may read a layer's `.weight` directly, which a packed layer lacks.
_PACKABLE = frozenset({"albert", "bert", "distilbert", "electra", "roberta", "xlm-roberta"})


def for_inference(model: Model) -> Model:
    """Move a Hugging Face model that we own to the best device. It can no longer be trained or saved."""
    return _pack(model.to(best_device()).requires_grad_(False))


# These classifiers read the first token alone, so after their last attention no other token's state is needed.
_LAST_ATTENTION = {
    "BertForSequenceClassification": "encoder.layer.{}.attention.output",
    "DistilBertForSequenceClassification": "transformer.layer.{}.sa_layer_norm",
    "RobertaForSequenceClassification": "encoder.layer.{}.attention.output",
}


def classifier_view(model: Any) -> Any:
    """A fast twin of someone else's model, which is left as it is. The twin goes stale when the weights change."""
    shared: dict[int, Any] = {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}
    twin = _pack(copy.deepcopy(model, shared))
    if type(model).__module__.startswith("transformers.") and (path := _LAST_ATTENTION.get(type(model).__name__)):
        last = twin.base_model.get_submodule(path.format(model.config.num_hidden_layers - 1))
        last.register_forward_hook(lambda _module, _inputs, states: states[:, :1].contiguous())
    return twin


def _pack(model: Model) -> Model:
    if getattr(model.config, "model_type", None) in _PACKABLE and torch.backends.mkldnn.is_available():
        for parent in list(model.modules()):
            for name, child in list(parent.named_children()):
                if type(child) is nn.Linear and child.weight.dtype == torch.float32 and child.weight.is_cpu:
                    setattr(parent, name, _PackedLinear(child))
    return model.eval()
