"""Tables of what the defences recover, and of their scores."""

from benchmarks.common import TRAINED_DEFENSES
from benchmarks.tables.parts import across, markdown, result
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.report.tables import figure


def accuracy() -> str:
    run = result("sst2")
    overall = {
        "mean of the five": "mean_accuracy",
        "right under all five": "worst_case_accuracy",
        "gain over `none`, paired": "gain",
        "share recovered": "share_recovered",
    }
    rows = [["clean", *across(run["defenses"], TRAINED_DEFENSES, "clean_accuracy")]]
    rows += [[name, *across(run["cells"], TRAINED_DEFENSES, "accuracy", attack=name)] for name in FIVE_ATTACKS]
    rows += [[title, *across(run["defenses"], TRAINED_DEFENSES, name)] for title, name in overall.items()]
    return markdown(["", *(f"`{name}`" for name in TRAINED_DEFENSES)], rows)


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


def index_recall() -> str:
    recall = result("index-recall")
    return markdown(["queries", "exact nearest word found, %"], [[recall["n"], figure(recall, "recall")]])


def precision() -> str:
    run = result("precision")
    return markdown(
        ["defence", f"texts, of {run['n']} rows", "restored differently", "accuracy at int8 minus fp32, points"],
        (
            [f"`{row['defense']}`", f"{row['count']:,} {row['texts']}", row["differing"], figure(row, "change", 100, 2)]
            for row in run["rows"]
            if row["texts"] == "attacked"
        ),
    )


TABLES = (accuracy, text_score, calibration, index_recall, precision)
