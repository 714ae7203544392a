"""How often two tokens stood side by side in the training text. It knows the set phrases that a small LM lacks."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex
import torch
from numpy.typing import NDArray
from torch import Tensor

from textattack_disp.papers.channel.reading import lexicon_key

_TOKEN = regex.compile(r"\w+(?:'\w+)*|[^\w\s-]")
_EDGE = "."
_MIN_COUNT = 2
_NEAR_CHARACTERS = 40


@dataclass(frozen=True)
class PairCounts:
    """Pairs are kept as sorted 31-bit hashes: smaller than the words, and not a list of the text's phrases."""

    hashes: NDArray[np.int32]
    counts: NDArray[np.int16]

    @classmethod
    def of(cls, texts: Iterable[str], earlier: "PairCounts | None" = None) -> "PairCounts":
        seen = Counter(_hash(*pair) for text in texts for pair in pairwise([_EDGE, *_tokens(text), _EDGE]))
        kept = Counter({key: count for key, count in seen.items() if count >= _MIN_COUNT})
        if earlier:
            kept.update(dict(zip(earlier.hashes.tolist(), earlier.counts.tolist(), strict=True)))
        hashes = sorted(kept)
        counts = np.minimum([kept[key] for key in hashes], np.iinfo(np.int16).max)
        return cls(np.array(hashes, dtype=np.int32), counts.astype(np.int16))

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor]) -> "PairCounts":
        return cls(tensors["hashes"].numpy(), tensors["counts"].numpy())

    def tensors(self) -> dict[str, Tensor]:
        return {"hashes": torch.from_numpy(self.hashes), "counts": torch.from_numpy(self.counts)}

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.int16]:
        wanted = np.array([_hash(*pair) for pair in pairs], dtype=np.int32)
        if not len(self.hashes):
            return np.zeros(len(pairs), dtype=np.int16)
        places = np.minimum(np.searchsorted(self.hashes, wanted), len(self.hashes) - 1)
        return np.where(self.hashes[places] == wanted, self.counts[places], 0)


def tokens_around(text: str, start: int, end: int) -> tuple[str, str]:
    before, after = _tokens(text[max(0, start - _NEAR_CHARACTERS) : start]), _tokens(text[end : end + _NEAR_CHARACTERS])
    return before[-1] if before else _EDGE, after[0] if after else _EDGE


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(lexicon_key(text))


def _hash(left: str, right: str) -> int:
    return zlib.crc32(f"{left} {right}".encode(errors="surrogatepass")) >> 1
