"""The table of runs on other kinds of victim."""

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure

_FIGURES = ("clean_accuracy", "false_positive_rate", "clean_accuracy_of_attacked", "worst_case_accuracy")


def other_victims() -> str:
    header = ["victim", "data", "attack", "n", "clean", "false positives", "attacked rows, clean", "under attack"]
    return markdown(
        [*header, "predictions equal to the library's"],
        (
            [
                *(run["victim"], run["data"].removesuffix(".jsonl.gz"), f"`{run['attack']}`"),
                f"{run['n']:,}" + (f", {run['attacked']} attacked" if run["attacked"] < run["n"] else ""),
                *(figure(run, name) for name in _FIGURES),
                f"{run['agreed']:,} of {run['checked']:,}" if "agreed" in run else "",
            ]
            for run in (result(f"victim-{name}") for name in ("moderation", "intents", "llm"))
        ),
    )


TABLES = (other_victims,)
