"""A trained sentence autoencoder, ready to attack through."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel

from textattack_disp.models.hub import load_pretrained
from textattack_disp.models.runtime import best_device, tokenizable
from textattack_disp.papers.latent.base import Autoencoder, Code, Decoding, SoftDecoding, ladder
from textattack_disp.papers.latent.sentence_network import SentenceNetwork, StoredAutoencoder
from textattack_disp.text.edits import Edit
from textattack_disp.text.words import Word


class SentenceAutoencoder(Autoencoder):
    keeps_words = False
    epsilons = ladder(0.025, 9)

    def __init__(self, folder: Path) -> None:
        stored = StoredAutoencoder.open(folder)
        with stored.loading():
            encoder, self.tokenizer = load_pretrained(AutoModel, stored.encoder, may_lack="pooler")
            weights = stored.weights()
            vocabulary, self.max_tokens = weights["vocabulary"].tolist(), stored.max_tokens
            self.network = SentenceNetwork(encoder, vocabulary, stored.width, stored.classes)
            self.network.load_state_dict(weights)
        self.network.to(best_device()).requires_grad_(False).eval()
        self.words = self.tokenizer.convert_ids_to_tokens(vocabulary)
        # What each token adds to a text: a leading space, unless it continues a word.
        self.spellings = [self.tokenizer.backend_tokenizer.decoder.decode(["a", word])[1:] for word in self.words]

    def encode(self, text: str, words: Sequence[Word]) -> Code:
        ids = self.tokenizer(tokenizable(text), truncation=True, max_length=self.max_tokens).input_ids
        tokens = torch.tensor([ids], device=best_device())
        return _SentenceCode(self, text, self.network.encode(tokens, torch.ones_like(tokens)))


class _SentenceCode(Code):
    def __init__(self, autoencoder: SentenceAutoencoder, text: str, z: Tensor) -> None:
        self._autoencoder, self._text, self.z = autoencoder, text, z

    def decode(self, points: Tensor) -> list[Decoding]:
        texts = [self._write(tokens)[0] for tokens in self._generate(points[:, 0])]
        return [(Edit(0, len(self._text), self._text, text),) if text != self._text else () for text in texts]

    def soft_decode(self, point: Tensor) -> SoftDecoding:
        [tokens] = self._generate(point)
        return SoftDecoding(
            *self._write(tokens), self._autoencoder.words, self._autoencoder.network.choices(point, tokens)
        )

    def _generate(self, points: Tensor) -> list[list[int]]:
        return self._autoencoder.network.generate(points, self._autoencoder.max_tokens - 2)

    def _write(self, tokens: Sequence[int]) -> tuple[str, list[tuple[int, int]]]:
        text, spans = "", []
        for spelling in map(self._autoencoder.spellings.__getitem__, tokens):
            text = (text + spelling).lstrip()
            spans.append((len(text) - len(spelling.lstrip()), len(text)))
        return text, spans
