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
from textattack_disp.harden.anchors import spliced, thinned
from textattack_disp.harden.remarks import Remarks
from textattack_disp.harden.search import Attempt, Search, Slope
from textattack_disp.harden.targets import Row, Targets
from textattack_disp.models.classifier import MASKS_PADDING, Classifier, load_classifier, watching_embeddings
from textattack_disp.models.rewording import keeps_meaning
from textattack_disp.training.labelled import tokenize
from textattack_disp.training.loop import Job
from textattack_disp.training.optimizer import Optimizer
from textattack_disp.training.tuning import mixed_precision

# Small data or a fast device would otherwise go on until the rows were known by heart.
MAX_PASSES = 20
CHECKPOINT = "hardening.safetensors"

_MAX_TOKENS, _MAX_CHARACTERS = 512, 5_000
_POOL_ROWS = 512
# A GPU pays for each step and a CPU for each token.
_BATCH_TOKENS = {"cpu": 448, "cuda": 2048}
# Over the model's width: 4e-5 for BERT-base.
_LEARNING_RATE = 0.03
# A rare word is in few batches, so its embedding takes larger steps.
_EMBEDDING_SPEED = 4.0
# In steps and not as a share of the time, so that a short run stays gentle.
_WARM_UP_STEPS = 40
# A few words have little to teach, so only a share of such rows is used in each pass.
_SHORT_WORDS, _SHORT_SHARE = 7, 0.3
_CLEAN_SHARE, _THINNED_SHARE, _SPLICED_SHARE = 0.45, 0.4, 0.5
# For each row. A remark with no text beside it keeps its own answer.
_LONE_REMARKS = 0.02
_CHECKPOINT_SECONDS = 120


def load_student(name: str) -> Classifier:
    # On short texts the fused attention's backward pass is the slower one on a CPU.
    return load_classifier(name, attn_implementation="eager")


class Trainer:
    """Keeps a pool of rows under attack. A row leaves it once it has fooled the model, or has had all its rounds."""

    def __init__(self, student: Classifier, targets: Targets, alternatives: Alternatives, remarks: Remarks) -> None:
        # Without dropout: the text changes for each step, and drawing the masks is slow on a CPU.
        self.model, self.tokenizer = student.model.eval().requires_grad_(True), student.tokenizer
        self.targets, self._table = targets, self.model.get_input_embeddings().weight
        self._limit = min(_MAX_TOKENS, student.token_limit or _MAX_TOKENS)
        self._may_pad = self.model.config.model_type in MASKS_PADDING and self.tokenizer.pad_token_id is not None
        self._remarks, self._search = remarks, Search(alternatives, remarks, self.tokenizer, self._table)

    def train(self, job: Job, rows: Sequence[Row], seconds: float) -> dict[str, Any]:
        """Trains, or resumes, until the time is spent. Returns how far it got."""
        optimizer = Optimizer(self.model, {self._table: _EMBEDDING_SPEED}, weight_decay=0.0)
        rate = _LEARNING_RATE / max(256, getattr(self.model.config, "hidden_size", 0))
        path = job.checkpoint(CHECKPOINT)
        spent, drawn, steps = optimizer.resume(path, "seconds", "rows", "done")
        rng, fresh = Random(f"{job.seed}/{steps}"), islice(_in_passes(rows, job.seed), drawn, None)
        began = time.monotonic() - spent
        pool: list[Attempt] = []
        batches: list[list[Attempt]] = []
        missed = 0.0
        while (done := max((time.monotonic() - began) / seconds, drawn / (MAX_PASSES * len(rows)))) < 1 or not steps:
            if not batches:
                new = list(islice(fresh, max(1, min(_POOL_ROWS, len(rows)) - len(pool))))
                cut = [Row(tuple(text[:_MAX_CHARACTERS] for text in r.texts), r.label, r.heads) for r in new]
                batches, pool, drawn = self._batches(self._refilled(pool, cut, rng), rng), [], drawn + len(new)
            batch = batches.pop()
            unfooled = self._learn(batch)
            pool += [attempt for attempt, slope in unfooled if self._search.advance(attempt, slope, rng)]
            optimizer.step(rate * min(1, (steps + 1) / _WARM_UP_STEPS) * max(0.02, min(1, 1.5 * (1 - done))))
            steps, spent = steps + 1, round(time.monotonic() - began)
            missed += (1 - len(unfooled) / len(batch) - missed) / min(steps, 50)
            optimizer.save_every(_CHECKPOINT_SECONDS, path, seconds=spent, rows=drawn, done=steps)
            job.progress("hardening", min(99, int(100 * done)), 100, f"fooled by {missed:.0%} of its texts")
        job.progress("hardening", 100, 100, "")
        return {"seconds": spent, "rows_drawn": drawn, "steps": steps}

    def _refilled(self, pool: list[Attempt], rows: Sequence[Row], rng: Random) -> list[Attempt]:
        """Some of the new rows stay clean, to hold the model to its answers. The others come under attack."""
        rows = [
            row for row in rows if len(row.texts[-1].split()) >= _SHORT_WORDS or rng.random() < _SHORT_SHARE
        ] or rows
        attacked, clean = [], []
        for whole in rows:
            row = thinned(whole, rng) if rng.random() < _THINNED_SHARE else whole
            if rng.random() < _CLEAN_SHARE:
                clean.append(spliced(row, rng.choice(rows), rng) if rng.random() < _SPLICED_SHARE else row)
            else:
                attacked.append(row)
        if len(rows[0].texts) == 1:
            clean += [Row((text,), None, {}) for text in self._remarks.draw(round(_LONE_REMARKS * len(rows)), rng)]
        rows = [*attacked, *clean]
        begun = list(map(Attempt, [row.texts for row in rows], self.targets.of(rows)))
        self._search.begin(begun[: len(attacked)], rng)
        self._search.pad([*pool, *begun[: len(attacked)]], rng)
        return pool + begun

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
            logits, embedded = self.forward(inputs)
            are_missed = self.targets.are_missed(logits.detach(), targets)
            weights = _weights(group, are_missed).to(logits.device)
            (self.targets.loss(logits, targets) @ weights / len(batch)).backward()
            assert embedded.grad is not None
            states, gradients = (
                t.detach().float().cpu().reshape(len(group), -1, t.shape[-1]) for t in (embedded, embedded.grad)
            )
            gradients *= self.targets.towards_error(logits.detach(), targets).cpu()[:, None, None]
            for row, is_missed in enumerate(are_missed):
                if not is_missed:
                    last = len(group[row].texts) - 1
                    own = [token for token, field in enumerate(encoded.sequence_ids(row)) if field == last]
                    unfooled.append((group[row], Slope(offsets[row, own], states[row, own], gradients[row, own])))
        return unfooled

    def _batches(self, pool: Sequence[Attempt], rng: Random) -> list[list[Attempt]]:
        """Of similar length, so that little is padding."""
        lengths = [len(ids) for ids in self._encode(pool).input_ids]
        tokens = min(_BATCH_TOKENS[self.model.device.type], sum(lengths) // 8)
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


def _weights(attempts: Sequence[Attempt], are_missed: Sequence[bool]) -> Tensor:
    """Synonyms that fool the model may have changed the true label. If the meaning has moved, nothing is learnt."""
    weights = torch.ones(len(attempts))
    if doubted := [row for row, attempt in enumerate(attempts) if are_missed[row] and attempt.synonyms]:
        pairs = [(attempts[row].texts[-1], attempts[row].reworded()) for row in doubted]
        weights[doubted] = torch.tensor(keeps_meaning(pairs)).float()
    return weights


def _in_passes(rows: Sequence[Row], seed: int) -> Iterator[Row]:
    for number in count():
        yield from Random(f"{seed}/pass {number}").sample(rows, len(rows))
