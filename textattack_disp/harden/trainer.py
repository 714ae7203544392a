"""The training itself. It runs by the clock, so two runs with one seed differ as their speeds do."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import count, islice
from random import Random
from typing import Any

import torch
from torch import Tensor

from textattack_disp.harden.alternatives import Alternatives
from textattack_disp.harden.search import Attempt, Search, Slope
from textattack_disp.harden.targets import Row, Targets
from textattack_disp.models.classifier import MASKS_PADDING, Classifier, load_classifier, watching_embeddings
from textattack_disp.training.labelled import tokenize
from textattack_disp.training.loop import Job
from textattack_disp.training.optimizer import Optimizer
from textattack_disp.training.tuning import mixed_precision

# Small data or a fast device would otherwise go on until the rows were known by heart.
MAX_PASSES = 20
CHECKPOINT = "hardening.safetensors"

_MAX_TOKENS, _MAX_CHARACTERS = 512, 5_000
_BATCH_TOKENS, _POOL_ROWS = 512, 1024
_CHECKPOINT_SECONDS = 120
_WARM_UP_SHARE = 0.04


def load_student(name: str) -> Classifier:
    # On short texts the fused attention's backward pass is the slower one on a CPU.
    return load_classifier(name, attn_implementation="eager")


class Trainer:
    """Keeps a pool of rows under attack. A row leaves it once it has fooled the model, or has had all its rounds."""

    # Over the model's width: 5e-5 for BERT-base.
    learning_rate = 0.04
    # A rare word is in few batches, so its embedding takes larger steps.
    embedding_speed = 8.0
    # Flooding (Liu et al., 2022): a batch whose mean loss is below this is trained the other way.
    flood_level = 0.2

    def __init__(self, student: Classifier, targets: Targets, alternatives: Alternatives) -> None:
        # Without dropout: the text changes for each step, and drawing the masks is slow on a CPU.
        self.model, self.tokenizer = student.model.eval().requires_grad_(True), student.tokenizer
        self.targets, self._table = targets, self.model.get_input_embeddings().weight
        self._limit = min(_MAX_TOKENS, student.token_limit or _MAX_TOKENS)
        self._may_pad = self.model.config.model_type in MASKS_PADDING and self.tokenizer.pad_token_id is not None
        self._search, self._flood = Search(alternatives, self.tokenizer, self._table), 0.0

    def train(self, job: Job, rows: Sequence[Row], seconds: float) -> dict[str, Any]:
        """Trains, or resumes, until the time is spent. Returns how far it got."""
        optimizer = Optimizer(self.model, {self._table: self.embedding_speed}, weight_decay=0.0)
        rate = self.learning_rate / max(256, getattr(self.model.config, "hidden_size", 0))
        path = job.checkpoint(CHECKPOINT)
        spent, drawn, steps = optimizer.resume(path, "seconds", "rows", "done")
        rng, fresh = Random(f"{job.seed}/{steps}"), islice(_in_passes(rows, job.seed), drawn, None)
        began = time.monotonic() - spent
        pool: list[Attempt] = []
        batches: list[list[Attempt]] = []
        missed = 0.0
        while (done := max((time.monotonic() - began) / seconds, drawn / (MAX_PASSES * len(rows)))) < 1 or not steps:
            if not batches:
                new = list(islice(fresh, min(_POOL_ROWS, len(rows)) - len(pool)))
                cut = [Row(tuple(text[:_MAX_CHARACTERS] for text in r.texts), r.label, r.heads) for r in new]
                begun = list(map(Attempt, [row.texts for row in cut], self.targets.of(cut) if cut else []))
                self._search.begin(begun, rng)
                targets = torch.stack([attempt.target for attempt in pool + begun])
                self._flood = min(self.flood_level, self.targets.highest_flood(targets))
                batches, pool, drawn = self._batches(pool + begun, rng), [], drawn + len(new)
            batch = batches.pop()
            unfooled = self._learn(batch)
            pool += [attempt for attempt, slope in unfooled if self._search.advance(attempt, slope, rng)]
            optimizer.step(rate * max(0.02, min(1, done / _WARM_UP_SHARE, 1.5 * (1 - done))))
            steps, spent = steps + 1, round(time.monotonic() - began)
            missed += (1 - len(unfooled) / len(batch) - missed) / min(steps, 50)
            optimizer.save_every(_CHECKPOINT_SECONDS, path, seconds=spent, rows=drawn, done=steps)
            job.progress("hardening", min(99, int(100 * done)), 100, f"fooled by {missed:.0%} of its texts")
        job.progress("hardening", 100, 100, "")
        return {"seconds": spent, "rows_drawn": drawn, "steps": steps}

    def backward(self, inputs: dict[str, Tensor], targets: Tensor, weight: float) -> tuple[Tensor, Tensor]:
        """Adds one batch's gradients to the weights'. Returns its logits, and its embeddings with their gradient."""
        logits, embedded = self.forward(inputs)
        excess = self.targets.loss(logits, targets).mean() - self._flood
        (weight * len(targets) * excess.abs()).backward()
        # The search still wants the slope of the loss itself.
        if excess < 0 and embedded.grad is not None:
            embedded.grad.neg_()
        return logits, embedded

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        # The first DeBERTa masks with a number that bfloat16 cannot hold.
        precision = nullcontext() if self.model.config.model_type == "deberta" else mixed_precision()
        with precision, watching_embeddings(self.model) as embedded:
            logits = self.model(**inputs, return_dict=True).logits.float()
        embedded[0].retain_grad()
        return logits, embedded[0]

    def _learn(self, batch: Sequence[Attempt]) -> list[tuple[Attempt, Slope]]:
        """Returns the attempts that did not fool the model."""
        unfooled = []
        for group in [batch] if self._may_pad else [[attempt] for attempt in batch]:
            padding = {"padding": True, "padding_side": "right"} if self._may_pad else {}
            encoded = self._encode(group, return_offsets_mapping=True, return_tensors="pt", **padding)
            offsets = encoded.pop("offset_mapping")
            targets = torch.stack([attempt.target for attempt in group]).to(self.model.device)
            inputs = {name: tensor.to(self.model.device) for name, tensor in encoded.items()}
            logits, embedded = self.backward(inputs, targets, 1 / len(batch))
            assert embedded.grad is not None
            states, gradients = (
                t.detach().float().cpu().reshape(len(group), -1, t.shape[-1]) for t in (embedded, embedded.grad)
            )
            for row, is_missed in enumerate(self.targets.are_missed(logits.detach(), targets)):
                if not is_missed:
                    last = len(group[row].texts) - 1
                    own = [token for token, field in enumerate(encoded.sequence_ids(row)) if field == last]
                    unfooled.append((group[row], Slope(offsets[row, own], states[row, own], gradients[row, own])))
        return unfooled

    def _batches(self, pool: Sequence[Attempt], rng: Random) -> list[list[Attempt]]:
        """Of similar length, so that little is padding."""
        lengths = [len(ids) for ids in self._encode(pool).input_ids]
        tokens = min(_BATCH_TOKENS, sum(lengths) // 8)
        groups: list[list[int]] = [[]]
        for index in sorted(range(len(pool)), key=lengths.__getitem__, reverse=True):
            if groups[-1] and lengths[groups[-1][0]] * len(groups[-1]) >= tokens:
                groups.append([])
            groups[-1].append(index)
        # A few rows left over would take as large a step as a whole batch.
        if len(groups) > 1 and 2 * lengths[groups[-1][0]] * len(groups[-1]) < tokens:
            groups[-2:] = [groups[-2] + groups[-1]]
        batches = [[pool[index] for index in group] for group in groups]
        return rng.sample(batches, len(batches))

    def _encode(self, attempts: Sequence[Attempt], **options: Any) -> Any:
        return tokenize([attempt.written()[0] for attempt in attempts], self.tokenizer, self._limit, **options)


def _in_passes(rows: Sequence[Row], seed: int) -> Iterator[Row]:
    for number in count():
        yield from Random(f"{seed}/pass {number}").sample(rows, len(rows))
