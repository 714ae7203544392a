"""The victim of Sooksatra, Khanal and Rivas (2024), as a Hugging Face model so that it loads like any other."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification, PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from textattack_disp.errors import InputError

FORMAT_VERSION = 1


class LstmConfig(PretrainedConfig):
    model_type = "textattack-disp-lstm"

    def __init__(self, vocab_size: int = 30_522, format_version: int = FORMAT_VERSION, **options: Any) -> None:
        if format_version != FORMAT_VERSION:
            raise InputError(f"it has format version {format_version!r}; this release reads {FORMAT_VERSION}")
        super().__init__(**options)
        self.vocab_size, self.format_version = vocab_size, format_version


class LstmForSequenceClassification(PreTrainedModel):
    config_class = LstmConfig

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        self.embedding = nn.Embedding(config.vocab_size, 512)
        self.lower, self.upper = nn.LSTM(512, 128, batch_first=True), nn.LSTM(128, 64, batch_first=True)
        self.classifier = nn.Linear(64, config.num_labels)
        # A small embedding and open forget gates are what let it learn in a few epochs.
        nn.init.uniform_(self.embedding.weight, -0.05, 0.05)
        for layer in (self.lower, self.upper):
            nn.init.constant_(layer.get_parameter("bias_hh_l0").data.chunk(4)[1], 2.0)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """The library's own draws would replace those above."""

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    def forward(
        self, attention_mask: Tensor, input_ids: Tensor | None = None, inputs_embeds: Tensor | None = None, **_: Any
    ) -> SequenceClassifierOutput:
        states = self.upper(self.lower(self.embedding(input_ids) if inputs_embeds is None else inputs_embeds)[0])[0]
        last = states[torch.arange(len(states)), attention_mask.sum(dim=1) - 1]
        return SequenceClassifierOutput(logits=self.classifier(last))


def register_lstm() -> None:
    AutoConfig.register(LstmConfig.model_type, LstmConfig, exist_ok=True)
    AutoModelForSequenceClassification.register(LstmConfig, LstmForSequenceClassification, exist_ok=True)
