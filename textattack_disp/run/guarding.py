"""The `guard` that a run fits for itself, on rows that it does not judge."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from textattack_disp.defenses.guard.defense import FILE, Guard, GuardFolder
from textattack_disp.defenses.guard.fitting import FALSE_POSITIVES, TooFewRowsError, fit_on_victim
from textattack_disp.errors import InputError
from textattack_disp.registry.options import split_options
from textattack_disp.results.folder import RunFolder
from textattack_disp.run.sample import Sample
from textattack_disp.run.setup import Setup
from textattack_disp.victims.scores import ScoreOptions

if TYPE_CHECKING:
    from textattack_disp.run.victim import AuditedModel

# Of each side. `train guard` takes more, and a transformer then takes minutes.
_MOST_ROWS = 2_000


class Guarded(NamedTuple):
    setup: Setup
    unsaved: dict[Path, Guard]
    note: str | None = None


def is_to_be_fitted(entry: Any) -> bool:
    return isinstance(entry, str) and split_options(entry)[0] == "guard"


def with_guard(setup: Setup, sample: Sample, subject: "AuditedModel", folder: RunFolder) -> Guarded:
    """The setup with a fitted guard in its name's place. One that the user did not ask for may be left out."""
    if not (names := [name for name, entry in setup.defenses.items() if is_to_be_fitted(entry)]):
        return Guarded(setup, {})
    name, is_stored = names[0], (folder.guard / FILE).is_file()
    options = split_options(setup.defenses[name])[1]
    if len(names) > 1 or options.keys() - {"false_positives"}:
        raise InputError("a run fits one guard, whose only option is false_positives; fit others with `train guard`")
    allowed = options.get("false_positives", FALSE_POSITIVES)
    try:
        guard = GuardFolder(folder.guard)() if is_stored else _fitted(setup, sample, subject, allowed)
    except TooFewRowsError as error:
        note = f"Outside the sample, there are {error}."
        if setup.options.defenses:
            raise InputError(f"{note} Lower --limit, or give more rows.") from None
        return Guarded(replace(setup, defenses={n: e for n, e in setup.defenses.items() if n != name}), {}, note)
    if guard.fitted.allowed != allowed:
        raise InputError(f"{folder.guard} allows other false positives; choose a new folder")
    unsaved = {} if is_stored else {folder.guard: guard}
    return Guarded(replace(setup, defenses={**setup.defenses, name: guard}), unsaved, str(guard.fitted))


def _fitted(setup: Setup, sample: Sample, subject: "AuditedModel", false_positives: float) -> Guard:
    if sample.attacked_class is None:
        raise InputError("a guard blocks one class, so it needs --only-class")
    single = [row for row in sample.others if len(row.texts) == 1]
    rows = [row for side in (False, True) for row in [row for row in single if row.is_spared == side][:_MOST_ROWS]]
    options = setup.options
    if len(rows) > _MOST_ROWS / 10:
        logging.getLogger(__name__).info("Fitting a guard on %s rows outside the sample.", f"{len(rows):,}")
    return fit_on_victim(
        subject.victim,
        [row.texts[0] for row in rows],
        [row.label for row in rows],
        sample.attacked_class,
        false_positives=false_positives,
        seed=options.seed,
        # The attacks need the rest.
        max_queries=options.max_queries and max(2, options.max_queries // 3),
        reading=ScoreOptions(options.scores, subject.head, options.cutoff),
    )
