"""A training run's folder and loop. The seed and the step decide each batch, so a resumed run equals a whole one."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn

from textattack_disp.errors import InputError
from textattack_disp.files import read_json_object, sole_writer, write_json
from textattack_disp.models.encoder import Window
from textattack_disp.progress import Progress
from textattack_disp.training.optimizer import Optimizer
from textattack_disp.training.tuning import mixed_precision

BATCH_TOKENS = 768
_BATCHES_PER_POOL = 16
_CHECKPOINT_SECONDS = 60


class HasWindow(Protocol):
    @property
    def window(self) -> Window: ...


Sample = TypeVar("Sample", bound=HasWindow)


@dataclass(frozen=True)
class Job:
    """Where a training run keeps its checkpoints, and how it reports."""

    folder: Path
    seed: int
    progress: Progress

    def checkpoint(self, name: str) -> Path:
        return self.folder / "checkpoints" / name

    def save_pretrained(self, model: Any, tokenizer: Any) -> None:
        """Makes the folder an ordinary Hugging Face one."""
        staged = self.checkpoint("finished")
        tokenizer.save_pretrained(staged)
        model.save_pretrained(staged)
        # The config goes last, so a folder that has one is whole.
        for path in sorted(staged.iterdir(), key=lambda path: path.name == "config.json"):
            shutil.copymode(self.checkpoint("settings.json"), path)
            path.replace(self.folder / path.name)


@contextmanager
def training_job(folder: Path, settings: Mapping[str, Any], progress: Progress) -> Iterator[Job]:
    """Start a run in `folder`, or take up the one there if its settings are the same."""
    record = folder / "checkpoints" / "settings.json"
    if not record.exists() and any(path.is_file() and path.name != ".lock" for path in folder.glob("*")):
        raise InputError(f"{folder} already holds other files; choose a new folder")
    with sole_writer(folder):
        if record.exists():
            earlier = read_json_object(record)
            if changed := [name for name in settings if settings[name] != earlier.get(name)]:
                raise InputError(
                    f"{folder} holds a run with other settings ({', '.join(changed)}); choose a new folder"
                )
        else:
            record.parent.mkdir(exist_ok=True)
            write_json(record, {"format_version": 1, **settings})
        torch.manual_seed(settings["seed"])
        yield Job(folder, settings["seed"], progress)


def fit(
    job: Job,
    stage: str,
    model: nn.Module,
    draw: Callable[[Random], list[Sample]],
    loss_of: Callable[[list[Sample]], Tensor],
    *,
    steps: int,
    learning_rate: float,
    warm_up_share: float = 0.04,
    batch_tokens: int = BATCH_TOKENS,
    speeds: Mapping[nn.Parameter, float] | None = None,
) -> None:
    optimizer, path = Optimizer(model, speeds, weight_decay=0.01), job.checkpoint(f"{stage}.safetensors")
    [done], mean_loss = optimizer.resume(path, "done"), None
    pool: list[list[Sample]] = []
    for step in range(done, steps):
        pool_number, position = divmod(step, _BATCHES_PER_POOL)
        if position == 0 or not pool:
            pool = _draw_pool(draw, Random(f"{job.seed}/{stage}/{pool_number}"), batch_tokens)
        # For dropout.
        torch.manual_seed(Random(f"{job.seed}/{stage}/step {step}").getrandbits(32))
        with mixed_precision():
            loss = loss_of(pool[position % len(pool)])
        loss.backward()
        optimizer.step(learning_rate * min(1, (step + 1) / max(1, warm_up_share * steps), 1.5 * (1 - step / steps)))
        mean_loss = loss.item() if mean_loss is None else 0.98 * mean_loss + 0.02 * loss.item()
        optimizer.save_every(_CHECKPOINT_SECONDS if step + 1 < steps else 0, path, done=step + 1)
        job.progress(stage, step + 1, steps, f"loss {mean_loss:.3f}")


def _draw_pool(draw: Callable[[Random], list[Sample]], rng: Random, batch_tokens: int) -> list[list[Sample]]:
    """Several batches at once, so that each can hold samples of similar length."""
    samples: list[Sample] = []
    tokens = 0
    while tokens < batch_tokens * _BATCHES_PER_POOL:
        drawn = draw(rng)
        samples += drawn
        tokens += max(1, sum(len(sample.window.ids) for sample in drawn))
    if not samples:
        raise InputError("the training text holds no usable words")
    batches: list[list[Sample]] = [[] for _ in range(_BATCHES_PER_POOL)]
    seen = 0
    for sample in sorted(samples, key=lambda sample: len(sample.window.ids)):
        batches[seen * _BATCHES_PER_POOL // tokens].append(sample)
        seen += len(sample.window.ids)
    rng.shuffle(batches)
    return [batch for batch in batches if batch]
