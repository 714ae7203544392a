"""Training a classifier into an ordinary Hugging Face folder, and the LSTM victim as one such."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from textattack_disp.data.examples import Example
from textattack_disp.models.encoder import Window
from textattack_disp.models.hub import Source, load_tokenizer
from textattack_disp.models.lstm import LstmConfig, LstmForSequenceClassification
from textattack_disp.models.runtime import batches_by_length, best_device
from textattack_disp.progress import Progress, no_progress
from textattack_disp.training.labelled import Labelled, LabelledText, as_tensors
from textattack_disp.training.loop import Job, fit, training_job

_BATCH_ROWS = 256
# Without it the embedding learns the training rows by heart within two epochs.
_TOKEN_DROPOUT = 0.3


def train_lstm(
    examples: Sequence[Example],
    out: Path,
    tokens: Source,
    *,
    max_tokens: int,
    epochs: float,
    seed: int,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Train into `out`, or resume there. Returns held-out figures."""
    tokenizer = load_tokenizer(tokens)
    tokenizer.model_max_length = max_tokens
    data = Labelled.of(examples, tokenizer, max_tokens)
    settings = {"kind": "lstm", "tokens": asdict(tokens), "data": data.describe(), "epochs": epochs, "seed": seed}
    with training_job(out, settings, progress) as job:
        config = LstmConfig(len(tokenizer), id2label=dict(enumerate(data.class_names)))
        model = LstmForSequenceClassification(config).to(best_device())

        def draw(rng: Random) -> list[LabelledText]:
            row = rng.choice(data.train)
            first, *middle, last = row.window.ids
            return [
                LabelledText(Window([first, *(i for i in middle if rng.random() > _TOKEN_DROPOUT), last]), row.label)
            ]

        def logits_of(rows: Sequence[LabelledText]) -> Tensor:
            ids, mask, _ = as_tensors(rows, tokenizer.pad_token_id)
            logits: Tensor = model(input_ids=ids, attention_mask=mask).logits
            return logits

        return fit_classifier(
            job, model, tokenizer, data, draw, logits_of, epochs=epochs, batch_rows=_BATCH_ROWS, learning_rate=2e-3
        )


def fit_classifier(
    job: Job,
    model: Any,
    tokenizer: Any,
    data: Labelled,
    draw: Callable[[Random], list[LabelledText]],
    logits_of: Callable[[Sequence[LabelledText]], Tensor],
    *,
    epochs: float,
    batch_rows: int,
    learning_rate: float,
) -> dict[str, Any]:
    def loss_of(rows: list[LabelledText]) -> Tensor:
        labels = torch.tensor([row.label for row in rows], device=best_device())
        return nn.functional.cross_entropy(logits_of(rows).float(), labels)

    tokens = data.batch_tokens(batch_rows)
    steps = data.steps(epochs, tokens)
    fit(job, "victim", model, draw, loss_of, steps=steps, learning_rate=learning_rate, batch_tokens=tokens)
    model.eval()
    right, held_out = 0, data.held_out
    with torch.no_grad():
        for batch in batches_by_length([len(row.window.ids) for row in held_out], model):
            predictions = logits_of([held_out[index] for index in batch]).argmax(dim=1).tolist()
            right += sum(best == held_out[index].label for best, index in zip(predictions, batch, strict=True))
    job.save_pretrained(model, tokenizer)
    return {"texts": len(held_out), "accuracy": round(right / len(held_out), 4)}
