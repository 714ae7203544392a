"""`synonym`'s search and limit, over sources of synonyms that `harden` never draws on."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from random import Random
from typing import Any

from textattack.shared import AttackedText

from benchmarks.common import data_file
from benchmarks.paper.models import GLOVE
from textattack_disp.attacks.changes import Change, Changes, Menu, Slot
from textattack_disp.attacks.disguise import unlikeliness
from textattack_disp.attacks.members import MenuMember, lone_attack
from textattack_disp.data.files import read_records
from textattack_disp.harden.alternatives import Alternatives
from textattack_disp.models.vectors.table import read_word2vec
from textattack_disp.text.words import Word, is_content_word, match_case

_PASSES = ((2, 6), (6, 26))


class Neighbours(Changes):
    def __init__(self, neighbours: Callable[[str], Sequence[str]]) -> None:
        self._neighbours = neighbours

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        content = sorted((word for word in words if is_content_word(word.text)), key=unlikeliness)
        return Menu([Slot(word.start, word.end, partial(self._options, word)) for word in content])

    def _options(self, word: Word) -> list[Change]:
        others = self._neighbours(word.text.lower())
        return [Change(word.start, word.end, match_case(other, word.text), "synonym") for other in others]


def counter_fitted_attack(model_wrapper: Any) -> Any:
    """The synonyms of Mrkšić et al. (2016), which TextFooler uses."""
    records = read_records(data_file("vectors/counter_fitted_neighbours.jsonl.gz"))
    synonyms = {record["word"]: record["neighbours"] for _, record in records}
    return _attack(model_wrapper, lambda word: synonyms.get(word, []))


def glove_attack(model_wrapper: Any) -> Any:
    """GloVe puts opposites close together, so those are left out."""
    vectors, alternatives = read_word2vec(data_file(GLOVE)), Alternatives()
    return _attack(model_wrapper, cache(lambda word: alternatives.keeping_sense(word, vectors.neighbours(word))))


def _attack(model_wrapper: Any, neighbours: Callable[[str], Sequence[str]]) -> Any:
    changes = Neighbours(neighbours)
    return lone_attack(model_wrapper, changes, MenuMember("synonym", changes, _PASSES, label_queries=100), seed=0)
