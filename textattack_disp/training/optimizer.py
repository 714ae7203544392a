"""AdamW as all training uses it, and its checkpoint: the weights, their moments and some counters in one file."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from textattack_disp.errors import InputError
from textattack_disp.files import replacing
from textattack_disp.models.adapters import prefixed, section
from textattack_disp.models.runtime import best_device


class Optimizer:
    """`speeds` holds the multiple of the learning rate at which some parameters learn."""

    def __init__(
        self, model: nn.Module, speeds: Mapping[nn.Parameter, float] | None = None, max_norm: float = 1.0, **adamw: Any
    ) -> None:
        self._parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
        groups: dict[float, list[nn.Parameter]] = {}
        for parameter in self._parameters.values():
            groups.setdefault((speeds or {}).get(parameter, 1.0), []).append(parameter)
        options: dict[str, Any] = {"betas": (0.9, 0.98), "fused": True} | adamw
        self._adamw = torch.optim.AdamW([{"params": own, "speed": speed} for speed, own in groups.items()], **options)
        self._max_norm, self._saved_at = max_norm, time.monotonic()

    def step(self, learning_rate: float) -> None:
        """Learns from the gradients, and clears them."""
        if not nn.utils.clip_grad_norm_(self._parameters.values(), self._max_norm).isfinite():
            raise InputError("training has diverged: the model's gradients are no longer finite")
        for group in self._adamw.param_groups:
            group["lr"] = group["speed"] * learning_rate
        self._adamw.step()
        self._adamw.zero_grad()

    def save_every(self, seconds: float, path: Path, /, **counters: int) -> None:
        if time.monotonic() - self._saved_at < seconds:
            return
        tensors = {name: torch.tensor(count) for name, count in counters.items()} | prefixed("value", self._parameters)
        for name, parameter in self._parameters.items():
            tensors |= prefixed(f"optimizer.{name}", self._adamw.state[parameter])
        with replacing(path) as scratch:
            save_file({key: tensor.detach().cpu() for key, tensor in tensors.items()}, scratch)
        self._saved_at = time.monotonic()

    @torch.no_grad()
    def resume(self, path: Path, *counters: str) -> list[int]:
        """Restores the weights and their moments, and returns the counters: all 0 if there is no checkpoint yet."""
        if not path.exists():
            return [0] * len(counters)
        try:
            tensors = load_file(path, device=str(best_device()))
            for name, parameter in self._parameters.items():
                parameter.copy_(tensors[f"value.{name}"])
                self._adamw.state[parameter] = {k: t.clone() for k, t in section(f"optimizer.{name}", tensors).items()}
            return [int(tensors[name]) for name in counters]
        except (SafetensorError, KeyError) as error:
            raise InputError(f"{path} is damaged ({error}); delete it to train that stage again") from error
