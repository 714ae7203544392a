"""Stored LoRA adapters: `<layer>.down` and `<layer>.up`, whose product is added to the layer's weight."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn


@torch.no_grad()
def merge_adapter(model: nn.Module, adapter: Mapping[str, Tensor]) -> None:
    for layer in sorted({key.rpartition(".")[0] for key in adapter}):
        weight = model.get_parameter(f"{layer}.weight")
        weight.addmm_(adapter[f"{layer}.up"].to(weight), adapter[f"{layer}.down"].to(weight))


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{key}": tensor for key, tensor in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(f"{prefix}."): tensor for key, tensor in tensors.items() if key.startswith(f"{prefix}.")}
