"""The paper's autoencoder: a BERT-like encoder, one vector a text, a two-layer LSTM decoder and a classifier."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from textattack_disp.models.stored import Stored

# The decoder's own token numbers. The corpus's tokens follow them.
START, END, UNKNOWN = range(3)
# A briefly trained decoder otherwise repeats one word, and loses the topic.
_REPETITION_PENALTY = 2.0


class StoredAutoencoder(Stored):
    MANIFEST = "autoencoder.json"
    NOUN = "autoencoder"

    max_tokens: int
    width: int
    classes: int


class SentenceNetwork(nn.Module):
    vocabulary: Tensor

    def __init__(self, encoder: Any, vocabulary: Sequence[int], width: int, classes: int) -> None:
        """`vocabulary` holds the tokenizer's id for each of the decoder's tokens."""
        super().__init__()
        self.register_buffer("vocabulary", torch.tensor(vocabulary))
        self.encoder = encoder
        self.to_latent = nn.Linear(encoder.config.hidden_size, width)
        self.classifier = nn.Linear(width, classes)
        self.embedding = nn.Embedding(len(vocabulary), width)
        self.to_state, self.to_input = nn.Linear(width, 2 * width), nn.Linear(width, width)
        self.decoder = nn.LSTM(width, width, num_layers=2, batch_first=True)
        self.to_token = nn.Linear(width, len(vocabulary))

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """z lies between -1 and 1, as BERT's pooled output does, which gives ε its scale."""
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return torch.tanh(self.to_latent((states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)))

    def token_logits(self, z: Tensor, previous: Tensor) -> Tensor:
        """Scores for each next token, given all the tokens before it."""
        return self._step(self.to_input(z)[:, None], previous, self._first_state(z))[0]

    @torch.no_grad()
    def generate(self, z: Tensor, max_tokens: int) -> list[list[int]]:
        """Greedy decoding, without START and END."""
        context, state = self.to_input(z)[:, None], self._first_state(z)
        tokens = [torch.full((len(z), 1), START, device=z.device)]
        ended = torch.zeros_like(tokens[0], dtype=torch.bool)
        uses = z.new_zeros(len(z), 1, len(self.vocabulary))
        # oneDNN would lay the LSTM's weights out again for each token.
        onednn: Any = torch.backends.mkldnn
        was_enabled, onednn.enabled = onednn.enabled, False
        try:
            while len(tokens) <= max_tokens and not ended.all():
                logits, state = self._step(context, tokens[-1], state)
                tokens.append(_writing_scores(logits, uses).argmax(dim=2).masked_fill(ended, END))
                uses.scatter_add_(2, tokens[-1][..., None], torch.ones_like(uses))
                ended |= tokens[-1] == END
        finally:
            onednn.enabled = was_enabled
        return [[token for token in row if token != END] for row in torch.cat(tokens[1:], dim=1).tolist()]

    def choices(self, z: Tensor, tokens: Sequence[int]) -> Tensor:
        """The softmax from which `generate` took each of one text's tokens. It is differentiable in z."""
        previous = torch.tensor([[START, *tokens]], device=z.device)
        # cuDNN gives an LSTM no gradient outside training.
        with torch.backends.cudnn.flags(enabled=False):
            logits = self.token_logits(z, previous)
        uses = nn.functional.one_hot(previous, len(self.vocabulary)).cumsum(dim=1)
        return _writing_scores(logits, uses)[0, :-1].softmax(dim=1)

    def _first_state(self, z: Tensor) -> tuple[Tensor, Tensor]:
        cells = torch.stack(self.to_state(z).chunk(2, dim=1))
        return cells.tanh(), cells

    def _step(self, context: Tensor, previous: Tensor, state: Any) -> tuple[Tensor, Any]:
        # z is shown at each step, or a short training leaves the decoder a language model that ignores it.
        outputs, state = self.decoder(self.embedding(previous) + context, state)
        return self.to_token(outputs + context), state


def _writing_scores(logits: Tensor, uses: Tensor) -> Tensor:
    unwritable = torch.tensor([START, UNKNOWN], device=logits.device)
    return (logits - _REPETITION_PENALTY * uses).index_fill(-1, unwritable, -torch.inf)
