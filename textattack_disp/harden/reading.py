"""The model that is to be hardened, and its rows, with such labels as the data has."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import regex

from textattack_disp.data.columns import Columns, LabelColumnError, NoLabelsError, name_key
from textattack_disp.data.examples import Data, read_inputs
from textattack_disp.data.files import format_suffix, read_text
from textattack_disp.data.labels import class_numbers, without_unlabelled
from textattack_disp.data.sources import WITH_COLUMNS
from textattack_disp.errors import InputError
from textattack_disp.harden.targets import Row
from textattack_disp.results.checks import near_chance
from textattack_disp.run.sample import make_probe, read_labelled
from textattack_disp.run.settings import Settings, Setup
from textattack_disp.run.victim import Subject
from textattack_disp.user_code import user_file
from textattack_disp.victims.base import as_input
from textattack_disp.victims.scores import Reading
from textattack_disp.victims.transformer import TransformerVictim

_log = logging.getLogger(__name__)
# How a file with columns or labels starts, whatever it is called.
_STRUCTURED = regex.compile(r'\s*(?:[{\[]\s*["{\[]|__label__|[^\n]*\t|"?(?:text|label|id)"?[,;|])', regex.IGNORECASE)


class Material(NamedTuple):
    victim: TransformerVictim
    rows: list[Row]


def read_material(model: str, source: str, settings: Settings) -> Material:
    if user_file(model):
        raise InputError(
            "harden needs a Hugging Face classifier's weights: give its hub name or folder, not a function"
        )
    data = _labelled(source, settings, [settings.head] if settings.head else [], may_fail=True)
    victim = TransformerVictim.from_pretrained(model, Reading(settings.scores, settings.head, settings.cutoff))
    _check_trainable(victim, model)
    heads = victim.reader.columns if victim.reader.is_multi_label else []
    by_head = {head: found for head in heads if (found := _labels_of_head(source, settings, head))}
    if by_head and not settings.head and not settings.label_column:
        settings, data = replace(settings, head=next(iter(by_head))), next(iter(by_head.values()))
    data = data or _labelled(source, settings, [settings.head] if settings.head else victim.reader.columns)
    if data is None and heads and not settings.head:
        settings = replace(settings, head=heads[0])
    victim = victim.reread(Reading(head=settings.head))
    if data is None:
        victim.reader.check()
        _log.warning("Found no labels, so the model's own answers are learnt. If there are some, give --label-column.")
        return Material(victim, _unlabelled(source, settings))
    victim, labels = _matched(victim, data, settings)
    others = {heads.index(head): _yes_or_no(found, head) for head, found in by_head.items()}
    rows = [
        Row(e.texts, labels[e.index], {column: its[e.index] for column, its in others.items() if e.index in its})
        for e in data.examples
        if e.index in labels
    ]
    if len(by_head) > 1:
        _log.info("It learns the labels of %s. The audit is of %s.", ", ".join(by_head), victim.reader.head)
    return Material(victim, rows)


def _check_trainable(victim: TransformerVictim, name: str) -> None:
    if victim.reader.reading.scores == "values":
        raise InputError(f"{name} gives a value and not a class, and harden trains classifiers only")
    if not victim.classifier.tokenizer.is_fast:
        raise InputError(f"harden needs a fast tokenizer, to find each word's tokens, and {name} has none")


def _labelled(source: str, settings: Settings, heads: list[str], *, may_fail: bool = False) -> Data | None:
    """None if the data has no labels, or with `may_fail`, if they cannot be found until the heads are known."""
    try:
        return read_labelled(source, settings, heads)
    except LabelColumnError as error:
        if may_fail or isinstance(error, NoLabelsError):
            return None
        raise
    except InputError:
        if _is_plain_lines(source, settings):
            return None
        raise


def _labels_of_head(source: str, settings: Settings, head: str) -> Data | None:
    data = _labelled(source, replace(settings, label_column=None), [head], may_fail=True)
    return data if data and name_key(data.label_column or "") == name_key(head) else None


def _yes_or_no(data: Data, head: str) -> dict[int, int]:
    examples = [example for example in data.examples if example.label != -1]
    classes = class_numbers(examples, [f"not {head}", head])
    return {example.index: classes[example.label] for example in examples}


def _matched(victim: TransformerVictim, data: Data, settings: Settings) -> tuple[TransformerVictim, dict[int, int]]:
    """The victim and each row's class, as a benchmark reads them."""
    subject = Subject(Setup(victim, {"standard": "standard"}, {"none": "none"}, settings))
    subject.try_on(make_probe(data, settings, {}))
    assert isinstance(subject.victim, TransformerVictim)
    data = without_unlabelled(data, subject.victim.class_names, settings.label_map)
    _log.info(data.describe())
    classes = class_numbers(data.examples, subject.victim.class_names, settings.label_map)
    if len(set(classes.values())) < 2:
        raise InputError("every row has the same label, and training on them would teach the model that one answer")
    answered = [(e, p) for e in data.examples if (p := subject.predictions.get(as_input(e.texts)))]
    if doubt := near_chance(sum(p.label == classes[e.label] for e, p in answered), len(answered), subject.class_count):
        _log.warning("Warning: %s", doubt)
    return subject.victim, {example.index: classes[example.label] for example in data.examples}


def _unlabelled(source: str, settings: Settings) -> list[Row]:
    columns = Columns(tuple(settings.text_columns), encoding=settings.encoding)
    inputs = read_inputs(Path(source) if _is_plain_lines(source, settings) else source, columns, settings.split)
    return [Row(texts, None, {}) for texts in inputs if texts[-1].strip()]


def _is_plain_lines(source: str, settings: Settings) -> bool:
    path = Path(source)
    if settings.text_columns or settings.label_column or format_suffix(path) in WITH_COLUMNS or not path.is_file():
        return False
    return not _STRUCTURED.match(read_text(path, settings.encoding, 10_000))
