"""The DISP paper's tables beside ours."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from benchmarks.common import PAPER_DEFENSES
from benchmarks.paper import models
from benchmarks.paper.experiments import PERTURBATIONS
from benchmarks.paper.published import ACCURACY, DETECTION, Percentages
from benchmarks.tables.parts import across, find, markdown, result
from textattack_disp.registry.attacks import FIVE_ATTACKS
from textattack_disp.report.tables import Figures, figure
from textattack_disp.text.perturbations import KINDS

# The paper's name for each of our rows, or else our own.
Methods = Mapping[str, str]


def _methods(disp: str, retrained: Sequence[models.Model] = (), shipped: Sequence[str] = ("channel",)) -> Methods:
    return {
        "none": "none",
        "SC": "sc",
        **{model.options["method"].upper(): str(model.folder) for model in retrained},
        "DISP": disp,
        "DISP+SC": f"{disp}+sc",
        "DISP_G": "DISP_G",
        **{f"`{name}`, as shipped": name for name in shipped},
    }


def _beside(published: Mapping[str, Percentages], method: str, ours: Sequence[str], n: int) -> list[list[str]]:
    theirs = [["paper", *("" if x is None else f"{x:.1f}" for x in published[method])]] if method in published else []
    first, *rest = [*theirs, [f"n = {n}", *ours]]
    return [[method, *first], *(["", *row] for row in rest)]


def _accuracies(run: Figures, defense: str) -> list[str]:
    cells = [figure(find(run["cells"], defense=defense, attack=attack), "accuracy") for attack in FIVE_ATTACKS]
    return [*cells, figure(find(run["defenses"], defense=defense), "mean_accuracy")]


def accuracy(data: str, methods: Methods, run: Figures) -> str:
    rows = []
    for method, defense in methods.items():
        part = run if find(run["defenses"], defense=defense) else run["ideal_parts"]
        overall = find(part["defenses"], defense=defense)
        ours = [figure(overall, "clean_accuracy"), *_accuracies(part, defense)]
        rows += _beside(ACCURACY[data], method, ours, overall["n"])
    return markdown(["", "", "clean", *KINDS, "mean"], rows)


def _detection(data: str, methods: Methods, run: Figures) -> str:
    rows = []
    for method in ("SC", "DISP", "`channel`, as shipped"):
        defense = methods[method]
        cells = [find(run["cells"], defense=defense, attack=attack) for attack in FIVE_ATTACKS]
        overall = find(run["defenses"], defense=defense)
        ours = [figure(cell, "f1") for cell in cells]
        ours += [figure(overall, f"mean_{name}") for name in ("f1", "precision", "recall")]
        rows += _beside(DETECTION[data], method, ours, overall["n"])
    return markdown(["", "", *KINDS, "mean F1", "mean precision", "mean recall"], rows)


def _ideal_parts(run: Figures) -> str:
    parts = run["ideal_parts"]
    return markdown(
        [f"n = {parts['defenses'][0]['n']}", *KINDS, "mean"],
        ([row["defense"], *_accuracies(parts, row["defense"])] for row in parts["defenses"]),
    )


def _trained(run: Figures) -> str:
    rows = []
    for name, model in run["models"].items():
        if model["kind"] == "victim":
            passes = model["epochs"] * (1 if model["method"] == "plain" else 2)
            rows.append([name, f"`{model['encoder']}`", f"{passes:g} times the split's tokens", ""])
        else:
            rmse = f"{model['estimator_rmse']} ({model['passages']} held-out passages)"
            rows.append([name, f"`{model['encoder']}`", f"{model['steps']} batches of 768 tokens", rmse])
    return markdown(["model", "encoder", "trained on", "estimator's RMSE"], rows)


def _perturbations() -> str:
    runs = {count: result(f"paper-perturbations-{count}")["defenses"] for count in PERTURBATIONS}
    return "![Accuracy against the number of perturbations](perturbations.png)\n\n" + markdown(
        [f"perturbations, n = {runs[1][0]['n']}", *(f"`{name}`" for name in PAPER_DEFENSES)],
        ([n, *across(rows, PAPER_DEFENSES, "mean_accuracy")] for n, rows in runs.items()),
    )


def _causes() -> str:
    rows = []
    for title, name, disp in (
        ("our DISP", "other-estimators", str(models.SST2_DISP.folder)),
        ("trained with GloVe's vectors", "other-estimators", str(models.GLOVE_DISP.folder)),
        ("the shipped `disp`", "perturbations-1", "disp"),
        ("that, with 10 tries and not 50", "ten-tries", "disp"),
    ):
        means = result(f"paper-{name}")["defenses"]
        rows.append([title, means[0]["n"], *across(means, ["none", disp], "mean_accuracy")])
    return markdown(["mean of the five attacks", "n", "none", "DISP"], rows)


def _of_run(name: str, table: Callable[[Figures], str]) -> Callable[[], str]:
    return lambda: table(result(f"paper-{name}"))


_SST2 = _methods(str(models.SST2_DISP.folder), [models.SST2_ADA, models.SST2_AT], ["disp", "disp+sc", "channel"])
_IMDB = _methods("disp", [models.IMDB_ADA, models.IMDB_AT])
_COLA = _methods("disp")
_DOMAINS = {"none": "none", "DISP": str(models.SST2_DISP.folder), "DISP trained on IMDb": str(models.IMDB_DISP.folder)}
_HARDENED = {"none": "none", "hardened, behind `channel`": f"{models.SST2_HARDENED.folder}+channel"}
TABLES = {
    "paper_sst2": _of_run("sst2", partial(accuracy, "sst2", _SST2)),
    "paper_sst2_detection": _of_run("sst2", partial(_detection, "sst2", _SST2)),
    "paper_sst2_parts": _of_run("sst2", _ideal_parts),
    "paper_sst2_models": _of_run("sst2", _trained),
    "paper_causes": _causes,
    "paper_hardened": _of_run("hardened", partial(accuracy, "sst2", _HARDENED)),
    "paper_perturbations": _perturbations,
    "paper_cola": _of_run("cola", partial(accuracy, "cola", _COLA)),
    "paper_other_domain": _of_run("other-domain", partial(accuracy, "sst2", _DOMAINS)),
    "paper_imdb": _of_run("imdb", partial(accuracy, "imdb", _IMDB)),
    "paper_imdb_detection": _of_run("imdb", partial(_detection, "imdb", _IMDB)),
}
