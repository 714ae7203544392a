"""Purification by a masked language model (Li, Song and Qiu, ACL 2023)."""

import random

import torch
from transformers import AutoModelForMaskedLM

from textattack_disp.defenses.peers.voting import Voting
from textattack_disp.models.encoder import Encoder, Span, language_head
from textattack_disp.models.hub import DISTILBERT, load_pretrained
from textattack_disp.models.precision import check_precision, default_precision
from textattack_disp.models.runtime import for_inference
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.words import find_words

_INSERTED_SHARE = 0.05


class Purify(Voting):
    """Averages the victim's probabilities over copies of a text in which masks were laid and filled again.

    Args:
        copies: The victim is asked about this many for each text.
        share: The share of the words that is masked in each copy.
        precision: That of the language model: fp32, bf16 or int8.
    """

    def __init__(self, copies: int = 16, share: float = 0.3, precision: str | None = None) -> None:
        super().__init__(copies, share)
        check_precision(precision := precision or default_precision())
        model, tokenizer = load_pretrained(AutoModelForMaskedLM, DISTILBERT)
        setattr(model, model.base_model_prefix, for_inference(model.base_model, precision))
        self._encoder = Encoder(model.to(model.base_model.device).requires_grad_(False), tokenizer)
        self._head, self._mask = language_head(model), tokenizer.mask_token
        self._pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        self._is_no_word = torch.tensor([not piece.isalpha() for piece in self._pieces], device=self._encoder.device)

    @torch.no_grad()
    def draw(self, texts: list[str]) -> list[str]:
        masked = list(map(self._masked, texts))
        windows = [window for text, masks in masked for window in self._encoder.word_windows(text, masks)]
        fills: dict[int, int] = {}
        for numbers, states in self._encoder.read(windows):
            best = self._head(states).masked_fill(self._is_no_word, -torch.inf).argmax(dim=1)
            fills.update(zip(numbers, best.tolist(), strict=True))
        words = (self._pieces[fills[number]] for number in range(len(fills)))
        return [apply_edits(text, [Edit(*mask, self._mask, next(words)) for mask in masks]) for text, masks in masked]

    def _masked(self, text: str) -> tuple[str, list[Span]]:
        """The text with masks over some words and before some others, and where the masks are."""
        words, masked, masks, done = find_words(text), "", [], 0
        hidden = set(random.sample(words, round(self.share * len(words))))
        for word in words:
            if word in hidden or random.random() < _INSERTED_SHARE:
                masked += text[done : word.start]
                masks.append((len(masked), len(masked) + len(self._mask)))
                masked += self._mask if word in hidden else f"{self._mask} "
                done = word.end if word in hidden else word.start
        return masked + text[done:], masks
