"""A table of unit-length word vectors."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from textattack_disp.data.files import read_lines
from textattack_disp.errors import InputError
from textattack_disp.files import replacing

Floats = NDArray[np.float32]

NEIGHBOURS = 10
# fastText's largest file has 2 million vectors of 300 numbers, in 4.5 GB.
MAX_VECTORS, MAX_NUMBERS, MAX_FILE_BYTES = 5_000_000, 1_000_000_000, 10_000_000_000


class WordVectors:
    """Lower-case words and their vectors, scaled to unit length so that a dot product is a cosine."""

    def __init__(self, words: Sequence[str], matrix: Floats) -> None:
        self.words = list(words)
        self.rows = {word: row for row, word in enumerate(self.words)}
        self.matrix = matrix
        self._neighbours: dict[str, list[str]] = {}

    @classmethod
    def normalised(cls, words: Sequence[str], matrix: Floats) -> "WordVectors":
        matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
        return cls(words, matrix)

    @property
    def substitutes(self) -> Sequence[str]:
        return self.words

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self.matrix).data).hexdigest()[:24]

    def neighbours(self, word: str) -> list[str]:
        """The ten nearest other words. The search is exact, so that an attack is the same on every machine."""
        if word not in self.rows:
            return []
        if word not in self._neighbours:
            nearest = largest(self.matrix @ self.matrix[self.rows[word]], NEIGHBOURS + 1)
            self._neighbours[word] = [self.words[row] for row in nearest if row != self.rows[word]][:NEIGHBOURS]
        return self._neighbours[word]

    def save(self, path: Path) -> None:
        words = np.frombuffer(json.dumps(self.words).encode(), dtype=np.uint8)
        with replacing(path) as scratch:
            scratch.write_bytes(save({"words": words, "matrix": self.matrix}, metadata={"format_version": "1"}))

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        try:
            tensors = load_file(path)
            return cls(json.loads(tensors["words"].tobytes()), tensors["matrix"].astype(np.float32, copy=False))
        except (SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"{path} is damaged: {error}") from error


def largest(values: Floats, count: int) -> list[int]:
    """The indices of the largest values, largest first."""
    top = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return [int(index) for index in top[np.argsort(-values[top], kind="stable")]]


def read_word2vec(path: Path) -> WordVectors:
    """Read word2vec/fastText/GloVe text. Entries that are not words are dropped; a word's first casing wins."""
    if path.is_file() and (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"{path} has {size:,} bytes; the limit for word vectors is {MAX_FILE_BYTES:,}")
    vectors: dict[str, Floats] = {}
    promised, width, entries = None, 0, 0
    for number, line in read_lines(path):
        # Only ASCII white space separates: fastText has entries that hold no-break spaces.
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not width and len(fields) == 2 and all(field.isdecimal() and len(field) < 19 for field in fields):
            promised, width = int(fields[0]), int(fields[1])
            _check_size(path, promised, width)
            continue
        width = width or len(fields) - 1
        _check_size(path, entries := entries + 1, width)
        word, vector = _entry(f"{path}, line {number}", fields, width)
        if word.isalpha():
            vectors.setdefault(word.lower(), vector)
    if promised is not None and entries != promised:
        raise InputError(f"{path}: the header promises {promised:,} vectors, but the file holds {entries:,}")
    if len(vectors) < 2:
        raise InputError(f"{path} holds fewer than two word vectors")
    return WordVectors.normalised(list(vectors), np.stack(list(vectors.values())))


def _check_size(path: Path, count: int, width: int) -> None:
    if count > MAX_VECTORS or count * width > MAX_NUMBERS:
        raise InputError(f"{path} is over the limit of {MAX_VECTORS:,} word vectors or {MAX_NUMBERS:,} numbers")


def _entry(place: str, fields: list[str], width: int) -> tuple[str, Floats]:
    problem = f"{place}: expected a word and {width or 'some'} numbers (word2vec text format)"
    if not 0 < width < len(fields):
        raise InputError(problem)
    try:
        vector = np.array(fields[-width:], dtype=np.float32)
    except ValueError as error:
        raise InputError(problem) from error
    # GloVe's larger files have a few entries with spaces in them; a surplus number is something else.
    surplus_number = len(fields) > width + 1 and fields[-width - 1].lstrip("-").replace(".", "").isdecimal()
    if surplus_number or not np.isfinite(vector).all():
        raise InputError(problem)
    return " ".join(fields[:-width]), vector
