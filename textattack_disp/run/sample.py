"""From the data to the texts that a victim is tried on, the cases that are judged, and the rows left over."""

import logging
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import Data, Example, read_data
from textattack_disp.data.labels import class_key, class_numbers, named_class
from textattack_disp.errors import InputError
from textattack_disp.options import DataOptions, Description
from textattack_disp.registry.options import split_options
from textattack_disp.results.checks import near_chance
from textattack_disp.results.outcomes import text_key
from textattack_disp.results.record import Record
from textattack_disp.run.setup import Setup
from textattack_disp.run.tasks import Case
from textattack_disp.victims.base import as_input

if TYPE_CHECKING:
    from textattack_disp.run.victim import AuditedModel, FirstTexts

_TRIAL_TEXTS = 24
# Rows that are not attacked only give the clean figures, and a rare class must not bring a whole file of them along.
_SPARED_FOR_EACH_ATTACKED = 10
_PADDING_ROWS, _FEWEST_PADDING_ROWS = 500, 30
# A guard needs 99 different harmless texts to set its threshold, and some rows are repeats.
_FEWEST_GUARD_ROWS = 110


class Sample(NamedTuple):
    cases: list[Case]
    others: list[Case]
    """The rows left over, in random order. None of them repeats a case."""
    attacked_class: int | None
    targeted_class: int | None

    @property
    def harmless(self) -> list[str]:
        """What a filter's attacker pads with. In any other task, another row could change the label."""
        rows = [row for row in self.others if row.is_spared and len(row.texts) == 1 and row.texts[0].strip()]
        rows = [row for row in rows if self.attacked_class is not None and self.targeted_class in (None, row.label)]
        return [row.texts[0] for row in rows[:_PADDING_ROWS]]


def read_labelled(source: Any, options: DataOptions, heads: Sequence[str]) -> Data:
    columns = Columns(options.text_column, options.label_column, options.encoding, tuple(heads))
    return read_data(source, columns, options.split)


def draw_sample(examples: Sequence[Example], limit: int | None, seed: int) -> list[Example]:
    """A seeded random sample, in the file's order. A larger limit keeps the rows of a smaller one."""
    return sorted(_shuffled(examples, seed)[:limit], key=lambda example: example.index)


def _shuffled(examples: Sequence[Example], seed: int) -> list[Example]:
    return Random(seed).sample(examples, len(examples))


def make_probe(data: Data, options: Description, is_random: bool | None = None) -> "FirstTexts":
    from textattack_disp.run.victim import FirstTexts

    sample = draw_sample(data.examples, options.limit, options.seed)
    # From all over the sample, since a file may be sorted by label.
    tried = sample[:: max(1, len(sample) // _TRIAL_TEXTS)][:_TRIAL_TEXTS]
    mapped = {class_key(label): target for label, target in options.label_map.items()}
    spellings = (
        {class_key(name): name for name in (mapped.get(class_key(label), str(label)) for label in labels)}
        for labels in ([e.label for e in data.examples], [e.label_name or e.label for e in data.examples])
    )
    names = [[found[key] for key in sorted(found)] for found in spellings]
    return FirstTexts([as_input(e.texts) for e in tried], data.label_column, names, bool(mapped), is_random)


def draw_cases(data: Data, subject: "AuditedModel", setup: Setup, earlier: Record | None) -> Sample:
    """A run that has begun keeps its sample."""
    names, options = subject.victim.class_names, setup.options
    classes = class_numbers(data.examples, names, options.label_map)
    only, target = (
        None if name is None else named_class(name, flag, data.examples, classes, names)
        for name, flag in ((options.only_class, "--only-class"), (options.target_class, "--target-class"))
    )
    rows = []
    for example in _shuffled(data.examples, options.seed):
        label = classes[example.label]
        is_spared = label == target or only not in (None, label)
        rows.append(Case(example.index, example.texts, label, is_spared, _spelling(example, label)))
    attackable, spared = ([row for row in rows if row.is_spared == kind] for kind in (False, True))
    if not attackable:
        wanted = f"of the class {names[only]}" if only is not None else "of any class"
        raise InputError(f"none of the {len(rows)} rows is {wanted}{' other than the target' * (target is not None)}")

    if earlier and earlier.spared is None:
        cases = rows[: options.limit]
    else:
        cases = attackable[: options.limit]
        cases += spared[: earlier.spared if earlier else _spared_count(rows, cases, spared, setup)]
    judged = {text_key(case.texts) for case in cases}
    others = [row for row in rows if text_key(row.texts) not in judged]
    return Sample(sorted(cases, key=lambda case: case.example), others, only, target)


def _spelling(example: Example, label: int) -> str | int | float | None:
    """The label as the data has it, where that is not the class's number."""
    written = example.written_label if isinstance(example.written_label, str | int | float) else example.label
    return None if str(written) == str(label) else written


def _spared_count(rows: Sequence[Case], attacked: Sequence[Case], spared: Sequence[Case], setup: Setup) -> int:
    """As many as were drawn on the way to the attacked rows, so that the sample has the file's mix of classes."""
    options = setup.options
    is_whole = len(attacked) + len(spared) == len(rows)
    count = len(spared) if is_whole else rows.index(attacked[-1]) + 1 - len(attacked)
    if options.limit:
        count = min(max(count, min(len(spared), 1)), _SPARED_FOR_EACH_ATTACKED * options.limit)
    pads = any(traits.pads_with_rows for traits in setup.traits.values())
    kept_out = min(_FEWEST_PADDING_ROWS, len(spared) // 4) if pads else 0
    fits_guard = any(split_options(name)[0] == "guard" for name in setup.defenses)
    if fits_guard and not is_whole and len(spared) >= _FEWEST_GUARD_ROWS + _FEWEST_PADDING_ROWS:
        kept_out = max(_FEWEST_GUARD_ROWS, min(_PADDING_ROWS, len(spared) // 2))
    return count if options.only_class is None else min(count, len(spared) - kept_out)


def warn_of_labels(cases: Sequence[Case], subject: "AuditedModel") -> None:
    """A long run should not end before the user hears of it. So few texts cannot tell a weak model from chance."""
    right = [p.label == case.label for case in cases if (p := subject.predictions.get(as_input(case.texts)))]
    is_bad = right and sum(right) * subject.class_count <= len(right)
    if len(cases) > 4 * _TRIAL_TEXTS and is_bad and (doubt := near_chance(sum(right), len(right), subject.class_count)):
        logging.getLogger(__name__).warning("Warning: %s", doubt)
