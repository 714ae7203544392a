"""An HNSW index over word vectors, built once and kept in the cache."""

import logging
import os
from pathlib import Path
from typing import Any

from textattack_disp.files import cache_folder, cached, file_digest, replacing
from textattack_disp.models.vectors.table import Floats, WordVectors

# One thread builds the same graph every time.
_BUILD = {"M": 16, "efConstruction": 100, "indexThreadQty": 1}
# Estimates are averages that lie far from every word, so they need a wide search.
_SEARCH = {"efSearch": 600}


class NearestWords:
    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors
        self._index = _import_nmslib().init(method="hnsw", space="cosinesimil")
        cached(cache_folder() / f"hnsw-{vectors.fingerprint}.bin", self._load, self._build)
        self._index.setQueryTimeParams(_SEARCH)

    def _load(self, path: Path) -> Any:
        # nmslib trusts its file, and crashes on a damaged one.
        checksum = path.with_suffix(".sha256")
        if not (path.exists() and checksum.exists() and checksum.read_bytes() == file_digest(path).encode()):
            return None
        self._index.loadIndex(str(path))
        return self._index

    def _build(self, path: Path) -> Any:
        logging.getLogger(__name__).info("Indexing %d word vectors (once)", len(self.vectors.words))
        self._index.addDataPointBatch(self.vectors.matrix)
        self._index.createIndex(_BUILD)
        with replacing(path) as scratch:
            self._index.saveIndex(str(scratch))
        path.with_suffix(".sha256").write_bytes(file_digest(path).encode())
        return self._index

    def __call__(self, queries: Floats) -> list[str]:
        return [self.vectors.words[self._index.knnQuery(query, k=1)[0][0]] for query in queries]


def _import_nmslib() -> Any:
    """Its wheel's native code advises building from source on every import, straight to standard error."""
    stderr, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 2)
    try:
        import nmslib
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(sink)
    return nmslib
