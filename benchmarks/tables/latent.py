"""Tables of the latent attacks."""

from benchmarks.tables.parts import find, markdown, result
from textattack_disp.results.tables import figure

_CLASSES = ("World", "Sports", "Business", "Sci/Tech")


def latent() -> str:
    timed = result("latent-time")["cells"]
    rows = []
    for cell in result("latent")["cells"]:
        _, is_control, kind = cell["attack"].partition(":")
        seconds = find(timed, attack=cell["attack"]).get("attack_seconds")
        rows.append(
            [
                f"`latent-{kind}`, random signs" if is_control else f"`{cell['attack']}`",
                figure(cell, "success_rate"),
                figure(cell, "words_changed", 1),
                figure(cell, "similarity", 1, 3),
                figure(cell, "queries", 1, 0),
                f"{seconds:.1f}" if seconds else "",
            ]
        )
    header = ["attack", "success, %", "words changed", "similarity", "queries", f"seconds (n = {timed[0]['n']})"]
    return markdown(header, rows)


def latent_labels() -> str:
    labels = result("latent-labels")
    return markdown(
        ["successes read", "verdicts", "true label kept, %"],
        [[labels["n"], labels["judge"], figure(labels, "label_kept")]],
    )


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


TABLES = (latent, latent_labels, latent_news, latent_classes)
