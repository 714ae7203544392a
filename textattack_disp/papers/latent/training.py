"""Training the sentence autoencoder on the joint loss: reconstruction, plus a classifier on z."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel

from textattack_disp.data.examples import Example
from textattack_disp.errors import InputError
from textattack_disp.models.encoder import check_bert_like
from textattack_disp.models.hub import Source, load_pretrained, pinned
from textattack_disp.models.runtime import best_device
from textattack_disp.papers.latent.sentence_network import UNKNOWN, SentenceNetwork, StoredAutoencoder
from textattack_disp.progress import Progress, no_progress
from textattack_disp.training.labelled import Labelled, LabelledText, as_tensors
from textattack_disp.training.loop import fit, training_job

# The paper's 256 would give a CPU too few steps.
_BATCH_ROWS = 48
_DECODER_RATE = 3e-3


@dataclass(frozen=True)
class Shape:
    width: int
    vocabulary: int
    max_tokens: int


def train_autoencoder(
    examples: Sequence[Example],
    out: Path,
    source: Source,
    shape: Shape,
    *,
    class_weight: float,
    epochs: float,
    seed: int,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Train into `out`, or resume there. Returns held-out figures."""
    if len(examples[0].texts) > 1:
        raise InputError("the autoencoder is trained on single texts, and this data holds pairs")
    encoder, tokenizer = load_pretrained(AutoModel, source, may_lack="pooler")
    check_bert_like(tokenizer)
    data = Labelled.of(examples, tokenizer, shape.max_tokens)
    batch_tokens = data.batch_tokens(_BATCH_ROWS)
    steps = data.steps(epochs, batch_tokens)
    manifest = {
        "encoder": asdict(pinned(source)),
        **asdict(shape),
        "classes": len(data.class_names),
        "class_weight": class_weight,
        "data": data.describe(),
        "epochs": epochs,
        "seed": seed,
    }
    with training_job(out, manifest, progress) as job:
        vocabulary = _vocabulary(data.train, tokenizer, shape.vocabulary)
        # No dropout, so that a resumed run equals a whole one.
        network = SentenceNetwork(encoder.eval(), vocabulary, shape.width, len(data.class_names)).to(best_device())
        own_number = torch.full((len(tokenizer),), UNKNOWN, device=best_device())
        own_number[network.vocabulary] = torch.arange(len(vocabulary), device=best_device())

        def losses(rows: Sequence[LabelledText]) -> tuple[Tensor, Tensor, Tensor]:
            ids, mask, labels = as_tensors(rows, tokenizer.pad_token_id)
            z, tokens = network.encode(ids, mask), own_number[ids]
            wanted = tokens[:, 1:].masked_fill(mask[:, 1:] == 0, -100)
            logits = network.token_logits(z, tokens[:, :-1]).flatten(0, 1).float()
            return nn.functional.cross_entropy(logits, wanted.flatten()), network.classifier(z).float(), labels

        def loss_of(rows: list[LabelledText]) -> Tensor:
            reconstruction, class_logits, labels = losses(rows)
            return reconstruction + class_weight * nn.functional.cross_entropy(class_logits, labels)

        fit(
            job,
            "autoencoder",
            network,
            lambda rng: [rng.choice(data.train)],
            loss_of,
            steps=steps,
            learning_rate=_DECODER_RATE,
            batch_tokens=batch_tokens,
            # Wider pretrained encoders need gentler steps: 2e-4 for the two-layer BERT, 3e-5 for BERT-base.
            speeds=dict.fromkeys(encoder.parameters(), 0.025 / encoder.config.hidden_size / _DECODER_RATE),
        )
        with torch.no_grad():
            scored = [losses(data.held_out[i : i + _BATCH_ROWS]) for i in range(0, len(data.held_out), _BATCH_ROWS)]
        size = len(data.held_out)
        held_out = {
            "texts": size,
            "loss_per_token": round(sum(float(loss) * len(labels) for loss, _, labels in scored) / size, 4),
            "latent_accuracy": round(sum(int((c.argmax(dim=1) == y).sum()) for _, c, y in scored) / size, 4),
        }
        StoredAutoencoder.save(out, {**manifest, "held_out": held_out}, network.state_dict())
    return held_out


def _vocabulary(rows: Sequence[LabelledText], tokenizer: Any, size: int) -> list[int]:
    own = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id]
    special = set(tokenizer.all_special_ids)
    counts = Counter(token for row in rows for token in row.window.ids if token not in special)
    return own + [token for token, _ in counts.most_common(size)]
