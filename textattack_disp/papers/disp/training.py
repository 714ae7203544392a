"""Training DISP: the discriminator, the estimator, and then the threshold on held-out text."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel

from textattack_disp.models.adapters import prefixed
from textattack_disp.models.encoder import Encoder, Window
from textattack_disp.models.hub import Source, load_pretrained, pinned
from textattack_disp.models.runtime import best_device
from textattack_disp.models.vectors.default import DEFAULT_VECTORS, default_vectors
from textattack_disp.models.vectors.table import WordVectors, read_word2vec
from textattack_disp.papers.artifact import Artifact
from textattack_disp.papers.disp.defense import VECTORS_FILE, LinearProbe, estimator_window, flag_scores
from textattack_disp.progress import Progress, no_progress
from textattack_disp.text.edits import invert
from textattack_disp.text.perturbations import KINDS, Perturbation, perturb_text, perturbation
from textattack_disp.text.words import find_words
from textattack_disp.training.corpus import Corpus, draw_corpus, draw_passage
from textattack_disp.training.loop import Job, fit, training_job
from textattack_disp.training.tuning import export_adapter, tunable_encoder

_RANK = 16
# The discriminator's learning rate, and the estimator's.
_ADAPTER_RATES, _ALL_WEIGHTS_RATES = (1e-3, 3e-4), (5e-5, 1e-4)
_PERTURBED_SHARE = 0.15
_ESTIMATOR_SHARE_OF_STEPS = 0.25
_CALIBRATION_PASSAGES = 600


@dataclass(frozen=True)
class _Sample:
    window: Window
    targets: list[int]


def train_disp(
    corpora: Sequence[Corpus],
    out: Path,
    *,
    encoder: Source,
    vectors_file: Path | None,
    steps: int,
    seed: int,
    all_weights: bool = False,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Train into `out`, or resume there. Returns the figures measured on held-out text."""
    vectors = read_word2vec(vectors_file) if vectors_file else default_vectors()
    perturbations = [perturbation(kind, lambda: vectors) for kind in KINDS]

    def new_probe(outputs: int) -> LinearProbe:
        torch.manual_seed(seed)
        if all_weights:
            model, tokenizer = load_pretrained(AutoModel, encoder, may_lack="pooler")
            return LinearProbe(Encoder(model.to(best_device()).eval(), tokenizer), outputs)
        return LinearProbe(tunable_encoder(AutoModel, encoder, _RANK, frozen_share=1 / 6), outputs)

    def export(probe: LinearProbe) -> dict[str, Tensor]:
        model = probe.encoder.model
        body = prefixed("encoder", model.state_dict()) if all_weights else prefixed("adapter", export_adapter(model))
        return {name: tensor.half() for name, tensor in (body | prefixed("head", probe.head.state_dict())).items()}

    rates = _ALL_WEIGHTS_RATES if all_weights else _ADAPTER_RATES
    estimator_steps = steps if all_weights else math.ceil(_ESTIMATOR_SHARE_OF_STEPS * steps)
    probe = new_probe(2)
    manifest: dict[str, Any] = {
        "kind": "disp",
        "encoder": asdict(pinned(encoder)),
        "vectors": vectors.fingerprint if vectors_file else DEFAULT_VECTORS,
        "data": [corpus.describe() for corpus in corpora],
        "steps": steps,
        "seed": seed,
        "all_weights": all_weights or None,
    }
    with training_job(out, manifest, progress) as job:
        _fit_discriminator(job, probe, corpora, perturbations, steps, rates[0])
        discriminator = export(probe)
        probe = new_probe(vectors.matrix.shape[1])
        _fit_estimator(job, probe, corpora, vectors, estimator_steps, rates[1])
        estimator = export(probe)
        del probe

        progress("calibration", 0, 1, "")
        rng = Random(f"{seed}/calibration")
        count = min(_CALIBRATION_PASSAGES, 4 * sum(len(corpus.held_out) for corpus in corpora))
        passages = [draw_passage(draw_corpus(corpora, rng).held_out, rng) for _ in range(count)]
        threshold, f1 = _calibrate(LinearProbe.restored(encoder, discriminator), passages, perturbations, rng)
        rmse = _estimator_rmse(LinearProbe.restored(encoder, estimator), passages, vectors, rng)
        progress("calibration", 1, 1, "")

        if vectors_file:
            vectors.save(out / VECTORS_FILE)
        held_out = {"passages": count, "detection_f1": f1, "estimator_rmse": rmse}
        weights = prefixed("discriminator", discriminator) | prefixed("estimator", estimator)
        manifest |= {"threshold": threshold, "held_out": held_out}
        Artifact.save(out, manifest, weights, [VECTORS_FILE] if vectors_file else [])
    return {"threshold": threshold, **held_out}


def _perturb(text: str, count: int, perturbations: Sequence[Perturbation], rng: Random) -> tuple[str, set[int]]:
    """The perturbed text, and where its perturbed words start."""
    perturbed, edits = perturb_text(text, lambda word, rng: rng.choice(perturbations)(word, rng), count, rng)
    return perturbed, {edit.start for edit in invert(edits)}


def _fit_discriminator(
    job: Job,
    probe: LinearProbe,
    corpora: Sequence[Corpus],
    perturbations: Sequence[Perturbation],
    steps: int,
    rate: float,
) -> None:
    def draw(rng: Random) -> list[_Sample]:
        passage = draw_passage(draw_corpus(corpora, rng).train, rng)
        count = int(2 * _PERTURBED_SHARE * rng.random() * len(passage.split()) + rng.random())
        text, starts = _perturb(passage, count, perturbations, rng)
        words = find_words(text)
        labels = iter([int(word.start in starts) for word in words])
        windows = probe.encoder.word_windows(text, [(word.start, word.end) for word in words])
        return [_Sample(window, [next(labels) for _ in window.spans]) for window in windows]

    def loss_of(batch: list[_Sample]) -> Tensor:
        logits = probe.head(probe.encoder([sample.window for sample in batch]))
        labels = torch.tensor([label for sample in batch for label in sample.targets], device=logits.device)
        return nn.functional.cross_entropy(logits.float(), labels)

    fit(job, "discriminator", probe, draw, loss_of, steps=steps, learning_rate=rate)


def _estimator_samples(probe: LinearProbe, text: str, vectors: WordVectors, count: int, rng: Random) -> list[_Sample]:
    words = find_words(text)
    known = [index for index, word in enumerate(words) if word.text.lower() in vectors.rows]
    return [
        _Sample(estimator_window(probe.encoder, text, words, index), [vectors.rows[words[index].text.lower()]])
        for index in rng.sample(known, min(count, len(known)))
    ]


def _fit_estimator(
    job: Job, probe: LinearProbe, corpora: Sequence[Corpus], vectors: WordVectors, steps: int, rate: float
) -> None:
    def draw(rng: Random) -> list[_Sample]:
        return _estimator_samples(probe, draw_passage(draw_corpus(corpora, rng).train, rng), vectors, 4, rng)

    def loss_of(batch: list[_Sample]) -> Tensor:
        estimates = probe.head(probe.encoder([sample.window for sample in batch])).float()
        truth = torch.from_numpy(vectors.matrix[[sample.targets[0] for sample in batch]]).to(estimates.device)
        return nn.functional.mse_loss(estimates, truth, reduction="sum") / len(batch)

    # Unit vectors are far smaller than a freshly drawn layer's outputs.
    nn.init.zeros_(probe.head.weight)
    nn.init.zeros_(probe.head.bias)
    fit(job, "estimator", probe, draw, loss_of, steps=steps, learning_rate=rate)


def _calibrate(
    discriminator: LinearProbe, passages: Sequence[str], perturbations: Sequence[Perturbation], rng: Random
) -> tuple[float, float]:
    """The threshold with the best F1 over each passage as it is and with one perturbation, and that F1."""
    cases = [_perturb(passage, count, perturbations, rng) for passage in passages for count in (0, 1)]
    scored = flag_scores(discriminator, [text for text, _ in cases])
    scores = np.array([score for pairs in scored for _, score in pairs])
    truth = np.array(
        [word.start in starts for pairs, (_, starts) in zip(scored, cases, strict=True) for word, _ in pairs]
    )

    def f1(threshold: float) -> float:
        flagged = scores > threshold
        return float(2 * (flagged & truth).sum() / max(1, flagged.sum() + truth.sum()))

    best = max((step / 100 for step in range(5, 100)), key=f1)
    return best, round(f1(best), 4)


def _estimator_rmse(estimator: LinearProbe, passages: Sequence[str], vectors: WordVectors, rng: Random) -> float | None:
    samples = [sample for text in passages for sample in _estimator_samples(estimator, text, vectors, 2, rng)]
    if not samples:
        return None
    estimates = estimator.predict([sample.window for sample in samples]).numpy()
    return round(float(np.sqrt(np.mean((estimates - vectors.matrix[[s.targets[0] for s in samples]]) ** 2))), 4)
