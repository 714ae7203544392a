"""An autoencoder that needs no training: a masked LM's last states are z, and its head is the decoder."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

from textattack_disp.models.encoder import mean_rows
from textattack_disp.models.hub import DISTILBERT, Source
from textattack_disp.models.vectors.substitutes import Substitutes, default_substitutes, stands_alone
from textattack_disp.models.vectors.table import WordVectors, largest
from textattack_disp.papers.latent.base import Autoencoder, Code, Decoding, SoftDecoding, ladder
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.words import Word, match_case

# Victims read little further than this.
_MAX_WORDS = 300
# Of a word's substitutes, the decoder may write those that rank best by merit and fit.
_CHOICES = 20
_MERIT_WEIGHT = 20.0
# At z itself the word that stands there wins by this much, so that the reconstruction is the text.
_LEAD = 3.0
# The head is so sure of itself that its plain softmax would pass a gradient to the runner-up alone.
_TEMPERATURE = 4.0


class TokenAutoencoder(Autoencoder):
    keeps_words = True
    epsilons = ladder(0.05, 9)

    def __init__(
        self, source: Source = DISTILBERT, vectors: WordVectors | None = None, only_faithful: bool = False
    ) -> None:
        """With `only_faithful`, it writes only what passes all of `synonym`'s checks of a word."""
        self._arguments, self._only_faithful = (source, vectors, only_faithful), only_faithful
        is_default = source == DISTILBERT and vectors is None
        self._substitutes = shared = default_substitutes() if is_default else Substitutes(source, vectors)
        self.encoder, self.head, self.output = shared.encoder, shared.head, shared.output

    def __reduce__(self) -> tuple[Any, ...]:
        return TokenAutoencoder, self._arguments

    def encode(self, text: str, words: Sequence[Word]) -> Code:
        words = [word for word in words if stands_alone(text, word)][:_MAX_WORDS]
        z = torch.empty(len(words), self.encoder.width, device=self.encoder.device)
        for rows, states in self.encoder.read(self.encoder.word_windows(text, [(w.start, w.end) for w in words])):
            z[rows] = states
        return _TokenCode(self, text, words, z)

    def choices(self, text: str, words: Sequence[Word], z: Tensor) -> list[list[str]]:
        """What the decoder may write for each word, the word itself first."""
        choices = []
        for word, state, found in zip(words, z, self._substitutes(text, words), strict=True):
            options = [s for s in found if (s.is_faithful if self._only_faithful else s.is_plausible)]
            best: list[int] = []
            if options:
                # This state has seen the word, so it judges sense where the masked one judged grammar.
                weights, biases = self.output_rows([option.word for option in options])
                fit = (weights @ self.head(state) + biases).cpu().numpy()
                best = largest(fit + [_MERIT_WEIGHT * option.merit for option in options], _CHOICES)
            choices.append([word.text, *(match_case(options[index].word, word.text) for index in best)])
        return choices

    def output_rows(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """The last layer's weights and bias for whole words: the mean over each word's pieces."""
        pieces = [self.encoder.pieces(f" {word}") or [self.encoder.mask_id] for word in words]
        return mean_rows(self.output.weight, pieces), mean_rows(self.output.bias[:, None], pieces)[:, 0]


class _TokenCode(Code):
    """Each row chooses among a few whole words. Choice 0 is the word that stands there."""

    def __init__(self, autoencoder: TokenAutoencoder, text: str, words: Sequence[Word], z: Tensor) -> None:
        self._head, self._text, self._words, self.z = autoencoder.head, text, words, z
        self._choices = autoencoder.choices(text, words, z)
        self._weights = z.new_zeros(len(words), 1 + _CHOICES, autoencoder.output.in_features)
        self._biases = z.new_full((len(words), 1 + _CHOICES), -torch.inf)
        for row, choices in enumerate(self._choices):
            self._weights[row, : len(choices)], self._biases[row, : len(choices)] = autoencoder.output_rows(choices)
        logits = self._logits(z, slice(None))
        self._biases[:, 0] += (logits[:, 1:].amax(dim=1) + _LEAD - logits[:, 0]).nan_to_num(neginf=0.0)

    def decode(self, points: Tensor) -> list[Decoding]:
        moved = (points != self.z).any(dim=2)
        rows, chosen = moved.nonzero()[:, 1], torch.zeros_like(moved, dtype=torch.long)
        chosen[moved] = self._logits(points[moved], rows).argmax(dim=1)
        return [self._edits(choices) for choices in chosen.tolist()]

    def soft_decode(self, point: Tensor) -> SoftDecoding:
        logits = self._logits(point, slice(None))
        chosen = logits.argmax(dim=1).tolist()
        spans, shift = [], 0
        for word, choices, choice in zip(self._words, self._choices, chosen, strict=True):
            spans.append((word.start + shift, word.start + shift + len(choices[choice])))
            shift += len(choices[choice]) - len(word.text)
        shares = (logits / _TEMPERATURE).softmax(dim=1)
        blocks = [row[None, : len(choices)] for row, choices in zip(shares, self._choices, strict=True)]
        words = [word for choices in self._choices for word in choices]
        return SoftDecoding(apply_edits(self._text, self._edits(chosen)), spans, words, torch.block_diag(*blocks))

    def forbid(self, edit: Edit) -> None:
        row = next(row for row, word in enumerate(self._words) if word.start == edit.start)
        self._biases[row, self._choices[row].index(edit.after)] = -torch.inf

    def _logits(self, states: Tensor, rows: Tensor | slice) -> Tensor:
        return torch.einsum("rd,rcd->rc", self._head(states), self._weights[rows]) + self._biases[rows]

    def _edits(self, chosen: Sequence[int]) -> Decoding:
        return tuple(
            Edit(word.start, word.end, word.text, choices[choice])
            for word, choices, choice in zip(self._words, self._choices, chosen, strict=True)
            if choice
        )


@cache
def default_autoencoder() -> TokenAutoencoder:
    return TokenAutoencoder()
