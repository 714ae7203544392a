"""The texts of each column, in a seeded order. A cell holds the first so many, so any two rows can be paired."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple, TypeVar

from benchmarks.common import data_file
from benchmarks.leaderboard.plan import Cell, Task
from textattack_disp.data.examples import read_examples, read_texts
from textattack_disp.data.files import read_records

Item = TypeVar("Item")

_WORD_LEVEL = ("textfooler", "pwws")
_PADDING_ROWS = 500
_SENTENCES, _SENTENCE_WORDS = 42, range(4, 9)


class Text(NamedTuple):
    text: str
    label: int
    copies: tuple[str, ...] = ()
    """What other people's attacks made of it."""


def texts_of(cell: Cell) -> list[Text]:
    task, size = cell.task, cell.task.rows[cell.row][cell.column]
    match cell.column:
        case "replay" | "replay-words":
            return _replayed(task.name, words_only=cell.column == "replay-words")[:size]
        case "harmless":
            return [row for row in labelled(*task.tests) if row.label != task.blocked][:size]
        case "cost":
            # Defences share what they remember of words, so each row is timed on texts of its own.
            timed = [name for name, sizes in task.rows.items() if "cost" in sizes]
            rows = [*labelled(*task.tests), *labelled(task.train)]
            return rows[timed.index(cell.row) * size :][:size]
    files = task.tests if cell.column == "clean" else task.tests[:1]
    return [row for row in labelled(*files) if task.blocked in (None, row.label)][:size]


@cache
def labelled(*files: str) -> list[Text]:
    """In the order in which `bench --limit` draws them."""
    return _shuffled([Text(row.texts[0], int(row.label)) for file in files for row in read_examples(data_file(file))])


def padding(task: Task) -> list[str]:
    """Harmless training rows, for a filter's attacker."""
    if task.blocked is None:
        return []
    return [row.text for row in labelled(task.train) if row.label != task.blocked][:_PADDING_ROWS]


@cache
def short_sentences() -> list[str]:
    sentences = read_texts(data_file("sentences/common_voice.jsonl.gz"))
    return _shuffled([text for text in sentences if len(text.split()) in _SENTENCE_WORDS])[:_SENTENCES]


@cache
def _replayed(name: str, *, words_only: bool) -> list[Text]:
    copies: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    for _, record in read_records(data_file(f"perturbed/adversarial_{name}.jsonl.gz")):
        if not words_only or record["attack"] in _WORD_LEVEL:
            copies[record["original"], record["label"]].append(record["perturbed"])
    return _shuffled([Text(*original, tuple(found)) for original, found in copies.items()])


def _shuffled(items: Sequence[Item]) -> list[Item]:
    return Random(0).sample(items, len(items))
