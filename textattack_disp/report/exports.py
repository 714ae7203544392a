"""A run's tables as Markdown or LaTeX, and its adversarial texts as CSV or JSON Lines."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import regex

from textattack_disp.errors import InputError
from textattack_disp.files import replacing
from textattack_disp.report.tables import Table
from textattack_disp.results.trials import Trial

_MARKDOWN = regex.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=//)|(?<=www)\.")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's \\, these would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
}
# A spreadsheet runs a cell that starts with one of these.
_FORMULA = regex.compile(r"[\t\r]|\s*[=+\-@]")


def as_markdown(tables: Iterable[Table], warnings: Iterable[str], findings: Iterable[tuple[str, str]]) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    blocks = [f"**{escape(topic)}:** {escape(text)}" for topic, text in findings]
    blocks += [f"> **Warning:** {escape(note)}" for note in warnings]
    for table in tables:
        rule = ["---"] * table.names + ["---:"] * (len(table.header) - table.names)
        rows = [map(escape, table.header), rule, *(map(escape, row) for row in table.rows)]
        blocks += [f"## {table.title}", escape(table.caption), "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join(blocks) + "\n"


def as_latex(tables: Iterable[Table], warnings: Iterable[str]) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    lines = [r"% Needs \usepackage{booktabs}.", *(rf"\paragraph{{Warning.}} {escape(note)}" for note in warnings)]
    for table in tables:
        header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (table.header, *table.rows))
        lines += [
            "",
            r"\begin{table}\centering\small",
            rf"\caption{{{escape(table.title)}. {escape(table.caption)}}}",
            rf"\begin{{tabular}}{{{'l' * table.names}{'r' * (len(table.header) - table.names)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def write_texts(trials: Iterable[Trial], class_names: Sequence[str], path: Path) -> int:
    """Each different text that turned a right prediction wrong, with the data's own label. Returns how many."""
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"{path}: the adversarial texts are written as .csv or .jsonl")
    written = 0
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        for written, row in enumerate(_adversarial_rows(trials, class_names), start=1):
            if path.suffix.lower() == ".jsonl":
                file.write(json.dumps(row) + "\n")
                continue
            if written == 1:
                table.writerow(row)
            table.writerow(
                f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row.values()
            )
    return written


def _adversarial_rows(trials: Iterable[Trial], class_names: Sequence[str]) -> Iterator[dict[str, Any]]:
    seen = set()
    for trial in trials:
        key = trial.example, hash(tuple(trial.perturbed))
        if trial.outcome == "fooled" and trial.perturbed != trial.original and key not in seen:
            seen.add(key)
            yield {
                **dict(zip(("text", "text_pair"), trial.perturbed, strict=False)),
                "label": trial.label if trial.data_label is None else trial.data_label,
                "label_name": class_names[trial.label],
                "example": trial.example,
                **trial.cell._asdict(),
            }
