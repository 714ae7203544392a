"""The oracle over counter-fitted synonyms (Mrkšić et al., 2016), a source that no shipped defence was trained on."""

from typing import Any

from benchmarks.common import data_file
from textattack_disp.attacks import DispEmbed
from textattack_disp.data.files import read_records


class CounterFitted:
    def __init__(self) -> None:
        records = read_records(data_file("vectors/counter_fitted_neighbours.jsonl.gz"))
        self._synonyms: dict[str, list[str]] = {record["word"]: record["neighbours"] for _, record in records}
        self.substitutes = list(self._synonyms)

    def neighbours(self, word: str) -> list[str]:
        return self._synonyms.get(word, [])


def build(model_wrapper: Any) -> Any:
    return DispEmbed.build(model_wrapper, vectors=CounterFitted(), seed=0)
