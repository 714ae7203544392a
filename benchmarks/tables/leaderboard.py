"""The leaderboard, and what `harden` gains."""

from typing import Any

from benchmarks.leaderboard.cells import Cell, accuracy, gain, outcomes_of
from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure
from textattack_disp.results.statistics import proportion

_COLUMNS = {"standard": "adaptive `standard`", "synonym": "adaptive `synonym`", "replay": "replay", "clean": "clean"}
_TITLES = {"AT": "AT", "hardened": "hardened", "hardened+mend": "hardened, behind `mend`"}


def _rows(task: str = "sst2") -> dict[str, dict[str, Cell]]:
    """Best first, by the lower end of the worst case's interval, so that a small sample gains nothing by luck."""
    rows = result(f"leaderboard-{task}")["rows"]

    def merit(name: str) -> list[float]:
        return [-accuracy(rows[name][column])["share_interval"][0] for column in _COLUMNS if column in rows[name]]

    return {name: rows[name] for name in sorted(rows, key=merit)}


def _title(name: str) -> str:
    return _TITLES.get(name, f"`{name}`")


def _shown(figures: dict[str, Any], usual: int | None = None) -> str:
    return figure(figures, "share") + ("" if usual in (None, figures["n"]) else f", n = {figures['n']}")


def leaderboard() -> str:
    rows = _rows()
    sizes = {column: accuracy(rows["none"][column])["n"] for column in _COLUMNS}
    lines = [
        [
            _title(name),
            *(_shown(accuracy(rows[name][c]), sizes[c]) if c in rows[name] else "" for c in _COLUMNS),
            "1" if name == "none" else figure(rows[name].get("cost", {}), "ratio", 1),
        ]
        for name in rows
    ]
    return markdown(["", *(f"{title}, n = {sizes[column]}" for column, title in _COLUMNS.items()), "cost"], lines)


def hardening_gains() -> str:
    rows, lines = _rows(), []
    for title, column, name in (
        ("clean", "clean", "hardened"),
        ("clean", "clean", "hardened+mend"),
        ("adaptive `synonym`", "synonym", "hardened"),
        ("adaptive, counter-fitted synonyms", "counter-fitted", "hardened"),
        ("adaptive, other remarks", "other-remarks", "hardened+mend"),
        ("replay, word-level", "replay-words", "hardened"),
        ("replay, word-level", "replay-words", "hardened+mend"),
    ):
        if not (after := rows.get(name, {}).get(column)):
            continue
        before = rows["none"][column]
        figures = accuracy(before), accuracy(after), gain(after, before)
        lines.append([title, _title(name), f"{figures[0]['n']:,}", *map(_shown, figures)])
    return markdown(["texts", "model", "n", "`none`", "that model", "gain, paired"], lines)


def peers() -> str:
    rows, lines = _rows(), []
    for name in ("none", "fgws", "rsv", "purify"):
        weak, strong = (rows.get(name, {}).get(column) for column in ("textfooler-style", "standard"))
        if not (weak and strong):
            continue
        figures = accuracy(weak), accuracy(strong, within=weak), gain(weak, strong)
        lines.append([_title(name), figures[0]["n"], *map(_shown, figures), f"{strong['queries']:.0f}"])
    return markdown(["", "n", "`textfooler-style`", "`standard`", "fall, paired", "`standard`'s queries"], lines)


def moderation() -> str:
    lines, header = [], [""]
    for name, cells in _rows("moderation").items():
        clean = list(zip(outcomes_of(cells["clean"]).values(), cells["clean"]["labels"].split(), strict=True))
        caught = [right for (right, _), label in clean if label == "1"]
        alarms = [1 - right for (right, _), label in clean if label == "0"]
        figures = {f"recall, {_COLUMNS['standard']}": accuracy(cells["standard"])}
        for title, hits in (("recall, clean", caught), ("false positives", alarms)):
            figures[title] = {"n": len(hits)} | proportion("share", sum(hits), len(hits))
        header = ["", *(f"{title}, n = {own['n']}" for title, own in figures.items())]
        lines.append([_title(name), *map(_shown, figures.values())])
    return markdown(header, lines)


def hardening_parts() -> str:
    run = result("hardening")
    return markdown(
        [f"n = {run['n']}", "clean", "under attack", "gain over the search alone, paired"],
        ([name, *(figure(row, key) for key in ("clean", "accuracy", "gain"))] for name, row in run["variants"].items()),
    )


TABLES = (leaderboard, hardening_gains, peers, moderation, hardening_parts)
