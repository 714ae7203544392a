"""The precisions at which a linear layer can run."""

import platform
from functools import cache

import torch
from torch import Tensor, nn

from textattack_disp.errors import InputError

PRECISIONS = ("fp32", "bf16", "int8")

# Without VNNI a CPU adds pairs of products in 16 bits, which 8-bit weights would overflow.
_WEIGHT_LEVELS = 63
_TYPICAL_ROWS = 256


@cache
def has_int8() -> bool:
    """Its two operators are private to torch and differ between releases, so they are tried."""
    if platform.machine().lower() not in ("x86_64", "amd64") or torch.cuda.is_available():
        return False
    try:
        inputs = torch.tensor([[1.0, -2.0]])
        return torch.allclose(_Int8(torch.eye(2), torch.zeros(2))(inputs), inputs, atol=0.05)
    except (AttributeError, RuntimeError, TypeError):
        return False


def default_precision() -> str:
    """That of the trained defences."""
    return "int8" if has_int8() else "fp32"


def has_fast_bfloat16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return bool(torch.cpu._is_avx512_bf16_supported())


def check_precision(precision: str) -> None:
    if precision not in PRECISIONS:
        raise InputError(f"unknown precision {precision!r}; choose from {', '.join(PRECISIONS)}")
    if precision == "int8" and not has_int8():
        raise InputError(
            f"int8 cannot run here: it needs an x86 CPU, no GPU, and oneDNN's int8 operators in torch "
            f"({torch.__version__} is installed); use bf16 or fp32"
        )


def fast_linear(weight: Tensor, bias: Tensor | None, precision: str) -> nn.Module:
    """A layer for inference alone, from float32 to float32, with its own copy of the weight."""
    weight, bias = weight.detach(), weight.new_zeros(len(weight)) if bias is None else bias.detach()
    if precision == "int8":
        return _Int8(weight, bias)
    # A CPU multiplies a few rows faster by a transposed weight, and autocast would round it anew for each call.
    return _Float(weight.T.contiguous().T if precision == "fp32" else weight.bfloat16(), bias)


class _Float(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self._weight, self._bias = weight, bias.to(weight.dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs.to(self._weight.dtype), self._weight, self._bias).float()


class _Int8(nn.Module):
    """Each token has its own scale, so that a text's result does not depend on its batch.

    torchao does the same through a kernel that is fifty times slower on a CPU with AVX2 alone.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self._scales = torch.maximum(weight.amax(dim=1), -weight.amin(dim=1)).clamp(min=1e-12) / _WEIGHT_LEVELS
        levels = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(levels, [_TYPICAL_ROWS, weight.shape[1]])
        self._zeros, self._bias = torch.zeros(len(weight), dtype=torch.long), bias
        self._sums = levels.sum(dim=1, dtype=torch.int32) * self._scales

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        low = rows.amin(dim=1, keepdim=True)
        step = (rows.amax(dim=1, keepdim=True) - low).clamp_(min=1e-12) / 255
        zero = (-low / step).round_()
        levels = (rows / step).add_(zero + 0.5).clamp_(0, 255).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs.addcmul_(zero, self._sums, value=-1).mul_(step).add_(self._bias).view(*inputs.shape[:-1], -1)
