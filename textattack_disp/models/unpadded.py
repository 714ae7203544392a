"""A BERT-like encoder for a CPU that spends nothing on padding, or on last states that no one reads."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn

from textattack_disp.models.precision import fast_linear

# Where a family keeps its layers, and in each: query, key, value, their mix, a norm, the two dense layers, a norm.
_BERT = (
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense attention.output.LayerNorm "
    "intermediate.dense output.dense output.LayerNorm",
)
_DISTILBERT = (
    "transformer.layer",
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
    "ffn.lin1 ffn.lin2 output_layer_norm",
)
_LAYOUTS = {"BertModel": _BERT, "RobertaModel": _BERT, "XLMRobertaModel": _BERT, "DistilBertModel": _DISTILBERT}
# The wide states of more tokens than this fall out of the CPU's cache between one step and the next.
_ROWS_IN_CACHE = 256


def can_unpad(base: Any) -> bool:
    """Only the library's own encoders, as they come: anything that a user has changed must run as it is."""
    if type(base).__name__ not in _LAYOUTS or not type(base).__module__.startswith("transformers."):
        return False
    config = base.config
    return (
        getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not (getattr(config, "is_decoder", False) or getattr(config, "pruned_heads", None))
        and all(parameter.is_cpu and parameter.dtype == torch.float32 for parameter in base.parameters())
        and is_unchanged(base)
    )


def is_unchanged(model: nn.Module) -> bool:
    """Whether no part is a user's own, or has a hook or another `forward`."""
    return all(
        type(part).__module__.startswith(("torch.nn.", "transformers.", "textattack_disp."))
        and not (part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part))
        for part in model.modules()
    )


class UnpaddedEncoder(nn.Module):
    """Stands in for a Hugging Face base model. The states of tokens that are not wanted come back as zeros.

    With no `precision` it runs the base model's own layers, and so follows their training.
    """

    device = torch.device("cpu")

    def __init__(self, base: Any, precision: str | None, *, first_token_only: bool = False) -> None:
        super().__init__()
        from transformers.activations import get_activation

        config, (layers, paths) = base.config, _LAYOUTS[type(base).__name__]
        self.config, self.embeddings, self.pooler = config, base.embeddings, getattr(base, "pooler", None)
        activation = get_activation(getattr(config, "activation", None) or config.hidden_act)
        self.layers = nn.ModuleList(
            _Layer(list(map(layer.get_submodule, paths.split())), config.num_attention_heads, activation, precision)
            for layer in base.get_submodule(layers)
        )
        self._first_token_only = first_token_only

    @property
    def base_model(self) -> "UnpaddedEncoder":
        return self

    @torch.no_grad()
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        wanted: Tensor | None = None,
        **_: Any,
    ) -> Any:
        from transformers.modeling_outputs import BaseModelOutputWithPooling

        real = torch.ones_like(input_ids, dtype=torch.bool) if attention_mask is None else attention_mask.bool()
        if wanted is None:
            wanted = real & (torch.arange(real.shape[1]) == 0) if self._first_token_only else real
        types = {"token_type_ids": token_type_ids} if hasattr(self.embeddings, "token_type_embeddings") else {}
        padded = self.embeddings(input_ids=input_ids, **types)
        runs = [(len(list(texts)), length) for length, texts in groupby(real.sum(dim=1).tolist()) if length]
        states = padded[real]
        for layer in self.layers:
            states = layer(states, runs, wanted[real] if layer is self.layers[-1] else slice(None))
        padded.zero_()[wanted & real] = states
        return BaseModelOutputWithPooling(padded, self.pooler(padded) if self.pooler else None)


class _Layer(nn.Module):
    def __init__(self, parts: Sequence[Any], heads: int, activation: nn.Module, precision: str | None) -> None:
        super().__init__()
        *projections, mix, self.first_norm, widen, narrow, self.second_norm = parts
        if precision:
            weights, biases = zip(*((part.weight, part.bias) for part in projections), strict=True)
            projections = [fast_linear(torch.cat(weights), torch.cat(biases), precision)]
            mix, widen, narrow = (fast_linear(part.weight, part.bias, precision) for part in (mix, widen, narrow))
        self.projections, self.mix, self.widen, self.narrow = nn.ModuleList(projections), mix, widen, narrow
        self.activation, self._heads = activation, heads

    def forward(self, states: Tensor, runs: Sequence[tuple[int, int]], kept: Tensor | slice) -> Tensor:
        """`states` has a row a token. Each of `runs` is a number of texts in a row, and their one length."""
        attended = []
        first, *others = (project(states) for project in self.projections)
        blocks = (torch.cat([first, *others], dim=1) if others else first).split(
            [texts * length for texts, length in runs]
        )
        for block, (texts, length) in zip(blocks, runs, strict=True):
            query, key, value = block.view(texts, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            heads = nn.functional.scaled_dot_product_attention(query, key, value)
            attended.append(heads.transpose(1, 2).reshape(texts * length, -1))
        # Several threads would lose more in waiting for each other at every step.
        size = _ROWS_IN_CACHE if torch.get_num_threads() == 1 else len(states)
        parts = (rows[kept].split(size) for rows in (torch.cat(attended), states))
        return torch.cat(list(map(self._feed_forward, *parts)))

    def _feed_forward(self, attended: Tensor, states: Tensor) -> Tensor:
        states = self.first_norm(self.mix(attended).add_(states))
        outputs: Tensor = self.second_norm(self.narrow(self.activation(self.widen(states))).add_(states))
        return outputs
