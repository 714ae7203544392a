"""Fine-tuning a hub encoder as a victim: plainly, or with the DISP paper's two baselines, ADA and AT."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from textattack_disp.data.examples import Example
from textattack_disp.errors import InputError
from textattack_disp.models.hub import Source, load_pretrained, load_tokenizer, pinned
from textattack_disp.models.runtime import best_device, token_limit
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.progress import Progress, no_progress
from textattack_disp.text.perturbations import KINDS, perturb_text, perturbation
from textattack_disp.training.classifier import fit_classifier
from textattack_disp.training.labelled import Labelled, LabelledText, encode_rows
from textattack_disp.training.loop import training_job

METHODS = ("plain", "ada", "at")

_BATCH_ROWS = 32
_PERTURBED_SHARE = 0.1


@dataclass(frozen=True)
class Tuning:
    method: str
    epochs: float
    max_tokens: int
    learning_rate: float | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method!r}; choose from {', '.join(METHODS)}")
        if self.learning_rate is not None and not 0 < self.learning_rate < 1:
            raise InputError(f"the learning rate must lie between 0 and 1, not {self.learning_rate}")


def fine_tune(
    examples: Sequence[Example], out: Path, source: Source, tuning: Tuning, seed: int, progress: Progress = no_progress
) -> dict[str, Any]:
    """Train into `out`, or resume there. Returns held-out figures."""
    tokenizer = load_tokenizer(source)
    if tokenizer.pad_token_id is None:
        raise InputError(f"{source.name} has no padding token; give an encoder such as BERT or RoBERTa")
    names = dict(enumerate(Labelled.class_names_of(examples)))
    torch.manual_seed(seed)
    model, _ = load_pretrained(
        AutoModelForSequenceClassification,
        source,
        may_lack="pooler|classifier",
        id2label=names,
        label2id={name: number for number, name in names.items()},
        ignore_mismatched_sizes=True,
    )
    # The folder then cuts texts where training did.
    tokenizer.model_max_length = limit = min(tuning.max_tokens, token_limit(model, tokenizer) or tuning.max_tokens)
    data = Labelled.of(examples, tokenizer, limit)
    settings = {"encoder": asdict(pinned(source)), **asdict(tuning), "data": data.describe(), "seed": seed}

    def draw(rng: Random) -> list[LabelledText]:
        row = rng.choice(data.train)
        if tuning.method == "plain" or rng.random() < 0.5:
            return [row]
        # ADA has one copy of each row for the whole run, and AT a new one each time.
        copy = perturbed_copy(row.texts, Random(ascii((seed, row.texts))) if tuning.method == "ada" else rng)
        return encode_rows([copy], [row.label], tokenizer, limit)

    # The copies are added to the rows, so an epoch is twice as long.
    epochs = tuning.epochs * (1 if tuning.method == "plain" else 2)
    # Narrower encoders take larger steps: 3e-5 for BERT-base.
    rate = tuning.learning_rate or 0.025 / model.config.hidden_size
    with training_job(out, settings, progress) as job:
        model = model.to(best_device()).train()
        return fit_classifier(job, model, tokenizer, data, draw, epochs=epochs, rows=_BATCH_ROWS, learning_rate=rate)


def perturbed_copy(texts: Sequence[str], rng: Random) -> tuple[str, ...]:
    """One of the five attacks' perturbations on a tenth of the words, and at least one."""
    perturb = perturbation(rng.choice(KINDS), default_vectors)
    return tuple(perturb_text(text, perturb, math.ceil(_PERTURBED_SHARE * len(text.split())), rng)[0] for text in texts)
