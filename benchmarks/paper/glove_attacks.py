"""The two word attacks with GloVe's words, which are more and rarer than the default ones."""

from functools import cache
from typing import Any

from benchmarks.common import data_file
from benchmarks.paper.models import GLOVE
from textattack_disp.attacks import DispEmbed, DispRandom
from textattack_disp.vectors.table import WordVectors, read_word2vec


@cache
def _glove() -> WordVectors:
    return read_word2vec(data_file(GLOVE))


def random(model_wrapper: Any) -> Any:
    return DispRandom.build(model_wrapper, vectors=_glove(), seed=0)


def embed(model_wrapper: Any) -> Any:
    return DispEmbed.build(model_wrapper, vectors=_glove(), seed=0)
