"""Judges of meaning: sentence encoders, and an entailment model."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from textattack_disp.errors import InputError, first_line, safe_cause
from textattack_disp.models.classifier import Classifier
from textattack_disp.models.encoder import Encoder, Window
from textattack_disp.models.hub import ENTAILMENT, MINILM, Source, load_pretrained
from textattack_disp.models.runtime import best_device, for_inference, tokenizable

# From texts to unit vectors.
Embed = Callable[[Sequence[str]], Tensor]

_MAX_TOKENS = 256
# The version that TextAttack's recipes load, and that their thresholds were set for.
USE_URL = "https://tfhub.dev/google/universal-sentence-encoder/3"


class SentenceEncoder:
    def __init__(self, source: Source) -> None:
        from transformers import AutoModel

        model, tokenizer = load_pretrained(AutoModel, source, may_lack="pooler")
        self._encoder = Encoder(for_inference(model), tokenizer)
        self._source, self._cls, self._sep = source, tokenizer.cls_token_id, tokenizer.sep_token_id

    def __reduce__(self) -> tuple[Any, ...]:
        return (sentence_encoder, ()) if self._source == MINILM else (SentenceEncoder, (self._source,))

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """A unit vector for each text. A long text is the mean of its parts, so a change anywhere counts."""
        windows, owners, size = [], [], _MAX_TOKENS - 2
        for number, text in enumerate(texts):
            pieces = self._encoder.pieces(text)
            for start in range(0, max(1, len(pieces)), size):
                ids = [self._cls, *pieces[start : start + size], self._sep]
                windows.append(Window(ids, [(0, len(ids))]))
                owners.append(number)
        sums = torch.zeros(len(texts), self._encoder.width)
        for rows, states in self._encoder.read(windows):
            lengths = torch.tensor([[len(windows[row].ids)] for row in rows])
            sums.index_add_(0, torch.tensor([owners[row] for row in rows]), states.cpu() * lengths)
        return torch.nn.functional.normalize(sums, dim=1)


class UniversalSentenceEncoder:
    def __init__(self, url_or_folder: str) -> None:
        self.location = url_or_folder
        if "://" not in url_or_folder and not Path(url_or_folder, "saved_model.pb").is_file():
            raise InputError(
                f"unknown similarity {url_or_folder!r}; give minilm, none, use, a URL or a SavedModel folder"
            )
        try:
            import tensorflow_hub
        except ImportError as error:
            raise InputError("the Universal Sentence Encoder needs: pip install 'textattack-disp[use]'") from error
        try:
            self._model = tensorflow_hub.load(url_or_folder)
        except Exception as error:
            raise InputError(f"cannot load the sentence encoder {url_or_folder}: {first_line(error)}") from safe_cause(
                error
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return UniversalSentenceEncoder, (self.location,)

    def __call__(self, texts: Sequence[str]) -> Tensor:
        vectors = self._model([tokenizable(text) for text in texts])
        # Version 3 returns a dictionary.
        vectors = vectors["outputs"] if isinstance(vectors, dict) else vectors
        return torch.nn.functional.normalize(torch.tensor(vectors.numpy(), dtype=torch.float32), dim=1)


class Entailment:
    def __init__(self, source: Source) -> None:
        from transformers import AutoModelForSequenceClassification

        model, tokenizer = load_pretrained(AutoModelForSequenceClassification, source)
        classes = {name.lower(): index for index, name in model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= set(classes):
            raise InputError(f"{source.name} is no entailment model: its classes are {', '.join(classes)}")
        self._columns = [classes["entailment"], classes["contradiction"]]
        self._classifier = Classifier(model.to(best_device()), tokenizer, is_frozen=True)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        """For each premise and hypothesis, the probability of entailment and that of contradiction."""
        return torch.tensor(self._classifier.logits(pairs)).softmax(1)[:, self._columns] if pairs else torch.empty(0, 2)


@cache
def sentence_encoder() -> SentenceEncoder:
    return SentenceEncoder(MINILM)


def load_similarity(name: str) -> Embed | None:
    if name in ("minilm", "none"):
        return sentence_encoder() if name == "minilm" else None
    return UniversalSentenceEncoder(USE_URL if name == "use" else name)


@cache
def entailment() -> Entailment:
    return Entailment(ENTAILMENT)
