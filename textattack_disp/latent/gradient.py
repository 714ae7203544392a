"""The straight-through gradient: from a victim, past the decoder's choice of words, to z.

The victim reads the decoded text in its own tokens. On the way back, the tokens over each decoded word count as the
decoder's softmax times the victim's embedding of each word that it might have written. So the two need not share a
tokenizer, and where they do this is the usual estimator.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from textattack_disp.errors import InputError
from textattack_disp.latent.base import SoftDecoding
from textattack_disp.models.encoder import mean_rows
from textattack_disp.models.runtime import token_limit, tokenizable
from textattack_disp.text.edits import Edit, Restoration


@dataclass(frozen=True)
class Aim:
    """Towards a class, or away from it."""

    label: int
    towards: bool

    def log_odds(self, logits: Tensor) -> Tensor:
        """Rises as the cross-entropy would, and keeps its precision where the victim is very sure."""
        if len(logits) == 1:
            logits = torch.cat([torch.zeros_like(logits), logits])
        odds = logits[self.label] - torch.cat([logits[: self.label], logits[self.label + 1 :]]).logsumexp(dim=0)
        return odds if self.towards else -odds


@dataclass(frozen=True)
class Pull:
    """The gradient at each token of one decoded text, with the tokens' offsets in that text."""

    offsets: Tensor
    gradients: Tensor


class VictimGradient:
    def __init__(self, model: Any, tokenizer: Any, restore: Callable[[Sequence[str]], list[Restoration]]) -> None:
        """`restore` is the defence before the victim. The gradient passes it as if it changed nothing."""
        if not getattr(tokenizer, "is_fast", False):
            raise InputError("a latent attack needs a victim with a fast tokenizer, which gives offsets")
        self._model, self._tokenizer, self._restore = model, tokenizer, restore
        self._table = lru_cache(maxsize=1)(self._embed)

    def pull(self, fields: Sequence[str], aim: Aim) -> Pull:
        """One pass of the victim, forward and back. The last field is the decoded one."""
        restorations = self._restore(fields)
        encoded = self._tokenizer(
            *(tokenizable(restoration.text) for restoration in restorations),
            truncation=True,
            max_length=token_limit(self._model, self._tokenizer),
            return_offsets_mapping=True,
            return_tensors="pt",
        ).to(self._model.device)
        own = [index for index, field in enumerate(encoded.sequence_ids()) if field == len(fields) - 1]
        offsets = _before_edits(encoded.pop("offset_mapping")[0, own].cpu(), restorations[-1].edits)

        embeddings: list[Tensor] = []

        def detach(_module: Any, _inputs: Any, output: Tensor) -> Tensor:
            embeddings.append(output.detach().requires_grad_())
            return embeddings[-1].clone()

        was_training = self._model.training
        hook = self._model.get_input_embeddings().register_forward_hook(detach)
        try:
            # cuDNN gives an LSTM no gradient outside training.
            with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
                loss = aim.log_odds(self._model.eval()(**encoded).logits[0].float())
        finally:
            hook.remove()
            self._model.train(was_training)
        if not (embeddings and loss.requires_grad):
            raise InputError(f"this {type(self._model).__name__} gives no gradients; name a surrogate")
        return Pull(offsets, torch.autograd.grad(loss, embeddings[0])[0][0, own].float())

    def through(self, soft: SoftDecoding, pull: Pull, z: Tensor) -> Tensor:
        spans = torch.tensor(soft.spans, dtype=torch.long).reshape(-1, 2)
        covers = (pull.offsets[:, 0] < spans[:, 1:]) & (spans[:, :1] < pull.offsets[:, 1])
        gains = covers.to(pull.gradients) @ pull.gradients @ self._table(tuple(soft.words)).T
        return torch.autograd.grad(soft.probabilities, z, gains.to(z))[0]

    def _embed(self, words: tuple[str, ...]) -> Tensor:
        tokenizer = self._tokenizer.backend_tokenizer
        # "##ing" and the like are the same token in both vocabularies, or else plain text.
        pieces = [
            [same]
            if not word.isalnum() and (same := tokenizer.token_to_id(word)) is not None
            else self._tokenizer.encode(f" {word.removeprefix('##')}", add_special_tokens=False)
            for word in words
        ]
        return mean_rows(self._model.get_input_embeddings().weight, pieces)


def _before_edits(offsets: Tensor, edits: Sequence[Edit]) -> Tensor:
    """Offsets in an edited text, moved to the text before. A token inside an edit covers all that was replaced."""
    moved, shift = offsets.clone(), 0
    for edit in edits:
        start, end = edit.start + shift, edit.start + shift + len(edit.after)
        shift += len(edit.after) - len(edit.before)
        later = offsets[:, 0] >= end
        moved[later] = offsets[later] - shift
        moved[(offsets[:, 0] < end) & (offsets[:, 1] > start)] = torch.tensor([edit.start, edit.end])
    return moved
