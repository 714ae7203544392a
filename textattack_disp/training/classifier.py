"""Training a classifier on labelled text, into an ordinary Hugging Face folder."""

from collections.abc import Callable
from random import Random
from typing import Any

from torch import Tensor, nn

from textattack_disp.models.classifier import Classifier
from textattack_disp.training.labelled import Labelled, LabelledText, as_tensors, tokenize
from textattack_disp.training.loop import Job, fit


def fit_classifier(
    job: Job,
    model: Any,
    tokenizer: Any,
    data: Labelled,
    draw: Callable[[Random], list[LabelledText]],
    *,
    epochs: float,
    rows: int,
    learning_rate: float,
) -> dict[str, Any]:
    """Trains on batches of about `rows` rows. Returns held-out figures."""

    def loss_of(batch: list[LabelledText]) -> Tensor:
        ids, mask, labels = as_tensors(batch, tokenizer.pad_token_id)
        inputs = {"input_ids": ids, "attention_mask": mask}
        # Only the tokenizer knows the token types of a pair.
        if texts := [row.texts for row in batch if row.texts]:
            encoded = tokenize(texts, tokenizer, tokenizer.model_max_length, padding=True, return_tensors="pt")
            inputs = encoded.to(ids.device)
        return nn.functional.cross_entropy(model(**inputs).logits.float(), labels)

    tokens = data.batch_tokens(rows)
    steps = data.steps(epochs, tokens)
    fit(job, "victim", model, draw, loss_of, steps=steps, learning_rate=learning_rate, batch_tokens=tokens)
    inputs = [row.texts if len(row.texts) > 1 else row.texts[0] for row in data.held_out]
    right = Classifier(model, tokenizer).logits(inputs).argmax(axis=1) == [row.label for row in data.held_out]
    job.save_pretrained(model, tokenizer)
    return {"texts": len(right), "accuracy": round(float(right.mean()), 4)}
