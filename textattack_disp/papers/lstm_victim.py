"""Training the latent attack's LSTM victim into an ordinary Hugging Face folder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

from textattack_disp.data.examples import Example
from textattack_disp.models.encoder import Window
from textattack_disp.models.hub import Source, load_tokenizer
from textattack_disp.models.lstm import LstmConfig, LstmForSequenceClassification
from textattack_disp.models.runtime import best_device
from textattack_disp.progress import Progress, no_progress
from textattack_disp.training.classifier import fit_classifier
from textattack_disp.training.labelled import Labelled, LabelledText
from textattack_disp.training.loop import training_job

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
            kept = [token for token in middle if rng.random() > _TOKEN_DROPOUT]
            return [LabelledText(Window([first, *kept, last]), row.label)]

        return fit_classifier(job, model, tokenizer, data, draw, epochs=epochs, rows=_BATCH_ROWS, learning_rate=2e-3)
