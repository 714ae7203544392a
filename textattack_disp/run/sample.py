"""From the data to the texts that a victim is tried on, and the cases that are attacked."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from textattack_disp.data.columns import Columns
from textattack_disp.data.examples import Data, read_data
from textattack_disp.data.labels import class_numbers
from textattack_disp.errors import InputError
from textattack_disp.results.checks import near_chance
from textattack_disp.run.settings import Settings, draw_sample
from textattack_disp.run.tasks import Case
from textattack_disp.victims.base import as_input
from textattack_disp.victims.function import class_key

if TYPE_CHECKING:
    from textattack_disp.run.victim import Probe, Subject

_TRIAL_TEXTS = 24


def read_labelled(source: Any, settings: Settings, heads: Sequence[str]) -> Data:
    columns = Columns(tuple(settings.text_columns), settings.label_column, settings.encoding, tuple(heads))
    return read_data(source, columns, settings.split)


def make_probe(data: Data, settings: Settings, earlier: dict[str, Any]) -> "Probe":
    from textattack_disp.run.victim import Probe

    sample = draw_sample(data.examples, settings.limit, settings.seed)
    # From all over the sample, since a file may be sorted by label.
    tried = sample[:: max(1, len(sample) // _TRIAL_TEXTS)][:_TRIAL_TEXTS]
    mapped = {class_key(label): target for label, target in settings.label_map.items()}
    spellings = (
        {class_key(name): name for name in (mapped.get(class_key(label), str(label)) for label in labels)}
        for labels in ([e.label for e in data.examples], [e.label_name or e.label for e in data.examples])
    )
    names = [[found[key] for key in sorted(found)] for found in spellings]
    return Probe(
        [as_input(e.texts) for e in tried],
        data.label_column,
        names,
        bool(mapped),
        earlier.get("unstable", {}).get("none"),
    )


def draw_cases(data: Data, subject: "Subject", settings: Settings) -> tuple[list[Case], int | None]:
    """The sample, and the one class that is attacked."""
    names = subject.victim.class_names
    classes = class_numbers(data.examples, names, settings.label_map)
    sample, target = draw_sample(data.examples, settings.limit, settings.seed), None
    answered = [(e, p) for e in sample if (p := subject.predictions.get(as_input(e.texts)))]
    right = sum(prediction.label == classes[example.label] for example, prediction in answered)
    # A long run should not end before the user hears of it.
    if (
        len(sample) > 4 * _TRIAL_TEXTS
        and answered
        and (doubt := near_chance(right, len(answered), subject.class_count))
    ):
        logging.getLogger(__name__).warning("Warning: %s", doubt)
    if settings.only_class is not None:
        # A label of the data, or else a class of the model.
        known = {str(number): number for number in range(len(names))} | {class_key(n): i for i, n in enumerate(names)}
        known |= {class_key(e.label_name or e.label): classes[e.label] for e in data.examples}
        known |= {class_key(label): number for label, number in classes.items()}
        if (target := known.get(class_key(settings.only_class))) is None:
            raise InputError(f"--only-class names {settings.only_class!r}; the classes are {', '.join(names[:30])}")
        if all(classes[example.label] != target for example in sample):
            raise InputError(f"none of the {len(sample)} examples is of the class {names[target]}")
    return [Case(e.index, e.texts, classes[e.label], target not in (None, classes[e.label])) for e in sample], target
