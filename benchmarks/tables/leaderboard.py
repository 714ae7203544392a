"""The leaderboard, and what `harden` gains."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from statistics import fmean, median_low
from string import ascii_uppercase
from typing import NamedTuple

from benchmarks.leaderboard.figures import Scores, are_apart, gain, groups, share, text_count
from benchmarks.leaderboard.plan import FEWEST_TEXTS, TASKS, Cell, Task
from benchmarks.leaderboard.summaries import Outcome, Summary
from benchmarks.tables.parts import markdown
from textattack_disp.results.bootstrap import ratio
from textattack_disp.results.statistics import Figure
from textattack_disp.results.wording import exact, listed


class Column(NamedTuple):
    title: str
    measured: str
    outcome: str = "right"
    digits: int = 0


_TITLES = {"sms_spam": "Spam", "injection": "Prompt injection", "offensive": "Abuse", "sst2": "SST-2"}
_FILTERS = ("sms_spam", "injection", "offensive")
_ATTACKED = (
    Column("1 try", "evader", "right after 1"),
    Column("10 tries", "evader", "right after 10"),
    Column("100 tries", "evader"),
    Column("`standard`", "standard"),
)
_FALSE_POSITIVES, _GUARANTEED = (
    Column("false positives", "harmless", digits=1),
    Column("guaranteed", "clean", "guaranteed"),
)
_OF_A_FILTER = (Column("recall", "clean"), _FALSE_POSITIVES, *_ATTACKED, _GUARANTEED)
_OF_A_CLASSIFIER = (
    Column("clean", "clean", digits=1),
    Column("rejected", "clean", "rejected", digits=1),
    *_ATTACKED,
    Column("replay", "replay"),
)


@cache
def _summary(task: Task) -> Summary:
    return Summary(task)


def _outcomes(task: Task, row: str, column: str) -> list[Outcome]:
    """None for a cell that is too small to show."""
    outcomes = _summary(task).outcomes(Cell(task, row, column))
    return outcomes if len(outcomes) >= FEWEST_TEXTS else []


@cache
def _usual_size(task: Task, column: str) -> int:
    return median_low([size for row in task.rows if (size := len(_outcomes(task, row, column)))] or [0])


def _compared(task: Task, row: str, column: str) -> list[Outcome]:
    """A row that has more texts than most is cut to theirs, so that it can be compared by eye."""
    return _outcomes(task, row, column)[: _usual_size(task, column)]


def _scores(task: Task) -> Scores:
    """The mean of the four adaptive attacks, for each text that has met them all."""
    scores = {}
    for row in task.rows:
        levels = [[found[level.outcome] for found in _compared(task, row, level.measured)] for level in _ATTACKED]
        scores[row] = list(map(fmean, zip(*levels, strict=False)))
    return {row: found for row, found in scores.items() if found}


def _name(task: Task, row: str) -> str:
    model, defense = task.split(row)
    parts = [model] * (model != "victim") + [f"`{defense}`"] * (defense != "none")
    return " + ".join(parts) or "no defence"


def _figure(task: Task, row: str, column: Column) -> str:
    found = share(_compared(task, row, column.measured), column.outcome)
    if found and column == _FALSE_POSITIVES:
        found = Figure(1 - found.value, 1 - found.high, 1 - found.low)
    # Most defences never reject or guarantee a text, and an interval would suggest that they might.
    is_never = found and not found.value and column.outcome in ("rejected", "guaranteed")
    return "0" if is_never else exact(found, digits=column.digits)


def _size(texts: int) -> str:
    return f"*n = {texts:,}*" if texts else ""


def _cost(task: Task, row: str) -> str:
    if (defense := task.split(row)[1]) == "none":
        return "1"
    found = ratio([(outcome["ms"], outcome["bare ms"]) for outcome in _outcomes(task, defense, "cost")])
    return exact(found, 1, 0 if found and found.value >= 10 else 1)


def _ranked(task: Task, columns: Sequence[Column]) -> list[list[str]]:
    """The task's heading, with the texts in each column, and then its rows."""
    letters = {
        row: letter for letter, group in zip(ascii_uppercase, groups(_scores(task)), strict=False) for row in group
    }
    rows = [*letters, *(row for row, sizes in task.rows.items() if row not in letters and "evader" in sizes)]
    sizes = {(row, column): text_count(_compared(task, row, column.measured)) for row in rows for column in columns}
    most = {column: max(sizes[row, column] for row in rows) for column in columns}
    lines = [["", f"**{_TITLES[task.name]}**", *(_size(most[column]) for column in columns), ""]]
    for row in rows:
        cells = [
            _figure(task, row, column) + (f" {_size(n)}" if 0 < (n := sizes[row, column]) < most[column] else "")
            for column in columns
        ]
        lines.append([letters.get(row, ""), _name(task, row), *cells, _cost(task, row)])
    return lines


def _separated(task: Task) -> str:
    """The longest run of groups in which every row is clearly ahead of every later group's."""
    scores = _scores(task)
    found = dict(zip(ascii_uppercase, groups(scores), strict=False))
    runs = (run for size in range(len(found), 1, -1) for run in combinations(found, size))
    apart = next((r for r in runs if all(are_apart(scores, found[a], found[b]) for a, b in combinations(r, 2))), ())
    if len(found) < 2:
        return f"- {_TITLES[task.name]}: the paired intervals separate no rows.\n"
    said = f"- {_TITLES[task.name]}: the paired intervals give {len(found)} groups."
    if apart:
        said += f" Among {listed(apart)}, every row is clearly ahead of all the rows of the later groups."
    return f"{said}\n"


def _board(names: Sequence[str], columns: Sequence[Column]) -> str:
    tasks = [TASKS[name] for name in names]
    header = ["group", "", *(column.title for column in columns), "cost"]
    table = markdown(header, (line for task in tasks for line in _ranked(task, columns)))
    return f"{table}\n{''.join(map(_separated, tasks))}"


def filters() -> str:
    return _board(_FILTERS, _OF_A_FILTER)


def classifier() -> str:
    return _board(["sst2"], _OF_A_CLASSIFIER)


_GAINS = (
    ("clean", "clean", "none"),
    ("the worst of 42 remarks", "remarks", "none"),
    ("the worst of 42 sentences", "sentences", "none"),
    ("word-level replay", "replay-words", "none"),
    ("word-level replay, behind `mend`", "replay-words", "mend"),
    ("`synonym`", "synonym", "none"),
    ("`standard`", "standard", "none"),
    ("`standard`, behind `doubt`", "standard", "doubt"),
)


def hardening_gains() -> str:
    lines = []
    for title, name in (("SST-2, DistilBERT", "sst2"), ("AG News, MiniLM", "ag_news")):
        lines.append([f"**{title}**", *[""] * 4])
        for texts, column, defense in _GAINS:
            rows = defense, "hardened" if defense == "none" else f"hardened+{defense}"
            before, after = (_outcomes(TASKS[name], row, column) for row in rows)
            if shared := min(len(before), len(after)):
                figures = share(before[:shared]), share(after[:shared]), gain(after, before)
                lines.append([texts, f"{text_count(after[:shared]):,}", *map(exact, figures)])
    return markdown(["", "n", "original", "hardened", "gain"], lines)


def headline() -> str:
    """Each task's model with no defence, and with the one that leads its table."""
    lines, shown = [], (_ATTACKED[1], _ATTACKED[3])
    for task in map(TASKS.__getitem__, _TITLES):
        clean, errors = (_OF_A_CLASSIFIER if task.blocked is None else _OF_A_FILTER)[:2]
        for row in dict.fromkeys(["none", *(group[0] for group in groups(_scores(task))[:1])]):
            attacked = [f"{_figure(task, row, c)} {_size(len(_compared(task, row, c.measured)))}" for c in shown]
            title = _TITLES[task.name] if row == "none" else ""
            lines.append([title, _name(task, row), _figure(task, row, clean), _figure(task, row, errors), *attacked])
    return markdown(["", "", "clean", "false positives or rejections", "after 10 tries", "under `standard`"], lines)


TABLES = (filters, classifier, hardening_gains, headline)
