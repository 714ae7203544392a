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
from textattack_disp.models.encoder import mean_rows
from textattack_disp.papers.latent.base import SoftDecoding
from textattack_disp.text.edits import Edit, Restoration
from textattack_disp.victims.base import as_input
from textattack_disp.victims.transformer import TransformerVictim


@dataclass(frozen=True)
class Aim:
    """Towards a class, or away from it."""

    label: int
    towards: bool


@dataclass(frozen=True)
class TokenGradients:
    """The gradient at each token of one decoded text, with the tokens' offsets in that text."""

    offsets: Tensor
    gradients: Tensor


class VictimGradient:
    def __init__(self, victim: TransformerVictim, restore: Callable[[Sequence[str]], list[Restoration]]) -> None:
        """`restore` is the defence before the victim. The gradient passes it as if it changed nothing."""
        self._victim, self._restore = victim, restore
        self._model, self._tokenizer = victim.classifier.model, victim.classifier.tokenizer
        if not getattr(self._tokenizer, "is_fast", False):
            raise InputError("a latent attack needs a victim with a fast tokenizer, which gives offsets")
        self._table = lru_cache(maxsize=1)(self._embed)

    def __reduce__(self) -> tuple[Any, ...]:
        return VictimGradient, (self._victim, self._restore)

    def at_tokens(self, fields: Sequence[str], aim: Aim, decoded: int = -1) -> TokenGradients:
        """One pass of the victim, forward and back. `decoded` says which field was decoded."""
        restorations, classifier = self._restore(fields), self._victim.classifier
        encoded = classifier.encode([as_input([r.text for r in restorations])], return_offsets_mapping=True)
        own = [index for index, field in enumerate(encoded.sequence_ids()) if field == decoded % len(fields)]
        offsets = _before_edits(torch.tensor(encoded.pop("offset_mapping"))[0, own], restorations[decoded].edits)
        gradients = classifier.token_gradients(encoded, self._victim.log_odds(aim.label))[own]
        return TokenGradients(offsets, gradients if aim.towards else -gradients)

    def through(self, soft: SoftDecoding, tokens: TokenGradients, z: Tensor) -> Tensor:
        spans = torch.tensor(soft.spans, dtype=torch.long).reshape(-1, 2)
        covers = (tokens.offsets[:, 0] < spans[:, 1:]) & (spans[:, :1] < tokens.offsets[:, 1])
        gains = covers.to(tokens.gradients) @ tokens.gradients @ self._table(tuple(soft.words)).T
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
