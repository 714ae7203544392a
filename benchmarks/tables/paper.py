"""The DISP paper's tables beside ours."""

from collections.abc import Mapping

from benchmarks.paper import models
from benchmarks.paper.experiments import PERTURBATIONS
from benchmarks.paper.published import ACCURACY, DETECTION
from benchmarks.tables.parts import find, markdown, result
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.report.tables import Figures, figure
from textattack_disp.text.perturbations import KINDS

# The paper's name for each of our rows, or else our own.
Methods = Mapping[str, str]

_DISP = str(models.SST2_DISP.folder)
_SST2 = {
    "none": "none",
    "SC": "sc",
    "ADA": str(models.SST2_ADA.folder),
    "AT": str(models.SST2_AT.folder),
    "DISP": _DISP,
    "DISP+SC": f"{_DISP}+sc",
    "DISP_G": "DISP_G",
    "`channel`": "channel",
}
_SHIPPED = {"none": "none", "SC": "sc", "DISP": "disp", "DISP+SC": "disp+sc"}


def _overall(run: Figures, defense: str) -> Figures:
    return find(run["defenses"], defense=defense) or find(run["ideal_parts"]["defenses"], defense=defense)


def accuracy(data: str, methods: Methods, run: Figures) -> str:
    rows, cells = [], [*run["cells"], *run.get("ideal_parts", {}).get("cells", ())]
    for method, defense in methods.items():
        if theirs := ACCURACY[data].get(method):
            rows.append([method, "paper", *("" if share is None else f"{share:.1f}" for share in theirs)])
        overall = _overall(run, defense)
        attacked = [figure(find(cells, defense=defense, attack=attack), "accuracy") for attack in FIVE_ATTACKS]
        ours = [figure(overall, "clean_accuracy"), *attacked, figure(overall, "mean_accuracy")]
        rows.append(["" if theirs else method, "ours", *ours])
    return markdown(["", "", "clean", *KINDS, "mean"], rows)


def paper_sst2() -> str:
    return accuracy("sst2", _SST2, result("paper-sst2"))


def paper_detection() -> str:
    run, rows = result("paper-sst2"), []
    for method in ("SC", "DISP"):
        f1, precision, recall = DETECTION["sst2"][method][-3:]
        rows.append([method, "paper", f"{precision:.1f}", f"{recall:.1f}", f"{f1:.1f}"])
        overall = _overall(run, _SST2[method])
        rows.append(["", "ours", *(figure(overall, f"mean_{name}") for name in ("precision", "recall", "f1"))])
    return markdown(["", "", "precision", "recall", "F1"], rows)


def paper_ideal_parts() -> str:
    run = result("paper-sst2")
    bare, *ideal = run["ideal_parts"]["defenses"]
    rows = [bare, {**_overall(run, _DISP), "defense": "DISP"}, *ideal]
    return markdown(["", "mean accuracy"], ([row["defense"], figure(row, "mean_accuracy")] for row in rows))


def paper_others() -> str:
    domain = {"none": "none", "DISP": str(models.IMDB_DISP.folder)}
    rows = []
    for title, name, methods, published in (
        ("IMDb", "imdb", _SHIPPED, ACCURACY["imdb"]),
        ("CoLA", "cola", _SHIPPED, ACCURACY["cola"]),
        (
            "SST-2, DISP trained on IMDb",
            "other-domain",
            domain,
            {"none": ACCURACY["sst2"]["none"], "DISP": ACCURACY["sst2"]["DISP trained on IMDb"]},
        ),
        *((f"SST-2, {count} of the words changed", f"perturbations-{count}", _SHIPPED, {}) for count in PERTURBATIONS),
    ):
        if published:
            means = [f"{published[method][-1]:.1f}" if method in published else "" for method in _SHIPPED]
            rows.append([title, "paper", f"{published['none'][0]:.1f}", *means])
        run = result(f"paper-{name}")
        bare = _overall(run, "none")
        ours = [figure(_overall(run, methods[m]), "mean_accuracy") if m in methods else "" for m in _SHIPPED]
        rows.append(["" if published else title, f"ours, n = {bare['n']}", figure(bare, "clean_accuracy"), *ours])
    return markdown(["", "", "clean", *_SHIPPED], rows)


TABLES = (paper_sst2, paper_detection, paper_ideal_parts, paper_others)
