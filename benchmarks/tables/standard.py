"""Tables of `standard` and its members."""

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure

_FALSE_DEFENSES = {
    "standard": "as it is",
    "standard-class-only": "the class alone",
    "standard-rescaled": "logits times 100",
    "standard-rounded": "probabilities to one decimal",
    "standard-noisy": "logits times a fresh random factor",
}
_SPEED_PARTS = ("ensemble", "their-wrapper", "our-wrapper", "lengths")


def standard() -> str:
    rows = []
    for name, shown in _FALSE_DEFENSES.items():
        run = result(name)
        [cell], wins = run["cells"], ", ".join(f"{member} {count}" for *_, member, count in run["wins"])
        figures = [figure(cell, "clean_accuracy"), figure(cell, "accuracy"), figure(cell, "queries", 1, 0)]
        rows.append([shown, cell["n"], *figures, wins])
    return markdown(["the victim returns", "n", "clean, %", "under attack, %", "queries", "wins"], rows)


def standard_labels() -> str:
    whole = result("standard-labels")
    parts = [("`standard`", whole), *((f"of those, won by {name}", own) for name, own in whole["members"].items())]
    parts += [(f"`{name}` alone", result(f"{name}-labels")) for name in ("synonym", "latent-pgd")]
    rows = [[name, own["n"], figure(own, "label_kept")] for name, own in parts if own["n"] >= 10]
    return markdown(["successes of", "read", f"true label kept, % ({whole['judge']})"], rows)


def lone_attacks() -> str:
    rows = []
    for name in ("charmer", "synonym", "synonym-loose", "latent-pgd"):
        [cell] = result(name)["cells"]
        figures = [figure(cell, "success_rate"), figure(cell, "words_changed", 1), figure(cell, "queries", 1, 0)]
        rows.append([f"`{cell['attack']}`", cell["n"], *figures])
    return markdown(["attack", "n", "success, %", "words changed", "queries"], rows)


def standard_speed() -> str:
    rows = []
    for row in (row for part in _SPEED_PARTS for row in result(f"standard-speed-{part}")["rows"]):
        sides = row["ours"], row["theirs"]
        success = " / ".join(f"{100 * side['success']:.0f}" for side in sides if "success" in side)
        queries = " / ".join(f"{side['queries']:.0f}" for side in sides)
        rows.append([*(side["name"] for side in sides), sides[0]["n"], success, queries, figure(row, "ratio", 1, 3)])
    return markdown(["this", "against", "n", "success, %", "queries", "ratio of times"], rows)


TABLES = (standard, standard_labels, lone_attacks, standard_speed)
