"""The model that is to be hardened, and its rows, with such labels as the data has."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from textattack_disp.data.columns import Columns, LabelColumnError, NoLabelsError, name_key
from textattack_disp.data.examples import Data, read_inputs, read_texts
from textattack_disp.data.labels import class_numbers, without_unlabelled
from textattack_disp.data.sources import is_plain_lines
from textattack_disp.errors import InputError
from textattack_disp.harden.targets import Row
from textattack_disp.options import Description
from textattack_disp.results.checks import near_chance
from textattack_disp.run.sample import make_probe, read_labelled
from textattack_disp.run.victim import AuditedModel
from textattack_disp.user_code import user_file
from textattack_disp.victims.base import as_input
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim

# A longer one would crowd the text itself out of the model's sight.
_LONGEST_REMARK = 500
_log = logging.getLogger(__name__)


class Material(NamedTuple):
    victim: TransformerVictim
    rows: list[Row]


def read_material(model: str, source: str, options: Description) -> Material:
    if user_file(model):
        raise InputError(
            "harden needs a Hugging Face classifier's weights: give its hub name or folder, not a function"
        )
    if options.scores == "classes":
        raise InputError("harden learns from the model's scores, so it takes no --scores classes")
    data = _labelled(source, options, [options.head] if options.head else [], may_fail=True)
    victim = TransformerVictim.from_pretrained(model, ScoreOptions(options.scores, options.head, options.cutoff))
    _check_trainable(victim, model)
    heads = victim.reader.columns if victim.reader.is_multi_label else []
    by_head = {head: found for head in heads if (found := _labels_of_head(source, options, head))}
    if by_head and not options.head and not options.label_column:
        options, data = replace(options, head=next(iter(by_head))), next(iter(by_head.values()))
    data = data or _labelled(source, options, [options.head] if options.head else victim.reader.columns)
    if data is None and heads and not options.head:
        options = replace(options, head=heads[0])
    victim = victim.reread(ScoreOptions(head=options.head))
    if data is None:
        victim.reader.check()
        _log.warning("Found no labels, so the model's own answers are learnt. If there are some, give --label-column.")
        return Material(victim, _unlabelled(source, options))
    victim, labels = _matched(victim, data, options)
    others = {heads.index(head): _yes_or_no(found, head) for head, found in by_head.items()}
    rows = [
        Row(e.texts, labels[e.index], {column: its[e.index] for column, its in others.items() if e.index in its})
        for e in data.examples
        if e.index in labels
    ]
    if len(by_head) > 1:
        _log.info("It learns the labels of %s. The audit is of %s.", ", ".join(by_head), victim.reader.head)
    return Material(victim, rows)


def read_remarks(path: Path, encoding: str | None) -> list[str]:
    remarks = list(dict.fromkeys(" ".join(text.split()) for text in read_texts(path, Columns(encoding=encoding))))
    if not any(remarks):
        raise InputError(f"{path} holds no remarks; give one a line")
    if len(longest := max(remarks, key=len)) > _LONGEST_REMARK:
        raise InputError(f"a remark may have {_LONGEST_REMARK} characters, and one in {path} has {len(longest):,}")
    return [remark for remark in remarks if remark]


def _check_trainable(victim: TransformerVictim, name: str) -> None:
    if victim.reader.reading.scores == "values":
        raise InputError(f"{name} gives a value and not a class, and harden trains classifiers only")
    if not victim.classifier.tokenizer.is_fast:
        raise InputError(f"harden needs a fast tokenizer, to find each word's tokens, and {name} has none")


def _labelled(source: str, options: Description, heads: list[str], *, may_fail: bool = False) -> Data | None:
    """None if the data has no labels, or with `may_fail`, if they cannot be found until the heads are known."""
    try:
        return read_labelled(source, options, heads)
    except LabelColumnError as error:
        if may_fail or isinstance(error, NoLabelsError):
            return None
        raise
    except InputError:
        if is_plain_lines(source, _columns(options)):
            return None
        raise


def _labels_of_head(source: str, options: Description, head: str) -> Data | None:
    data = _labelled(source, replace(options, label_column=None), [head], may_fail=True)
    return data if data and name_key(data.label_column or "") == name_key(head) else None


def _yes_or_no(data: Data, head: str) -> dict[int, int]:
    examples = [example for example in data.examples if example.label != -1]
    classes = class_numbers(examples, [f"not {head}", head])
    return {example.index: classes[example.label] for example in examples}


def _matched(victim: TransformerVictim, data: Data, options: Description) -> tuple[TransformerVictim, dict[int, int]]:
    """The victim and each row's class, as a benchmark reads them."""
    subject = AuditedModel(victim, ScoreOptions(options.scores, options.head, options.cutoff), options.limits, None)
    subject.try_on(make_probe(data, replace(options, limit=None)))
    assert isinstance(subject.victim, TransformerVictim)
    data = without_unlabelled(data, subject.victim.class_names, options.label_map)
    _log.info(data.describe())
    classes = class_numbers(data.examples, subject.victim.class_names, options.label_map)
    if len(set(classes.values())) < 2:
        raise InputError("every row has the same label, and training on them would teach the model that one answer")
    answered = [(e, p) for e in data.examples if (p := subject.predictions.get(as_input(e.texts)))]
    if doubt := near_chance(sum(p.label == classes[e.label] for e, p in answered), len(answered), subject.class_count):
        _log.warning("Warning: %s", doubt)
    return subject.victim, {example.index: classes[example.label] for example in data.examples}


def _unlabelled(source: str, options: Description) -> list[Row]:
    return [
        Row(texts, None, {}) for texts in read_inputs(source, _columns(options), options.split) if texts[-1].strip()
    ]


def _columns(options: Description) -> Columns:
    return Columns(options.text_column, options.label_column, options.encoding)
