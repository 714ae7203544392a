"""The model under attack: loading any kind, and trying it on a few texts before the run."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from textattack_disp.bench.failures import each_or_error
from textattack_disp.bench.settings import Settings
from textattack_disp.defenses.base import NoDefense
from textattack_disp.errors import InputError, describe
from textattack_disp.files import file_digest
from textattack_disp.user_code import load_object, user_file
from textattack_disp.wrappers.defended import DefendedModelWrapper
from textattack_disp.wrappers.transformer import TransformerWrapper, as_input, without_padding

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Victim:
    model: TransformerWrapper | DefendedModelWrapper
    class_names: list[str]
    fingerprints: dict[str, str]
    revision: str | None
    scores: dict[Texts, torch.Tensor]
    """Log-probabilities for the trial texts on which it did not raise."""
    is_stable: bool

    @property
    def leads(self) -> list[float]:
        """How far the top class is ahead of the next on each trial text."""
        tops = (scores.topk(2).values.tolist() for scores in self.scores.values())
        return [float(f"{first - second:.4g}") for first, second in tops]


def load_victim(settings: Settings, trial_texts: Sequence[Texts]) -> Victim:
    """Scoring several texts at once also settles whether the model's numbers are probabilities or logits."""
    path = user_file(settings.model)
    found = load_object(path, settings.model) if path else TransformerWrapper.from_pretrained(settings.model)
    if type(found).__name__ == "TextClassificationPipeline":
        found = TransformerWrapper(found.model, found.tokenizer)
    model = found = without_padding(found)
    if not isinstance(model, TransformerWrapper):
        model = DefendedModelWrapper(found, NoDefense(), scores=settings.scores)

    def score(texts: Sequence[Texts]) -> list[torch.Tensor | Exception]:
        return each_or_error(lambda batch: list(model([as_input(fields) for fields in batch])), texts)

    first = score(trial_texts)
    scores = {texts: row for texts, row in zip(trial_texts, first, strict=True) if isinstance(row, torch.Tensor)}
    if not scores and isinstance(first[0], Exception):
        raise InputError(f"the model {settings.model} fails on the data's first texts: {describe(first[0])}")
    is_stable = all(
        isinstance(again, Exception) or torch.allclose(again.exp(), row.exp(), atol=1e-3)
        for again, row in zip(score(list(scores)), scores.values(), strict=True)
    )

    classes = len(next(iter(scores.values())))
    names = [str(name) for name in getattr(found, "classes_", getattr(found, "class_names", range(classes)))]
    if len(names) != classes:
        raise InputError(f"the model {settings.model} names {len(names)} classes, but returns {classes} scores a text")

    if not path:
        return Victim(
            model, names, {"model": _weights_digest(model.model)}, model.model.config._commit_hash, scores, True
        )
    fingerprints = {"model": file_digest(path)}
    if is_stable and len(scores) == len(set(trial_texts)):
        # The file may load weights from elsewhere, or call a service.
        rounded = [f"{share:.2f}" for row in scores.values() for share in row.exp().tolist()]
        fingerprints["model outputs"] = hashlib.sha256(" ".join(rounded).encode()).hexdigest()
    return Victim(model, names, fingerprints, None, scores, is_stable)


def _weights_digest(model: Any) -> str:
    digest = hashlib.sha256()
    for parameter in model.parameters():
        digest.update(parameter.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()
