"""The figures of a run, all computed from its trials."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean, median_high
from typing import Any

import numpy as np

from textattack_disp.results.bootstrap import Statistic, Totals, bounded_ratio, first_over_second, ratio
from textattack_disp.results.checks import MAX_CLEAN_LOSS, chance_level, find_warnings
from textattack_disp.results.counts import Counts
from textattack_disp.results.figures import (
    CellFigures,
    ClassFigures,
    CleanEdits,
    DefenseFigures,
    Difference,
    LevelFigures,
    Summary,
)
from textattack_disp.results.judgement import judge
from textattack_disp.results.outcomes import ExampleOutcome, Level, Outcomes, attacked, curve_levels, false_alarms
from textattack_disp.results.record import Record
from textattack_disp.results.statistics import Figure, mean_change, mean_share, share
from textattack_disp.results.trials import Cell, Trial

Examples = Sequence[ExampleOutcome]
Seconds = Mapping[Cell, Mapping[str, float]]

_WORDS_KEPT = 30
# A search spends about this many queries on finding the words that matter, before it changes any.
_FEWEST_QUERIES = 10


def summarise(trials: Iterable[Trial], record: Record, seconds: Seconds) -> Summary:
    outcomes = Outcomes(trials, record)
    defenses, comparisons = [], []
    for threat in dict.fromkeys(cell.threat for cell in outcomes.cells):
        attacks = outcomes.shared_attacks(threat)
        grid = {name: [Cell(attack, name, threat) for attack in attacks] for name in outcomes.defenses(threat)}
        keys = outcomes.shared_examples([cell for cells in grid.values() for cell in cells])
        rows = {name: outcomes.examples(cells, keys) for name, cells in grid.items()}
        for name, own in rows.items():
            bare = rows.get(record.undefended or "") if name != record.undefended else None
            defenses.append(_defense_figures(Cell("", name, threat), own, bare, attacks, outcomes))
        comparisons += [
            Difference(defense=second, against=first, threat=threat, n=len(keys), **_gains(rows[second], rows[first]))
            for first, second in combinations(rows if keys else (), 2)
        ]
    lacking, edits = _lacking(outcomes), _clean_edits(outcomes)
    summary = Summary(
        settings=record,
        complete=bool(outcomes.cells) and not lacking and not outcomes.unanswered,
        lacking=lacking,
        unanswered=len(outcomes.unanswered),
        cells=[_cell_figures(cell, outcomes, seconds) for cell in outcomes.cells],
        defenses=defenses,
        comparisons=comparisons,
        clean_edits=edits,
        warnings=find_warnings(outcomes, edits),
    )
    summary.judgement = judge(summary)
    return summary


def _lacking(outcomes: Outcomes) -> list[str]:
    """What was asked for and is not all there. Before format version 3, only the names were recorded."""
    record = outcomes.record
    asked = dict.fromkeys([*record.cells, *outcomes.cells])
    short = [str(cell) for cell in asked if outcomes.finished[cell] < record.examples]
    names = enumerate((record.attacks, record.defenses, record.threat))
    return short + [name for part, listed in names for name in listed if all(cell[part] != name for cell in asked)]


def _clean_edits(outcomes: Outcomes) -> dict[str, CleanEdits]:
    found = {}
    for defense, by_key in outcomes.clean_counts().items():
        rows = sorted(by_key.values(), key=lambda row: row.example)
        edits = Counter(edit for row in rows for edit in row.clean_changes)
        commonest = [(*edit, count) for edit, count in edits.most_common(_WORDS_KEPT)]
        found[defense] = CleanEdits(sum(row.words for row in rows), edits.total(), commonest)
    return found


def _by_class(examples: Examples) -> dict[int, list[ExampleOutcome]]:
    found: defaultdict[int, list[ExampleOutcome]] = defaultdict(list)
    for example in examples:
        found[example.clean.label].append(example)
    return dict(sorted(found.items()))


def _clean_figures(cell: Cell, examples: Examples, record: Record) -> dict[str, Any]:
    """The fields that a cell and a defence share."""
    classes = [
        ClassFigures(
            number=label,
            name=record.class_names[label],
            n=len(rows),
            clean_recall=mean_share(row.clean.clean_correct for row in rows),
            recall=mean_share(row.worst for row in attacked(rows)),
        )
        for label, rows in _by_class(examples).items()
    ]
    return {
        "defense": cell.defense,
        "threat": cell.threat,
        "n": len(examples),
        "attacked": len(attacked(examples)),
        "clean_accuracy": mean_share(example.clean.clean_correct for example in examples),
        "clean_rejected": mean_share(example.clean.clean_rejected for example in examples),
        "false_positive_rate": mean_share(false_alarms(examples, record)),
        "classes": classes,
    }


def _recall(totals: Totals) -> Totals:
    return first_over_second(totals[2:])


def _f1(totals: Totals) -> Totals:
    precision, recall = totals[0] / np.maximum(totals[1], 1), _recall(totals)
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-12))


def _detection(counts: Counts) -> tuple[int, ...]:
    return counts.right_edits, counts.edits, counts.found, counts.perturbations


def _cell_figures(cell: Cell, outcomes: Outcomes, seconds: Seconds) -> CellFigures:
    examples = outcomes.examples([cell], outcomes.shared_examples([cell]))
    rows = [example.clean for example in attacked(examples)]
    # An attack on the undefended model is timed once, in whichever cell ran it.
    sharing = [seconds[other] for other in seconds if other.target == cell.target]
    timed, own = sum(times.get("attacked", 0) for times in sharing), seconds.get(cell, {})
    return CellFigures(
        **_clean_figures(cell, examples, outcomes.record),
        attack=cell.attack,
        errors=sum(row.errors for row in rows),
        accuracy=mean_share(row.correct for row in rows),
        accuracy_in_all_draws=mean_share(row.correct_in_all_draws for row in rows),
        rejected=mean_share(row.rejected for row in rows),
        precision=bounded_ratio([(row.right_edits, row.edits) for row in rows]),
        recall=bounded_ratio([(row.found, row.perturbations) for row in rows]),
        f1=bounded_ratio(list(map(_detection, rows)), _f1),
        exactly_restored=bounded_ratio([(row.undone, row.perturbations) for row in rows]),
        queries=ratio([(row.queries, 1) for row in rows]),
        success_rate=bounded_ratio([(row.fooled, row.clean_correct) for row in rows]),
        words_changed=ratio([(row.fooled * row.words_changed, row.fooled) for row in rows]),
        share_changed=ratio([(row.fooled * row.words_changed, row.fooled * row.words) for row in rows]),
        similarity=ratio([(r.fooled * (r.similarity or 0), r.fooled * (r.similarity is not None)) for r in rows]),
        attack_seconds=sum(times.get("attack_seconds", 0) for times in sharing) / timed if timed else None,
        defense_seconds=own["defense_seconds"] / own["restored"] if own.get("restored") else None,
    )


def _defense_figures(
    cell: Cell, examples: Examples, undefended: Examples | None, attacks: list[str], outcomes: Outcomes
) -> DefenseFigures:
    record, rows, levels = outcomes.record, attacked(examples), outcomes.levels(attacks)
    bare = attacked(undefended) if undefended else None
    graded = [level for level in levels if level.tries]
    # Each example counts once, at the cheapest attack that fooled the model on it.
    wins = [won for row in rows if (won := [counts for counts in row.by_attack.values() if counts.fooled])]
    right, fooled = sum(row.clean.clean_correct for row in rows), sum(row.fooled for row in rows)
    detections = [[number for counts in row.by_attack.values() for number in _detection(counts)] for row in rows]

    def over_attacks(statistic: Statistic) -> Figure | None:
        return bounded_ratio(detections, lambda all_: np.mean([statistic(p) for p in np.split(all_, len(attacks))], 0))

    return DefenseFigures(
        **_clean_figures(cell, examples, record),
        attacks=attacks,
        clean_accuracy_of_attacked=share(right, len(rows)),
        clean_edits_per_1000_words=ratio([(1000 * len(e.clean.clean_changes), e.clean.words) for e in examples]),
        levels=[_level_figures(level, rows, bare) for level in levels],
        left_by_tries=[_level_figures(level, rows, bare) for level in curve_levels(levels)],
        guaranteed=mean_share(sure) if any(sure := [row.clean.guaranteed for row in rows]) else None,
        mean_accuracy=bounded_ratio([(row.mean, 1) for row in rows]),
        worst_case_accuracy=mean_share(row.worst for row in rows),
        mean_f1=over_attacks(_f1),
        mean_precision=over_attacks(first_over_second),
        mean_recall=over_attacks(_recall),
        right_when_clean=right,
        fooled=fooled,
        fooled_share=share(fooled, right),
        median_words=median_high([min(c.words_changed + c.words_added for c in w) for w in wins]) if wins else None,
        median_queries=median_high([min(counts.queries for counts in won) for won in wins]) if wins else None,
        tricks=dict(Counter(t for won in wins for t in sorted({t for c in won for t in c.tricks})).most_common()),
        targets=dict(
            Counter(w for won in wins for w in sorted({w for c in won for w in c.targets})).most_common(_WORDS_KEPT)
        ),
        is_untried=sum(row.clean.clean_correct for row in rows if _is_untried(row)) > right / 2,
        is_uninformed=_is_uninformed(examples, record),
        **(_against_undefended(examples, undefended, graded, record) if undefended else {}),
    )


def _level_figures(level: Level, rows: Examples, bare: Examples | None) -> LevelFigures:
    left, clean = [row.left(level) for row in rows], [row.clean.clean_correct for row in rows]
    lost = (min(row.by_attack[level.attack].fooled, c - now) for row, c, now in zip(rows, clean, left, strict=True))
    return LevelFigures(
        **level._asdict(),
        left=mean_share(left),
        fooled_share=share(sum(max(0, part) for part in lost), sum(clean)),
        gain=mean_change(left, (row.left(level) for row in bare)) if bare else None,
    )


def _is_untried(example: ExampleOutcome) -> bool:
    found = example.by_attack.values()
    is_starved = any(counts.out_of_budget and counts.queries <= _FEWEST_QUERIES for counts in found)
    return is_starved or all(counts.queries <= 1 and not counts.errors for counts in found)


def _is_uninformed(examples: Examples, record: Record) -> bool:
    """Each class weighs the same, or a model that always gives the commonest would pass."""
    recalls = [fmean(row.clean.clean_correct for row in rows) for rows in _by_class(examples).values()]
    answers = {answer for example in examples for answer in example.clean.clean_draws}
    # With one class in the data, only an attack can show that the model has another answer.
    is_moved = any(counts.fooled or counts.rejected for example in examples for counts in example.by_attack.values())
    is_constant = len(answers) == 1 and (len(recalls) > 1 or not is_moved)
    return bool(recalls) and (fmean(recalls) < chance_level(record.classes) or is_constant)


def _gains(examples: Examples, others: Examples) -> dict[str, Any]:
    own, other = attacked(examples), attacked(others)
    return {
        "clean_change": mean_change(*([e.clean.clean_correct for e in both] for both in (examples, others))),
        "gain": mean_change((e.mean for e in own), (e.mean for e in other)),
        "worst_case_gain": mean_change((e.worst for e in own), (e.worst for e in other)),
    }


def _against_undefended(
    examples: Examples, undefended: Examples, graded: Sequence[Level], record: Record
) -> dict[str, Any]:
    own, bare, gains = attacked(examples), attacked(undefended), _gains(examples, undefended)
    losses = [row.clean.clean_correct - row.mean for row in bare]
    recovered = ratio([(new.mean - old.mean, loss) for new, old, loss in zip(own, bare, losses, strict=True)])
    if recovered and ((gain := gains["gain"]).value == 0 or recovered.low == recovered.high):
        # All resamples may agree, and would claim certainty.
        recovered = Figure(recovered.value, *sorted(bound / fmean(losses) for bound in (gain.low, gain.high)))
    before = _by_class(undefended)
    return gains | {
        "false_positive_change": mean_change(false_alarms(examples, record), false_alarms(undefended, record)),
        "evader_gain": mean_change(*([e.left(*graded) for e in both] for both in (own, bare))) if graded else None,
        "share_recovered": recovered,
        "classes_lost": [record.class_names[c] for c, rows in _by_class(examples).items() if _is_lost(rows, before[c])],
    }


def _is_lost(after: Examples, before: Examples) -> bool:
    """Whether one class's recall falls beyond chance, clean or under attack, or to nothing from two rows or more."""
    clean = [[example.clean.clean_correct for example in both] for both in (after, before)]
    worst = [[example.worst for example in attacked(both)] for both in (after, before)]
    changes = [change for new, old in (clean, worst) if (change := mean_change(new, old))]
    is_gone = sum(clean[0]) == 0 and sum(clean[1]) >= 2
    return is_gone or any(change.high < 0 and change.value < -MAX_CLEAN_LOSS for change in changes)
