"""The default word vectors: a sentence encoder run once over the commonest English words."""

import logging
from functools import cache
from pathlib import Path

import numpy as np
import torch

from textattack_disp.errors import InputError
from textattack_disp.files import cache_folder, cached
from textattack_disp.models.encoder import Encoder, Window
from textattack_disp.models.hub import MINILM, load_pretrained
from textattack_disp.models.runtime import for_inference
from textattack_disp.models.vectors.table import WordVectors
from textattack_disp.text.dictionary import dictionary_words

# Trained artifacts refer to the vectors by this name, so a different recipe needs a new name.
DEFAULT_VECTORS = "minilm-30k-v1"
_SIZE = 30_000


@cache
def default_vectors() -> WordVectors:
    return cached(cache_folder() / f"{DEFAULT_VECTORS}.safetensors", _load, _build_at)


def _load(path: Path) -> WordVectors | None:
    try:
        return WordVectors.load(path)
    except (FileNotFoundError, InputError):
        return None


def _build_at(path: Path) -> WordVectors:
    logging.getLogger(__name__).info("Building the default word vectors (once)")
    vectors = _build()
    vectors.save(path)
    return vectors


@torch.inference_mode()
def _build() -> WordVectors:
    from transformers import AutoModel
    from wordfreq import iter_wordlist

    # The frequency list alone would bring in common misspellings.
    words = [word for word in iter_wordlist("en") if word.isalpha() and word in dictionary_words()][:_SIZE]
    model, tokenizer = load_pretrained(AutoModel, MINILM)
    encoder = Encoder(for_inference(model), tokenizer)
    windows = [Window(ids, [(0, len(ids))]) for ids in tokenizer(words).input_ids]
    matrix = np.empty((len(words), encoder.width), dtype=np.float32)
    for rows, states in encoder.read(windows):
        matrix[rows] = torch.nn.functional.normalize(states, dim=1).cpu().numpy()
    # Single words share a large common direction, which would make a few of them near to all.
    return WordVectors.normalised(words, matrix - matrix.mean(axis=0))
