"""One encoder with two heads: the detector of damaged words, and the language model that fills a gap."""

from enum import IntEnum
from typing import Any

import torch
from torch import Tensor, nn

from textattack_disp.defenses.channel.reading import FEATURES
from textattack_disp.errors import InputError
from textattack_disp.models.encoder import Encoder


class Damage(IntEnum):
    NONE = 0
    TYPO = 1
    RANDOM_WORD = 2
    SIMILAR_WORD = 3
    BOUNDARY = 4


class Heads(nn.Module):
    def __init__(self, width: int, pieces: int) -> None:
        super().__init__()
        self.from_context = nn.Linear(width, 128)
        self.from_features = nn.Sequential(nn.Linear(FEATURES, 128), nn.GELU(), nn.Linear(128, 128))
        self.classify = nn.Sequential(nn.GELU(), nn.Linear(128, len(Damage)))
        self.piece_bias = nn.Parameter(torch.zeros(pieces))


class Network(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = Heads(encoder.width, encoder.model.config.vocab_size).to(encoder.device)
        self._language_head = _language_head(encoder.model)

    def damage_logits(self, states: Tensor, features: Tensor) -> Tensor:
        hidden = self.heads.from_context(states) + self.heads.from_features(features.to(states.device))
        logits: Tensor = self.heads.classify(hidden).float()
        return logits

    def piece_logits(self, gap_states: Tensor) -> Tensor:
        """Scores for the first piece of the word that belongs in each gap."""
        logits: Tensor = self._language_head(gap_states).float() + self.heads.piece_bias
        return logits


def _language_head(model: Any) -> nn.Module:
    if hasattr(model, "vocab_projector"):
        return nn.Sequential(model.vocab_transform, model.activation, model.vocab_layer_norm, model.vocab_projector)
    for name in ("cls", "lm_head", "predictions"):
        if isinstance(head := getattr(model, name, None), nn.Module):
            return head
    raise InputError(f"channel needs a BERT, DistilBERT, RoBERTa or ALBERT masked LM, not {type(model).__name__}")
