"""One encoder with two heads: the detector of damaged words, and the language model that fills a gap."""

from enum import IntEnum

import torch
from torch import Tensor, nn

from textattack_disp.models.encoder import Encoder, language_head
from textattack_disp.papers.channel.reading import FEATURES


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
        self._language_head = language_head(encoder.model)

    def damage_logits(self, states: Tensor, features: Tensor) -> Tensor:
        hidden = self.heads.from_context(states) + self.heads.from_features(features.to(states.device))
        logits: Tensor = self.heads.classify(hidden).float()
        return logits

    def piece_logits(self, gap_states: Tensor) -> Tensor:
        """Scores for the first piece of the word that belongs in each gap."""
        logits: Tensor = self._language_head(gap_states).float() + self.heads.piece_bias
        return logits
