"""Whether the attacks keep the true label, and how fast they run."""

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure


def labels() -> str:
    lines = [
        [
            f"`{name}`",
            f"{figure(row, 'success_rate', digits=0)} *n = {row['attacked']}*",
            f"{figure(row, 'label_kept', digits=0)} *n = {row['n']}*",
            " / ".join(figure(row, f"{text}_has_data_label", digits=0) for text in ("original", "success")),
        ]
        for name, row in result("labels")["attacks"].items()
    ]
    evader = result("evader-labels")
    lines.append(["`evader`", "", f"{figure(evader, 'kept', digits=0)} *n = {evader['n']}*", ""])
    return markdown(["", "succeeds", "keeps the label", "has the data's label, before / after"], lines)


def speed() -> str:
    lines = (
        [f"`{r['attack']}`", r["wrapper"], r["precision"], r["n"], r["same_texts"], figure(r, "ratio", scale=1)]
        for r in result("speed")["textattack"]
    )
    return markdown(["attack", "TextAttack's wrapper", "our precision", "n", "same result", "times faster"], lines)


def audit_time() -> str:
    lines = (
        [row["victim"].split("/")[0], row["data"].split("/")[0], row["n"], figure(row, "ratio", digits=0)]
        for row in result("speed")["audits"]
    )
    return markdown(["model", "data", "n", "% of the time in the model"], lines)


TABLES = (labels, speed, audit_time)
