"""How many queries and how long a run of the usual attacks should take."""

import logging
from collections.abc import Sequence
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from textattack_disp.registry.attacks import ATTACKS
from textattack_disp.results.wording import counted, duration
from textattack_disp.run.failures import each_or_error
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Finished, Task
from textattack_disp.victims.base import as_input, fields_of

if TYPE_CHECKING:
    from textattack_disp.run.victim import AuditedModel

# The attack's own time for a query, where a text falls early and where it holds.
_OWN_SECONDS = (0.002, 0.005)
_SEARCHES_BEFORE_REVISING = 12


class Forecast:
    """Speaks before the work, and again once the first texts have shown the pace. Other attacks have no usual cost."""

    def __init__(self, setup: Setup, tasks: Sequence[Task], subject: "AuditedModel", probe_seconds: float) -> None:
        searches = {
            (cell.target, case.example)
            for task in tasks
            for cell, missing in task.missing.items()
            for case in task.cases
            if case.example in missing and not case.is_spared and (cell.target, case.example) not in task.known
        }
        usual = {name: traits.usual_queries for name, traits in setup.traits.items() if traits.usual_queries}
        # With options of its own, an attack has no usual cost.
        is_usual = all(name in usual and name in ATTACKS and entry == name for name, entry in setup.attacks.items())
        self._left = len(searches) if is_usual else 0
        self._done = self._queries = 0
        self._cells_left = [len(task.missing) for task in tasks]
        if self._left:
            # Each text is searched on the bare model once, however many defences there are.
            searches |= {((a, "none"), example) for (a, _), example in searches if setup.traits[a].searches_bare_model}
            budget = setup.options.query_budget or inf
            each = max(_seconds_a_text(subject, probe_seconds), 1 / (setup.options.rate or inf))
            falls, holds, cap = (sum(min(budget, usual[a][end]) for (a, _), _ in searches) for end in range(3))
            ends = list(zip((falls, holds), _OWN_SECONDS, strict=True))
            queries = " to ".join(dict.fromkeys(_rounded(queries) for queries, _ in ends))
            times = " to ".join(dict.fromkeys(duration(queries * (each + own)) for queries, own in ends))
            most = f" (at most {cap:,})" if cap < inf else ""
            _say(
                f"Attacking {counted(len({example for _, example in searches}), 'text')}: expect about {queries} "
                f"queries{most} and {times}, depending on how well the model holds. "
                "If you stop it, the same command resumes."
            )
        self._began = perf_counter()

    def observe(self, finished: Finished) -> None:
        if searched := int(finished.seconds["attacked"]):
            self._done += searched
            self._queries += sum(trial.queries for trial in finished.trials)
        self._cells_left[0] -= 1
        if self._cells_left[0]:
            return
        del self._cells_left[0]
        if _SEARCHES_BEFORE_REVISING <= self._done < self._left / 2:
            scale, self._left = self._left / self._done, 0
            left = duration((scale - 1) * (perf_counter() - self._began))
            _say(f"At this pace: about {_rounded(scale * self._queries)} queries in all, and about {left} more.")


def _seconds_a_text(subject: "AuditedModel", probe_seconds: float) -> float:
    if subject.service:
        # It may cost money, so it is not asked again.
        return probe_seconds / max(1, subject.service.sent, len(subject.predictions))
    # Texts that it has not seen, since it remembers its answers.
    fresh = [as_input([f"{field} ." for field in fields_of(text)]) for text in subject.predictions]
    began = perf_counter()
    each_or_error(subject.victim.predict, fresh)
    return (perf_counter() - began) / len(subject.predictions)


def _say(message: str) -> None:
    logging.getLogger(__name__).info("%s", message)


def _rounded(number: float) -> str:
    return f"{int(float(f'{number:.2g}')):,}"
