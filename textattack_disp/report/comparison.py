"""Several runs on the same examples, each compared with the first, pair by pair."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.report.tables import Figures, Table, figure, notes
from textattack_disp.results.counts import Counts, count
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.judgement import WORTHWHILE_GAIN
from textattack_disp.results.statistics import paired_difference, proportion
from textattack_disp.results.trials import THREATS, Cell
from textattack_disp.results.wording import counted, listed, percent, points
from textattack_disp.text.printable import printable

# An example's texts, and how many equal ones stand before it. Its number would change with the file's order.
_Key = tuple[tuple[str, ...], int]
_Results = Mapping[Cell, Mapping[_Key, Counts]]

_CONDITIONS = ("query_budget", "candidates", "perturbations", "half", "epsilon", "similarity")


@dataclass(frozen=True)
class Comparison:
    findings: Sequence[tuple[str, str]]
    warnings: Sequence[str]
    tables: Sequence[Table]


def compare(folders: Sequence[RunFolder], summaries: Sequence[Figures]) -> Comparison:
    names, results = [printable(str(folder.path)) for folder in folders], list(map(_results, folders))
    cells = [cell for cell in results[0] if all(cell in other for other in results)]
    if not cells:
        raise InputError("the runs have no attack, defence and threat model in common")
    keys = sorted(set.intersection(*(set(run[cell]) for run in results for cell in cells)))
    attacked = [key for key in keys if all(run[cells[0]][key].is_attacked for run in results)]
    if not attacked:
        raise InputError("the runs attacked no example in common; give each the same --data, --limit and --seed")

    models = "; ".join(f"{name} is {s['settings']['model']}" for name, s in zip(names, summaries, strict=True))
    data = listed(list(dict.fromkeys(summary["settings"]["data"] for summary in summaries)))
    findings: list[tuple[str, str]] = []
    tables: list[Table] = []
    for threat in (threat for threat in reversed(THREATS) if any(cell.threat == threat for cell in cells)):
        rows = []
        for defense in dict.fromkeys(cell.defense for cell in cells if cell.threat == threat):
            own = [cell for cell in cells if cell[1:] == (defense, threat)]
            measures = {
                "clean": [[run[own[0]][key].clean_correct for key in keys] for run in results],
                "worst case": [[min(run[cell][key].correct for cell in own) for key in attacked] for run in results],
            }
            clean, worst = (list(_paired(values)) for values in measures.values())
            for cell in own if len(own) > 1 else ():
                measures[cell.attack] = [[run[cell][key].correct for key in attacked] for run in results]
            for title, values in measures.items():
                shown = [figure(run, name) for run in _paired(values) for name in ("accuracy", "change") if name in run]
                rows.append([printable(defense), printable(title), *shown])
            if not tables:
                findings += [
                    (name, _finding(printable(defense), threat, names[0], (clean[0], worst[0]), later))
                    for name, *later in zip(names[1:], clean[1:], worst[1:], strict=True)
                ]
        caption = printable(
            f"Threat model: {threat} ({THREATS[threat]}). {models}. Data: {data}, n = {len(keys)}"
            + (f", of which {len(attacked)} are attacked" if len(attacked) < len(keys) else "")
            + f". Changes are in points from {names[0]}, paired by example. Brackets hold 95% intervals."
        )
        header = ["defence", "texts", names[0], *(title for name in names[1:] for title in (name, "change"))]
        tables.append(Table(f"Accuracy in % by run, {threat}", caption, header, rows, names=2))
    return Comparison(findings, list(map(printable, _warnings(names, summaries, results, cells, keys))), tables)


def _results(folder: RunFolder) -> _Results:
    found = [(t.cell, t.example, tuple(t.original), count(t)) for t in folder.trials() if not t.is_unanswered]
    keys: dict[int, _Key] = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for example, texts in sorted({(example, texts) for _, example, texts, _ in found}):
        keys[example] = texts, seen[texts]
        seen[texts] += 1
    results: defaultdict[Cell, dict[_Key, Counts]] = defaultdict(dict)
    for cell, example, _, counts in found:
        results[cell][keys[example]] = counts
    return dict(results)


def _paired(runs: Sequence[Sequence[float]]) -> Iterator[dict[str, Any]]:
    for number, values in enumerate(runs):
        changes = [now - before for now, before in zip(values, runs[0], strict=True)]
        yield proportion("accuracy", sum(values), len(values)) | (
            paired_difference("change", changes) if number else {}
        )


def _finding(defense: str, threat: str, first: str, before: Sequence[Figures], after: Sequence[Figures]) -> str:
    low, high = after[1]["change_interval"]
    if low > 0 or high < 0:
        opening = f"{'harder' if low > 0 else 'easier'} to fool than {first}"
    elif max(-low, high) < WORTHWHILE_GAIN:
        opening = f"about as easy to fool as {first}"
    else:
        opening = f"the sample is too small to tell it from {first}"
    clean, worst = (
        f"from {percent(old['accuracy'])} to {percent(new['accuracy'])}, {points(new, 'change')}"
        for old, new in zip(before, after, strict=True)
    )
    where = "Undefended" if defense == "none" else f"Behind {defense}"
    return f"{where}, {opening}. Worst-case accuracy ({threat}) goes {worst}; clean accuracy {clean}."


def _warnings(
    names: Sequence[str],
    summaries: Sequence[Figures],
    results: Sequence[_Results],
    cells: Sequence[Cell],
    keys: Sequence[_Key],
) -> Iterator[str]:
    first = summaries[0]["settings"]
    for name, summary, run in zip(names, summaries, results, strict=True):
        settings = summary["settings"]
        if spare := len(run[cells[0]]) - len(keys):
            yield f"{name} has {counted(spare, 'example')} that another run lacks; only the shared ones count."
        if spare := len(run) - len(cells):
            yield f"{name} has {counted(spare, 'combination')} of attack and defence that another run lacks."
        differing = [key for key in _CONDITIONS if settings.get(key) != first.get(key)]
        # An attack's mark changes with its version and its code.
        marks = dict.fromkeys(f"attack {cell.attack}" for cell in cells)
        own, theirs = settings.get("fingerprints", {}), first.get("fingerprints", {})
        if differing := differing + [f"the {mark}" for mark in marks if own.get(mark) != theirs.get(mark)]:
            yield f"{name} differs from {names[0]} in {listed(differing)}, so a change may not be the model's."
        relabelled = sum(run[cells[0]][key].label != results[0][cells[0]][key].label for key in keys)
        if relabelled and settings["class_names"] == first["class_names"]:
            yield f"{name} has another label than {names[0]} on {counted(relabelled, 'example')}."
        yield from (f"{name}: {note}" for note in notes(summary))
