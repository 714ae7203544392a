"""From the data's labels to the model's classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from textattack_disp.data.examples import Data, Example
from textattack_disp.data.label_cells import Label, parse_label
from textattack_disp.errors import InputError

_TRUTH = {"false": 0, "true": 1}


def class_key(name: object) -> str:
    """What a class's spellings share: "Toxic" and "toxic"; 1, "1.0" and True."""
    key = str(name).strip().casefold()
    return key and str(_TRUTH.get(key, parse_label(key)))


def parse_label_map(listed: str) -> dict[str, str]:
    pairs = [[part.strip() for part in pair.rpartition("=")[::2]] for pair in listed.split(",") if pair.strip()]
    if not all(map(all, pairs)) or len({label.casefold() for label, _ in pairs}) < len(pairs):
        raise InputError(f"--label-map takes each label once, with its class, as in bad=0,good=1; not {listed!r}")
    return {pair[0]: pair[1] for pair in pairs}


def without_unlabelled(data: Data, class_names: Sequence[str], label_map: Mapping[str, str] | None = None) -> Data:
    """Leave out the rows labelled -1, which GLUE and others use for "none", unless -1 is a class here."""
    labels = {example.label for example in data.examples}
    if -1 not in labels or "-1" in map(class_key, label_map or class_names):
        return data
    if not label_map and (labels, len(class_names)) in (({-1, 1}, 2), ({-1, 0, 1}, 3)):
        as_class = ",".join(f"{label}={number}" for number, label in enumerate(sorted(labels)))
        as_none = ",".join(f"{label}={label}" for label in sorted(labels - {-1}))
        raise InputError(
            f"the label -1 may be a class, or mean that a row has none. If it is the model's {class_names[0]!r}, give "
            f"--label-map={as_class}; to leave its rows out, give --label-map={as_none}"
        )
    kept = [example for example in data.examples if example.label != -1]
    if not kept:
        raise InputError(f"every label of {data.source} is -1, as in a test split whose labels are hidden")
    return replace(data, examples=kept, left_out={**data.left_out, "labelled -1": len(data.examples) - len(kept)})


def class_numbers(
    examples: Sequence[Example], class_names: Sequence[str], label_map: Mapping[str, str] | None = None
) -> dict[Label, int]:
    """The model's class for each label. The user's map wins, then the model's names, then plain class numbers."""
    first = {example.label: example for example in reversed(examples)}
    keys = list(map(class_key, class_names))
    by_name = {key: number for number, key in enumerate(keys) if keys.count(key) == 1}
    known = ", ".join(f"{number} ({name})" for number, name in enumerate(class_names))

    def match(labels: Sequence[Label]) -> list[int | None]:
        # A model whose classes are named 1 to 5 is not to have its label 1 read as the second class.
        are_names = {x for x in labels if isinstance(x, int)} <= {parse_label(name or "?") for name in class_names}
        return [
            by_name.get(class_key(x)) if are_names or isinstance(x, str) else x if 0 <= x < len(keys) else None
            for x in labels
        ]

    if label_map:
        targets = match([parse_label(target) for target in label_map.values()])
        if None in targets:
            raise InputError(f"--label-map names {[*label_map.values()][targets.index(None)]!r}; the model has {known}")
        mapped = dict(zip(map(class_key, label_map), targets, strict=True))
        # A name that the map leaves out may still be the model's own. A number may not: it would be a guess.
        mapped = {k: n for k, n in by_name.items() if isinstance(parse_label(class_names[n] or "?"), str)} | mapped
        found = [
            mapped.get(class_key(label), mapped.get(class_key(e.label_name or label))) for label, e in first.items()
        ]
    elif all(example.label_name and class_key(example.label_name) in by_name for example in first.values()):
        found = [by_name[class_key(example.label_name or label)] for label, example in first.items()]
    elif len(keys) == 2 and all(str(x).casefold() in _TRUTH for x in first) and by_name.keys().isdisjoint("01"):
        found = match([int(class_key(label)) for label in first])
    else:
        found = match(list(first))
    if lacking := [example for example, number in zip(first.values(), found, strict=True) if number is None]:
        example = min(lacking, key=lambda example: example.index)
        raise InputError(
            f"example {example.index} has the label {repr(example.label)[:40]}, "
            f"which {'--label-map' if label_map else 'the model'} lacks; the model has {known}. "
            "Match them with --label-map, as in bad=0,good=1"
        )
    return {label: number for label, number in zip(first, found, strict=True) if number is not None}


def named_class(
    name: object, flag: str, examples: Sequence[Example], numbers: Mapping[Label, int], class_names: Sequence[str]
) -> int:
    """The class that a user means by a label of the data, or else by a class of the model.

    `numbers` is from `class_numbers`, and `flag` is the option to blame.
    """
    known = {str(number): number for number in range(len(class_names))}
    known |= {class_key(own): number for number, own in enumerate(class_names)}
    known |= {class_key(example.label_name or example.label): numbers[example.label] for example in examples}
    known |= {class_key(label): number for label, number in numbers.items()}
    if class_key(name) not in known:
        raise InputError(f"{flag} names {name!r}; the classes are {', '.join(class_names[:30])}")
    return known[class_key(name)]
