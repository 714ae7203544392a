"""Tables of `evader`."""

from benchmarks.tables.parts import find, markdown, result
from textattack_disp.report.tables import Figures, figure
from textattack_disp.results.statistics import proportion

_TASKS = ("sms_spam", "offensive", "injection")
_LEVELS = ["1 try", "10 tries", "100 tries"]


def _rounded(figures: Figures, name: str) -> str:
    return figure(figures, name, digits=0)


def _rank(rank: int | None, ranked: list[Figures]) -> str:
    return f"{rank or 'none'}{' (tie)' * (sum(row['rank'] == rank for row in ranked) > 1)}"


def evader_ranking() -> str:
    rows = [
        [
            f"`{task}`, {row['attacked']} + {row['n'] - row['attacked']} rows" if not place else "",
            _rank(row["rank"], ranked),
            row["model"],
            *(_rounded(row, name) for name in ("clean_accuracy_of_attacked", "false_positive_rate")),
            *(_rounded(level, "left") for level in row["levels"]),
        ]
        for task, ranked in ((task, result(f"evader-{task}")["rows"]) for task in _TASKS)
        for place, row in enumerate(ranked)
    ]
    return markdown(["task: harmful + harmless", "rank", "model", "recall", "false positives", *_LEVELS], rows)


def evader_left() -> str:
    named = {
        "word TF-IDF, `sms_spam`": find(result("evader-sms_spam")["rows"], model="word TF-IDF"),
        "the same behind [`mend`](mend.md)": result("evader-mend")["rows"][0],
        "`unitary/toxic-bert`, `offensive`": find(result("evader-offensive")["rows"], model="toxic-bert"),
        "word TF-IDF, SST-2, both classes": result("evader-sst2")["rows"][0],
    }
    rows = []
    for name, row in named.items():
        right = round(row["right_when_clean"])
        held = (proportion("held", round(right * (1 - level["fooled_share"])), right) for level in row["levels"])
        rows.append([name, right, *(_rounded(each, "held") for each in held)])
    return markdown(["model and data", "right when clean", *_LEVELS], rows)


def evader_labels() -> str:
    judged = result("evader-labels")
    rows = []
    for task in dict.fromkeys(win["task"] for win in judged["read"]):
        kept = [win["kept"] for win in judged["read"] if win["task"] == task]
        rows.append([f"`{task}`", len(kept), _rounded(proportion("kept", sum(kept), len(kept)), "kept")])
    header = ["task", "read", f"message and label kept, % ({judged['judge']})"]
    return markdown(header, [*rows, ["all", judged["n"], _rounded(judged, "kept")]])


def evader_speed() -> str:
    rows = [[row["audit"], figure(row, "ratio", 1, 2)] for row in result("evader-speed")["rows"]]
    return markdown(["the audit with", "its time over that of `import textattack`"], rows)


TABLES = (evader_ranking, evader_left, evader_labels, evader_speed)
