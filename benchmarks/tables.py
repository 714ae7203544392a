"""Rewrites the tables of the README and docs/results.md, and the threshold plot, from benchmarks/results/."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.common import RESULTS
from textattack_disp.defenses.names import NAMES
from textattack_disp.files import read_json_object
from textattack_disp.hook import RECIPES

ROOT = Path(__file__).parent.parent
PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md")
_MARKED = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_HEADINGS = [f"`{name}`" for name in NAMES]

Figures = Mapping[str, Any]


def result(name: str) -> dict[str, Any]:
    return read_json_object(RESULTS / f"{name}.json")


def figure(figures: Figures, name: str, scale: float = 100, digits: int = 1) -> str:
    if figures.get(name) is None:
        return ""
    value, low, high = (f"{scale * number:.{digits}f}" for number in (figures[name], *figures[f"{name}_interval"]))
    return f"{value} ({low}, {high})"


def find(rows: Iterable[Figures], **wanted: str) -> Figures:
    return next((row for row in rows if all(row[key] == value for key, value in wanted.items())), {})


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def across(rows: Sequence[Figures], name: str, *style: Any, **wanted: str) -> list[str]:
    return [figure(find(rows, defense=defense, **wanted), name, *style) for defense in NAMES]


def headline() -> str:
    transfer, adaptive = result("sst2")["defenses"], result("adaptive")["defenses"]
    return markdown(
        ["defence", "clean", "transfer attack", f"adaptive attack (n = {adaptive[0]['n']})"],
        (
            [
                f"`{row['defense']}`",
                figure(row, "clean_accuracy"),
                figure(row, "mean_accuracy"),
                figure(find(adaptive, defense=row["defense"], threat="adaptive"), "mean_accuracy") or "not measured",
            ]
            for row in transfer
        ),
    )


def accuracy() -> str:
    run = result("sst2")
    overall = {
        "mean of the five": "mean_accuracy",
        "right under all five": "worst_case_accuracy",
        "gain over `none`, paired": "gain",
        "change on clean text, paired": "clean_change",
        "share recovered": "share_recovered",
    }
    rows = [["clean", *across(run["defenses"], "clean_accuracy")]]
    rows += [[attack, *across(run["cells"], "accuracy", attack=attack)] for attack in RECIPES]
    rows += [[title, *across(run["defenses"], name)] for title, name in overall.items()]
    return markdown(["", *_HEADINGS], rows)


def detection() -> str:
    run = result("sst2")
    rows = [[f"F1, {attack}", *across(run["cells"], "f1", 1, 3, attack=attack)[1:]] for attack in RECIPES]
    rows.append(["F1, mean", *across(run["defenses"], "mean_f1", 1, 3)[1:]])
    rows += [[f"exact word, {a}", *across(run["cells"], "exactly_restored", 1, 3, attack=a)[1:]] for a in RECIPES]
    return markdown(["", *_HEADINGS[1:]], rows)


def other_attacks() -> str:
    titles = {
        **{f"perturbations-{count}": f"the five, {count} perturbations" for count in (2, 5)},
        "deepwordbug": "deepwordbug",
        "held-out-synonyms": "counter-fitted synonyms",
    }
    runs = {title: result(name)["defenses"] for name, title in titles.items()}
    return markdown(
        ["attack", "n", *_HEADINGS],
        ([title, rows[0]["n"], *across(rows, "mean_accuracy")] for title, rows in runs.items()),
    )


def adaptive() -> str:
    run = result("adaptive")
    columns = [
        {"defense": d, "threat": t} for d, t in (("none", "transfer"), ("channel", "transfer"), ("channel", "adaptive"))
    ]
    rows = [[a, *(figure(find(run["cells"], attack=a, **column), "accuracy") for column in columns)] for a in RECIPES]
    for title, name in (("mean of the five", "mean_accuracy"), ("right under all five", "worst_case_accuracy")):
        rows.append([title, *(figure(find(run["defenses"], **column), name) for column in columns)])
    return markdown([f"n = {run['cells'][0]['n']}", "`none`", "`channel`, transfer", "`channel`, adaptive"], rows)


def clean_text() -> str:
    rows = result("clean-text")["rows"]
    sizes = {row["data"]: row["n"] for row in rows}
    return markdown(
        ["data", "n", *_HEADINGS[1:]],
        ([data.removesuffix(".jsonl.gz"), n, *across(rows, "rate", 1, data=data)[1:]] for data, n in sizes.items()),
    )


def text_score() -> str:
    scores = result("threshold")["text_score"]
    return markdown(["attack", "AUROC"], ([attack, figure(row, "auroc", 1, 3)] for attack, row in scores.items()))


def calibration() -> str:
    return markdown(
        ["score", "edits", "mean score", "share that were perturbed"],
        (
            ["{} to {}".format(*row["band"]), row["n"], f"{row['mean_score']:.2f}", figure(row, "damaged", 1, 2)]
            for row in result("threshold")["calibration"]
        ),
    )


def attack_speed() -> str:
    speed = result("attack-speed")
    return markdown(
        ["attack", "n", "stock time / our time"], [[speed["attack"], speed["n"], figure(speed, "ratio", 1, 0)]]
    )


def defense_speed() -> str:
    ratios = result("defense-speed")["ratios"]
    return markdown(
        ["texts", "n", "batch", "`channel`'s time / the victim's"],
        ([name.replace(".jsonl.gz", ""), r["n"], r["batch"], figure(r, "ratio", 1, 2)] for name, r in ratios.items()),
    )


def growth() -> str:
    rows = result("defense-speed")["growth"]
    base = rows[0]["seconds_per_1000_words"]
    return markdown(
        ["words in one text", "time a word / the first row's", "peak memory so far, GiB"],
        ([f"{r['words']:,}", f"{r['seconds_per_1000_words'] / base:.2f}", f"{r['peak_gib']:.2f}"] for r in rows),
    )


def memory() -> str:
    run = result("perturbations-2")
    return markdown(["run", "peak memory, GiB"], [["five attacks, five defences", f"{run['peak_gib']:.2f}"]])


def index_recall() -> str:
    recall = result("index-recall")
    return markdown(["queries", "exact nearest word found, %"], [[recall["n"], figure(recall, "recall")]])


TABLES: dict[str, Callable[[], str]] = {
    table.__name__: table
    for table in (
        *(headline, accuracy, detection, other_attacks, adaptive, clean_text, text_score, calibration),
        *(attack_speed, defense_speed, growth, memory, index_recall),
    )
}


def with_current_tables(page: str) -> str:
    return _MARKED.sub(lambda match: match[1] + TABLES[match[2]]() + match[3], page)


def plot_threshold(path: Path) -> None:
    from matplotlib.figure import Figure

    sweep = result("threshold")
    points = sweep["points"]
    rates, shares = [point["rate"] for point in points], [100 * point["share"] for point in points]
    low, high = ([100 * point["share_interval"][end] for point in points] for end in (0, 1))
    picture = Figure(figsize=(7, 4.2), layout="constrained")
    axes = picture.subplots()
    axes.fill_between(rates, low, high, alpha=0.15, linewidth=0, label="95% interval of the share")
    axes.plot(rates, shares, marker="o", markersize=4, label="channel, labelled by threshold")
    for point, rate, share in zip(points, rates, shares, strict=True):
        if point["threshold"] == sweep["default_threshold"]:
            axes.plot(rate, share, "D", color="C3", label=f"default ({point['threshold']})")
        else:
            axes.annotate(point["threshold"], (rate, share), xytext=(4, -11), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Edits in 1,000 words of clean text", ylabel="Share of lost accuracy recovered, %", xlim=(0, None))
    axes.set_title(f"DistilBERT on SST-2 validation, five attacks, transfer, n = {sweep['n']}", fontsize=10)
    axes.legend(loc="lower right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    picture.savefig(path, dpi=110)


def main() -> None:
    for page in PAGES:
        page.write_text(with_current_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
    plot_threshold(ROOT / "docs" / "threshold.png")


if __name__ == "__main__":
    main()
