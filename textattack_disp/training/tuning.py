"""Putting LoRA adapters on an encoder, and taking them off in the form that `merge_adapter` reads."""

import warnings
from collections.abc import Mapping
from typing import Any

import regex
import torch
from torch import Tensor, nn

from textattack_disp.models.encoder import Encoder
from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.precision import has_fast_bfloat16
from textattack_disp.models.runtime import best_device

_PEFT_NAMES = {"down": "lora_A.default.weight", "up": "lora_B.default.weight"}


def mixed_precision() -> torch.autocast:
    return torch.autocast(best_device().type, torch.bfloat16, enabled=has_fast_bfloat16())


def tunable_encoder(auto_class: Any, source: Source, rank: int, frozen_share: float = 0.0) -> Encoder:
    """An encoder that learns only through adapters. Its lowest layers can go without, which saves their gradients."""
    with warnings.catch_warnings():
        # peft asks for a newer transformers than TextAttack runs on.
        warnings.simplefilter("ignore", FutureWarning)
        from peft import LoraConfig, inject_adapter_in_model

    dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
    # On short texts the fused attention's backward pass is the slower one on a CPU.
    model, tokenizer = load_pretrained(auto_class, source, may_lack="pooler", dtype=dtype, attn_implementation="eager")
    lowest = int(frozen_share * model.config.num_hidden_layers)
    targets = [
        name
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear) and (layer := regex.search(r"\.(\d+)\.", name)) and int(layer[1]) >= lowest
    ]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=targets), model)
    for name in targets:
        layer = model.get_submodule(name)
        layer.lora_A.float()
        layer.lora_B.float()
        layer.cast_input_dtype_enabled = False
    # No dropout: text is damaged afresh for each step, and drawing the masks is slow on a CPU.
    return Encoder(model.to(best_device()).eval(), tokenizer)


def export_adapter(model: nn.Module) -> dict[str, Tensor]:
    return {
        name.removesuffix(suffix) + part: parameter.detach().half()
        for name, parameter in model.named_parameters()
        for part, suffix in _PEFT_NAMES.items()
        if name.endswith(suffix)
    }


@torch.no_grad()
def import_adapter(model: nn.Module, adapter: Mapping[str, Tensor]) -> None:
    for key, tensor in adapter.items():
        layer, _, part = key.rpartition(".")
        model.get_parameter(f"{layer}.{_PEFT_NAMES[part]}").copy_(tensor)
