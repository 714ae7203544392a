"""An autoencoder that needs no training: a masked LM's last states are z, and its head is the decoder."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

from textattack_disp.models.encoder import mean_rows
from textattack_disp.models.hub import DISTILBERT, Source
from textattack_disp.models.rewording import may_reword, synonyms_in_context
from textattack_disp.models.vectors.substitutes import Substitutes, default_substitutes, stands_alone
from textattack_disp.models.vectors.table import WordVectors, largest
from textattack_disp.papers.latent.base import Autoencoder, Code, Decoding, SoftDecoding, ladder
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.inflection import exchanged
from textattack_disp.text.words import Word, is_content_word, match_case

# Victims read little further than this.
_MAX_WORDS = 300
# Of a word's substitutes, the decoder may write those that rank best by merit and fit.
_CHOICES = 20
_MAX_SYNONYMS = 64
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
        """With `only_faithful`, it writes only the words that `synonym` would."""
        self._arguments, self.only_faithful = (source, vectors, only_faithful), only_faithful
        is_default = source == DISTILBERT and vectors is None
        self._substitutes = shared = default_substitutes() if is_default else Substitutes(source, vectors)
        self.encoder, self.head, self.output = shared.encoder, shared.head, shared.output

    def __reduce__(self) -> tuple[Any, ...]:
        return TokenAutoencoder, self._arguments

    def encode(self, text: str, words: Sequence[Word]) -> Code:
        if self.only_faithful:
            words = [word for word in words if may_reword(text, word)][:_MAX_WORDS]
            synonyms = dict(zip(words, synonyms_in_context(self._substitutes, text, words), strict=True))
            words = [word for word in words if synonyms[word]]
        else:
            words = [word for word in words if is_content_word(word.text) and stands_alone(text, word)][:_MAX_WORDS]
        z = torch.empty(len(words), self.encoder.width, device=self.encoder.device)
        for rows, states in self.encoder.read(self.encoder.word_windows(text, [(w.start, w.end) for w in words])):
            z[rows] = states
        others = [synonyms[word] for word in words] if self.only_faithful else self._plausible(text, words, z)
        choices = [
            [word.text, *(match_case(other, word.text) for other in own[:_MAX_SYNONYMS])]
            for word, own in zip(words, others, strict=True)
        ]
        return _TokenCode(self, text, words, z, choices)

    def _plausible(self, text: str, words: Sequence[Word], z: Tensor) -> list[list[str]]:
        """For each word, those that suit the sentence, best first."""
        ranked = []
        for state, found in zip(z, self._substitutes(text, words), strict=True):
            options = [substitute for substitute in found if substitute.is_plausible]
            best: list[int] = []
            if options:
                # This state has seen the word, so it judges sense where the masked one judged grammar.
                weights, biases = self.output_rows([option.word for option in options])
                fit = (weights @ self.head(state) + biases).cpu().numpy()
                best = largest(fit + [_MERIT_WEIGHT * option.merit for option in options], _CHOICES)
            ranked.append([options[index].word for index in best])
        return ranked

    def output_rows(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """The last layer's weights and bias for whole words: the mean over each word's pieces."""
        pieces = [self.encoder.pieces(f" {word}") or [self.encoder.mask_id] for word in words]
        return mean_rows(self.output.weight, pieces), mean_rows(self.output.bias[:, None], pieces)[:, 0]


class _TokenCode(Code):
    """Each row chooses among a few whole words. Choice 0 is the word that stands there."""

    def __init__(
        self, autoencoder: TokenAutoencoder, text: str, words: Sequence[Word], z: Tensor, choices: list[list[str]]
    ) -> None:
        self._head, self._text, self.z = autoencoder.head, text, z
        self._choices = choices
        self._options = [
            [Edit(word.start, word.end, word.text, word.text), *(exchanged(text, word, other) for other in own[1:])]
            for word, own in zip(words, choices, strict=True)
        ]
        self._places = {edit: (row, at) for row, own in enumerate(self._options) for at, edit in enumerate(own)}
        width = 1 + (_MAX_SYNONYMS if autoencoder.only_faithful else _CHOICES)
        self._weights = z.new_zeros(len(words), width, autoencoder.output.in_features)
        self._biases = z.new_full((len(words), width), -torch.inf)
        for row, own in enumerate(choices):
            self._weights[row, : len(own)], self._biases[row, : len(own)] = autoencoder.output_rows(own)
        if autoencoder.only_faithful:
            # Synonyms start level. The head would put rare ones out of any step's reach, and victims know those least.
            self._biases -= self._logits(z, slice(None)).nan_to_num(neginf=0.0)
        logits = self._logits(z, slice(None))
        self._biases[:, 0] += (logits[:, 1:].amax(dim=1) + _LEAD - logits[:, 0]).nan_to_num(neginf=0.0)

    def decode(self, points: Tensor) -> list[Decoding]:
        return [self._edits(chosen) for chosen in self._chosen(points)]

    def runners_up(self, point: Tensor, row: int) -> list[Decoding]:
        [chosen], [logits] = self._chosen(point[None]), self._logits(point[row : row + 1], slice(row, row + 1))
        ranked = logits.argsort(descending=True, stable=True)[: int(logits.isfinite().sum())].tolist()
        return [self._edits([*chosen[:row], choice, *chosen[row + 1 :]]) for choice in ranked if choice]

    def favour(self, point: Tensor, decoding: Decoding) -> None:
        logits = self._logits(point, slice(None))
        for row, choice in map(self._places.__getitem__, decoding):
            if logits[row].argmax() != choice:
                self._biases[row, choice] += logits[row].max() - logits[row, choice] + _LEAD

    def soft_decode(self, point: Tensor) -> SoftDecoding:
        logits, [chosen] = self._logits(point, slice(None)), self._chosen(point.detach()[None])
        spans, shift = [], 0
        for options, choice in zip(self._options, chosen, strict=True):
            edit = options[choice]
            spans.append((edit.start + shift, edit.start + shift + len(edit.after)))
            shift += len(edit.after) - len(edit.before)
        shares = (logits / _TEMPERATURE).softmax(dim=1)
        blocks = [row[None, : len(choices)] for row, choices in zip(shares, self._choices, strict=True)]
        words = [word for choices in self._choices for word in choices]
        return SoftDecoding(apply_edits(self._text, self._edits(chosen)), spans, words, torch.block_diag(*blocks))

    def forbid(self, edit: Edit) -> None:
        self._biases[self._places[edit]] = -torch.inf

    def _chosen(self, points: Tensor) -> list[list[int]]:
        moved = (points != self.z).any(dim=2)
        rows, chosen = moved.nonzero()[:, 1], torch.zeros_like(moved, dtype=torch.long)
        chosen[moved] = self._logits(points[moved], rows).argmax(dim=1)
        return chosen.tolist()

    def _logits(self, states: Tensor, rows: Tensor | slice) -> Tensor:
        return torch.einsum("rd,rcd->rc", self._head(states), self._weights[rows]) + self._biases[rows]

    def _edits(self, chosen: Sequence[int]) -> Decoding:
        return tuple(options[choice] for options, choice in zip(self._options, chosen, strict=True) if choice)


@cache
def default_autoencoder(only_faithful: bool = False) -> TokenAutoencoder:
    return TokenAutoencoder(only_faithful=only_faithful)
