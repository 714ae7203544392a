"""Tables of the latent attacks."""

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure

_CLASSES = ("World", "Sports", "Business", "Sci/Tech")


def latent_news() -> str:
    run = result("latent-news")
    rows = [
        ["the victim is right", run["test_rows"], figure(run, "victim_accuracy")],
        ["the reconstruction keeps the class", run["n"], figure(run, "class_kept")],
    ]
    rows += [[f"success, {name}", run["n"], figure(attack, "success_rate")] for name, attack in run["attacks"].items()]
    return markdown(["", "n", "%"], rows)


def latent_classes() -> str:
    rows = []
    for title, attack in result("latent-news")["attacks"].items():
        if "random" in title:
            continue
        counts = attack["counts"]
        successes = sum(sum(row) - row[source] for source, row in enumerate(counts))
        for source, row in enumerate(counts):
            cells = [f"{100 * count / sum(row):.1f} / {100 * count / successes:.1f}" for count in row]
            cells[source] = ""
            rows.append([title, _CLASSES[source], sum(row), *cells])
    return markdown(["", "source", "n", *_CLASSES], rows)


TABLES = (latent_news, latent_classes)
