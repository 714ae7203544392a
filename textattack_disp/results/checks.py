"""Warnings that a run's figures may not mean what they seem to."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from textattack_disp.results.figures import Alert, CleanEdits
from textattack_disp.results.outcomes import ByExample, Cells, Key, Outcomes
from textattack_disp.results.record import Record
from textattack_disp.results.statistics import sign_test
from textattack_disp.results.wording import counted, listed

_SIGNIFICANCE = 0.05
MAX_CLEAN_LOSS = 0.02
# In 1,000 words.
MAX_CLEAN_EDITS = 3
_CHANCE_MARGIN = 0.1
# Past this lead in log-probability, float32 rounds the top class's probability to within a few steps of 1.
_SATURATED_LEAD = 14.0
_FLAT_LEAD = 1e-3


def find_warnings(outcomes: Outcomes, edits: Mapping[str, CleanEdits]) -> list[Alert]:
    cells, record, clean = outcomes.cells, outcomes.record, outcomes.clean_counts()
    # An attack that counts its tries sees only the class.
    leads = () if all(map(outcomes.most_tries, record.attacks)) else record.score_leads
    return [
        *_unanswered(outcomes.unanswered),
        *_labels(clean, record),
        *_repeats(outcomes),
        *_cut_texts(clean, record),
        *_stray_answers(record),
        *_beaten_guarantees(cells),
        *_errors(cells),
        *_no_scores(record),
        *_stalled_scores(leads),
        *_unstable_outputs(cells, record),
        *_weak_adaptive(cells),
        *_spent_budget(cells),
        *_clean_loss(clean, record),
        *_clean_edits(edits),
    ]


def chance_level(classes: int) -> float:
    """An accuracy under this is too close to chance."""
    return 1 / max(2, classes) + _CHANCE_MARGIN


def near_chance(right: float, n: int, classes: int) -> str | None:
    if right / n >= chance_level(classes):
        return None
    return (
        f"Clean accuracy is {right / n:.0%} on {n} examples, and chance is {1 / max(2, classes):.0%}. "
        "The labels may be swapped or matched to the wrong classes; see --label-map."
    )


def _labels(clean: Mapping[str, ByExample], record: Record) -> Iterator[Alert]:
    results = {name: [row.clean_correct for row in rows.values()] for name, rows in clean.items()}
    if results:
        best = results.get(record.undefended or "") or max(results.values(), key=lambda rows: sum(rows) / len(rows))
        if message := near_chance(sum(best), len(best), record.classes):
            yield Alert("labels", message)


def _repeats(outcomes: Outcomes) -> Iterator[Alert]:
    rows, texts = max(((n, len(outcomes.cells[cell])) for cell, n in outcomes.finished.items()), default=(0, 0))
    if texts < 0.9 * rows:
        message = f"The sample's {rows:,} rows hold only {counted(texts, 'different text')}, and each counts once."
        yield Alert("repeats", message)


def _cut_texts(clean: Mapping[str, ByExample], record: Record) -> Iterator[Alert]:
    if cut := {key for rows in clean.values() for key, row in rows.items() if row.is_cut}:
        limit = f"its limit of {record.token_limit:,} tokens" if record.token_limit else "its token limit"
        total = counted(max(map(len, clean.values())), "text")
        yield Alert("cut", f"The model reads only the start of {len(cut):,} of the {total}, because they pass {limit}.")


def _stray_answers(record: Record) -> Iterator[Alert]:
    if strays := Counter(record.stray_answers):
        quoted = listed([repr(answer[:60]) for answer, _ in strays.most_common(3)])
        yield Alert("stray-answers", f"{strays.total():,} of the model's answers named no class, such as {quoted}.")


def _beaten_guarantees(cells: Cells) -> Iterator[Alert]:
    for cell, rows in cells.items():
        if beaten := [row for row in rows.values() if row.guaranteed and row.fooled]:
            tricks = listed([name for name, _ in Counter(t for row in beaten for t in row.tricks).most_common(3)])
            message = (
                f"{cell} won on {counted(len(beaten), 'guaranteed text')}, with {tricks}. The guarantee does not "
                "cover that attack, so trust the attack's figure."
            )
            yield Alert("guarantee", message, *cell)


def _errors(cells: Cells) -> Iterator[Alert]:
    for cell, rows in cells.items():
        if errors := sum(row.errors for row in rows.values()):
            message = f"{cell}: {errors} of {len(rows)} examples made the attack raise an error, and count as wrong."
            yield Alert("errors", message, *cell)


def _unanswered(failures: Sequence[str]) -> Iterator[Alert]:
    if failures:
        message = (
            f"The model or a defence failed in {len(failures)} of the trials, which are in no figure. "
            f"The same command tries them again. The first is {failures[0]}"
        )
        yield Alert("unanswered", message)


def _no_scores(record: Record) -> Iterator[Alert]:
    blind = [name for name, needs in record.attack_needs.items() if needs != "labels"]
    if blind and not record.has_scores:
        message = (
            f"The model gives only a class, so {', '.join(blind)} had no scores to follow. "
            "Accuracy under such an attack is too high."
        )
        yield Alert("no-scores", message)


def _stalled_scores(leads: Sequence[float]) -> Iterator[Alert]:
    if sum(lead > _SATURATED_LEAD for lead in leads) > len(leads) / 2:
        fault = "are saturated: most of its top probabilities round to 1"
    elif leads and max(leads) < _FLAT_LEAD:
        fault = "are scaled down until all classes look alike"
    elif len(leads) >= 10 and max(leads) - min(leads) < 1e-6:
        fault = "are equally sure of every text"
    else:
        return
    advice = "A search that follows the scores stalls, so the accuracy under attack may be too high."
    yield Alert("stalled-scores", f"The model's scores {fault}. {advice} Let the model return its raw logits.")


def _unstable_outputs(cells: Cells, record: Record) -> Iterator[Alert]:
    advice = "A search is misled by the noise, and an attacker who asks again does better than these figures."
    subjects = {name: f"The defence {name}" for name, is_unstable in record.unstable.items() if is_unstable}
    for defense, subject in ({record.undefended or "none": "The model"} if "none" in subjects else subjects).items():
        message = f"{subject} gives outputs that differ between calls on the same text. {advice}"
        for cell, rows in sorted(cells.items(), key=lambda pair: _share_always_right(pair[1])):
            if cell.defense == defense and any(len(row.clean_draws) > 1 for row in rows.values()):
                share = _share_always_right(rows)
                message += f" They are means over the draws; under {cell}, {share:.0%} are right in every draw."
                break
        yield Alert("unstable-outputs", message, defense=defense)


def _share_always_right(rows: ByExample) -> float:
    attacked = [row.correct_in_all_draws for row in rows.values() if row.is_attacked]
    return sum(attacked) / max(1, len(attacked))


def _discordant(first: Mapping[Key, float], second: Mapping[Key, float]) -> tuple[int, int, int]:
    """On the examples that both have: those that only the first got right, only the second, and all."""
    shared = first.keys() & second.keys()
    return sum(first[e] > second[e] for e in shared), sum(first[e] < second[e] for e in shared), len(shared)


def _weak_adaptive(cells: Cells) -> Iterator[Alert]:
    for cell, rows in cells.items():
        if cell.threat == "adaptive" and (transfer := cells.get(cell._replace(threat="transfer"))):
            right = ({e: row.correct for e, row in both.items() if row.is_attacked} for both in (rows, transfer))
            more, fewer, n = _discordant(*right)
            if sign_test(more, fewer) < _SIGNIFICANCE:
                message = (
                    f"{cell.attack} against {cell.defense}: accuracy is {100 * (more - fewer) / n:.0f} points higher "
                    "under the adaptive attack than under transfer. The defence misleads the search; "
                    "trust the lower figure."
                )
                yield Alert("weak-adaptive", message, *cell)


def _spent_budget(cells: Cells) -> Iterator[Alert]:
    # A transfer attack fails or succeeds on the undefended model, and is reported once.
    seen = set()
    for cell, rows in cells.items():
        failures, spent = sum(row.failed for row in rows.values()), sum(row.out_of_budget for row in rows.values())
        if spent > failures / 2 and cell.target not in seen:
            seen.add(cell.target)
            message = (
                f"{cell.attack} against {cell.target[1]}: {spent} of its {failures} failures ended at the query "
                "budget. The figure measures the budget more than the model; raise --query-budget."
            )
            yield Alert("budget", message, cell.attack, cell.target[1])


def _clean_loss(clean: Mapping[str, ByExample], record: Record) -> Iterator[Alert]:
    results = {name: {key: row.clean_correct for key, row in rows.items()} for name, rows in clean.items()}
    for defense, rows in results.items():
        lost, won, n = _discordant(results.get(record.undefended or "", {}), rows)
        if sign_test(lost, won) < _SIGNIFICANCE and (lost - won) / n > MAX_CLEAN_LOSS:
            message = (
                f"{defense} lowers clean accuracy by {100 * (lost - won) / n:.1f} points (n = {n}). "
                "Any robustness that it adds is bought at that price."
            )
            yield Alert("clean-loss", message, defense=defense)


def _clean_edits(edits: Mapping[str, CleanEdits]) -> Iterator[Alert]:
    for defense, found in edits.items():
        if (rate := 1000 * found.edits / max(1, found.words)) > MAX_CLEAN_EDITS:
            shown = ", ".join(f"{before!r} to {after!r}" for before, after, _ in found.commonest[:3])
            message = (
                f"{defense} edits {rate:.1f} in 1,000 clean words ({found.edits:,} of {found.words:,}), "
                f"which is over {MAX_CLEAN_EDITS}: {shown}. Read its edits in the report before you use it."
            )
            yield Alert("clean-edits", message, defense=defense)
