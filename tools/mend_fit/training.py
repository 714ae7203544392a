"""Fitting the scorer's two networks together, by the likelihood of each span's true reading."""

import numpy as np
import torch
from torch import nn

from textattack_disp.defenses.mend.scorer import LAYERS
from tools.mend_fit.examples import Rows

_FIRST, _SECOND, _STATE = 128, 64, 48
_BATCH, _RATE, _DECAY = 256, 4e-3, 0.15


class _Network(nn.Module):
    def __init__(self, features: int, context: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(features, _FIRST), nn.Linear(_FIRST, _SECOND)
        self.state, self.context, self.shift = (
            nn.Linear(_SECOND, 1 + _STATE),
            nn.Linear(context, _STATE),
            nn.Linear(_STATE, 1),
        )

    def forward(self, features: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        """Each candidate's log odds, alone and in context."""
        states = self.state(self.second(self.first(features).relu()).relu())
        alone = states[:, :1]
        return torch.cat([alone, alone + self.shift((states[:, 1:] + self.context(context)).relu())], dim=1)


def fitted(rows: Rows, epochs: int) -> dict[str, np.ndarray]:
    """The weights that `Scorer` takes. A twentieth of the spans is held out, and its loss printed."""
    torch.manual_seed(0)
    order = np.random.default_rng(0).permutation(len(rows.labels))
    inputs = [torch.from_numpy(np.concatenate([each[at] for at in order])) for each in (rows.features, rows.context)]
    sizes, labels = torch.tensor([len(rows.features[at]) for at in order]), torch.tensor(rows.labels)[order]
    starts = torch.cat([torch.zeros(1, dtype=torch.long), sizes.cumsum(0)])
    # Rare features are not blown up: a trick that is seldom used would swamp the rest.
    scales = [(each[::7].float().mean(0), each[::7].float().std(0).clamp(min=0.35)) for each in inputs]
    network = _Network(*(each.shape[1] for each in inputs))

    def losses(first: int) -> torch.Tensor:
        stop = min(first + _BATCH, len(labels))
        own = slice(int(starts[first]), int(starts[stop]))
        odds = network(
            *((each[own].float() - mean) / spread for each, (mean, spread) in zip(inputs, scales, strict=True))
        )
        table = odds.new_full((stop - first, 1 + int(sizes[first:stop].max()), 2), -1e4)
        table[:, 0] = 0
        spans = torch.repeat_interleave(sizes[first:stop])
        table[spans, 1 + torch.arange(own.start, own.stop) - starts[first + spans]] = odds
        return nn.functional.cross_entropy(table, (1 + labels[first:stop, None]).expand(-1, 2), reduction="none").mean(
            0
        )

    batches = torch.arange(0, len(labels), _BATCH)
    held_out, trained = batches[: len(batches) // 20], batches[len(batches) // 20 :]
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=epochs * len(trained), pct_start=0.1)
    for epoch in range(epochs):
        for first in trained[torch.randperm(len(trained))].tolist():
            optimizer.zero_grad()
            losses(first).sum().backward()
            optimizer.step()
            schedule.step()
        with torch.no_grad():
            alone, in_context = torch.stack([losses(first) for first in held_out.tolist()]).mean(0).tolist()
        print(f"epoch {epoch + 1}: held-out loss {alone:.4f} alone, {in_context:.4f} in context", flush=True)
    weights: dict[str, np.ndarray] = {}
    for name in LAYERS:
        weight, bias = (each.detach() for each in getattr(network, name).parameters())
        if name in ("first", "context"):
            mean, spread = scales[name == "context"]
            weight, bias = weight / spread, bias - weight @ (mean / spread)
        weights |= {f"{name}.weight": np.ascontiguousarray(weight.numpy().T), f"{name}.bias": bias.numpy()}
    return weights
