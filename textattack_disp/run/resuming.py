"""Whether a folder's trials still hold. A checksum cannot see a number, a list or a file that the user's code reads."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from textattack_disp.errors import OtherRunError
from textattack_disp.registry.attacks import split_version
from textattack_disp.registry.defenses import DEFENSES
from textattack_disp.registry.options import split_options
from textattack_disp.results.folder import RunFolder
from textattack_disp.results.record import Record, merged
from textattack_disp.results.statistics import mean_change
from textattack_disp.results.trials import Trial
from textattack_disp.results.wording import counted, listed
from textattack_disp.run.failures import each_or_error
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Case
from textattack_disp.text.printable import printable
from textattack_disp.victims.base import Prediction, Victim, as_input, asking_afresh

if TYPE_CHECKING:
    from textattack_disp.run.worker import Worker

Texts = tuple[str, ...]

# For each defence. Fewer where the user has said that queries are scarce.
_TRIALS_CHECKED, _TRIALS_CHECKED_IF_PAID = 200, 8
_ATTACKS_REPEATED = 4
# What a random model's share of right answers may move by, however surely.
_DRIFT = 0.2

_log = logging.getLogger(__name__)


def resume(folder: RunFolder, earlier: Record, present: Record, setup: Setup, worker: "Worker") -> Record:
    """Refuses another run's folder. Otherwise leaves in it the trials that still hold, and returns the joint record."""
    upgraded = [name for name, entry in setup.defenses.items() if _is_upgraded(name, entry, earlier, present)]
    risen = [name for name, recipe in worker.recipes.items() if recipe.is_own and _has_risen(name, earlier, present)]
    outdated = {*(f"defense {name}" for name in upgraded), *(f"attack {name}" for name in risen)}
    marks = {key: mark for key, mark in earlier.fingerprints.items() if key not in outdated}
    record = merged(replace(earlier, fingerprints=marks), present, folder.path)
    # The undefended model comes first, so that a change to it is not blamed on a defence.
    for name in sorted(worker.contenders, key=lambda name: name != record.undefended):
        model = worker.contenders[name].judged
        if name not in upgraded and not model.is_local and not _still_hold(_spread(folder, name, setup), model):
            what = "the model's answers" if name == record.undefended else f"defense {name}, or the model behind it"
            raise OtherRunError(f"{folder.path} holds a run that differs in {what}; choose a new folder")
    for name, entry in setup.attacks.items():
        if name in risen or name not in earlier.attacks:
            continue
        is_alike = earlier.attack_version(name) == present.attack_version(name)
        if not (is_alike and (isinstance(entry, str) or _attacks_alike(name, folder, record, worker))):
            raise OtherRunError(f"{folder.path} holds a run that differs in attack {name}; choose a new folder")
    if moved := folder.remove(lambda trial: trial.defense in upgraded or trial.attack in risen, keep=True):
        names = [*(f"{name} (now version {present.attack_version(name)})" for name in risen), *upgraded]
        note = f"This release has changed {listed(names)}, which outdates {counted(moved, 'trial')}"
        _log.warning("%s", printable(f"{note}. They are run again, and the old ones are kept in outdated.jsonl."))
    folder.remove(lambda trial: trial.error and trial.cell in setup.cells)
    return record


def _is_upgraded(name: str, entry: object, earlier: Record, present: Record) -> bool:
    """One of our own defences that an upgrade of this package has changed."""
    base, options = split_options(entry) if isinstance(entry, str) and entry == name else ("", {})
    is_other = earlier.fingerprints.get(f"defense {name}") != present.fingerprints.get(f"defense {name}")
    return base in DEFENSES.own and "vocabulary" not in options and name in earlier.defenses and is_other


def _has_risen(attack: str, earlier: Record, present: Record) -> bool:
    """Whether the folder has an earlier version of this attack, which differs from it in nothing else."""
    (was, old), (now, new) = (split_version(r.fingerprints.get(f"attack {attack}")) for r in (earlier, present))
    return attack in earlier.attacks and was == now and old < new


def _attacks_alike(attack: str, folder: RunFolder, record: Record, worker: "Worker") -> bool:
    """An attack that is a live object has no file to check, but its draws are seeded."""
    stored = (trial for trial in folder.trials() if trial.attack == attack and trial.queries and not trial.error)
    own = (t for t in stored if worker.can_attack(t.cell) and not record.unstable.get(t.cell.target[1]))
    for trial in islice(own, _ATTACKS_REPEATED):
        [outcome] = worker.attack(trial.cell, [Case(trial.example, trial.original, trial.label)])
        if not outcome.error and (outcome.perturbed, outcome.queries) != (trial.perturbed, trial.queries):
            return False
    return True


def _spread(folder: RunFolder, defense: str, setup: Setup) -> list[Trial]:
    """Trials of each outcome in turn. Those that the attack only just won or lost are the first to show a change."""
    options = setup.options
    most = _TRIALS_CHECKED_IF_PAID if options.cache or options.rate or options.max_queries else _TRIALS_CHECKED
    # Each start must get further, however small its cap.
    most = min(most, (options.max_queries or 8 * most * len(setup.defenses)) // (8 * len(setup.defenses)))
    by_outcome: dict[str, list[Trial]] = {}
    for trial in folder.trials():
        if trial.defense == defense and not trial.error and len(by_outcome.setdefault(trial.outcome, [])) < most:
            by_outcome[trial.outcome].append(trial)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*by_outcome.values()))), most))


def _still_hold(trials: Sequence[Trial], model: Victim) -> bool:
    stored: list[tuple[Texts, int | None, Texts | None, Trial]]
    stored = [(trial.perturbed, trial.prediction, trial.restored, trial) for trial in trials]
    stored += [(trial.original, trial.clean_prediction, None, trial) for trial in trials]
    with asking_afresh():
        fresh = each_or_error(model.predict, [as_input(texts) for texts, *_ in stored])
    pairs = [(old, new) for old, new in zip(stored, fresh, strict=True) if isinstance(new, Prediction)]
    if model.is_random or any(trial.draws for trial in trials):
        rights = [(new.label == trial.label, label == trial.label) for (_, label, _, trial), new in pairs]
        change = mean_change(*zip(*rights, strict=True)) if rights else None
        return not change or abs(change.value) < _DRIFT or change.low <= 0 <= change.high
    return all(
        new.label == label and restored in (None, tuple(field.text for field in new.restorations) or texts)
        for (texts, label, restored, _), new in pairs
    )
