"""DISP (Zhou et al., 2019): flag perturbed words, estimate their vectors from context, and look those up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from textattack_disp.models.adapters import merge_adapter, section
from textattack_disp.models.encoder import Encoder, Window
from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.runtime import for_inference
from textattack_disp.models.vectors.default import DEFAULT_VECTORS, default_vectors
from textattack_disp.models.vectors.index import NearestWords
from textattack_disp.models.vectors.table import Floats, WordVectors
from textattack_disp.papers.artifact import Artifact, TrainedDefense
from textattack_disp.text.edits import Edit, Restoration
from textattack_disp.text.words import Word, find_words, match_case

CONTEXT_WORDS = 2
VECTORS_FILE = "vectors.safetensors"


class LinearProbe(nn.Module):
    """An encoder and one linear layer: the shape of both the discriminator and the estimator."""

    def __init__(self, encoder: Encoder, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.width, outputs, device=encoder.device)

    @classmethod
    def restored(cls, source: Source, weights: Mapping[str, Tensor], precision: str = "fp32") -> "LinearProbe":
        from transformers import AutoModel

        model, tokenizer = load_pretrained(AutoModel, source, may_lack="pooler")
        if whole := section("encoder", weights):
            model.load_state_dict(whole)
        merge_adapter(model, section("adapter", weights))
        probe = cls(Encoder(for_inference(model, precision), tokenizer), len(weights["head.bias"]))
        probe.head.load_state_dict(section("head", weights))
        return probe

    @torch.inference_mode()
    def predict(self, windows: Sequence[Window]) -> Tensor:
        outputs = torch.empty(sum(len(window.spans) for window in windows), self.head.out_features)
        for rows, states in self.encoder.read(windows):
            outputs[rows] = self.head(states).cpu()
        return outputs


def estimator_window(encoder: Encoder, text: str, words: Sequence[Word], index: int) -> Window:
    """The paper's window of 2w+1 words with its centre masked."""
    start = words[index - CONTEXT_WORDS].start if index >= CONTEXT_WORDS else 0
    end = words[index + CONTEXT_WORDS].end if index + CONTEXT_WORDS < len(words) else len(text)
    return encoder.gap_window(text[start : words[index].start], text[words[index].end : end])


def flag_scores(discriminator: LinearProbe, texts: Sequence[str]) -> list[list[tuple[Word, float]]]:
    """Each text's words, with the discriminator's probability that they were perturbed."""
    words = [find_words(text) for text in texts]
    windows = [
        window
        for text, found in zip(texts, words, strict=True)
        for window in discriminator.encoder.word_windows(text, [(word.start, word.end) for word in found])
    ]
    scores = iter(discriminator.predict(windows).softmax(dim=1)[:, 1].tolist())
    return [[(word, next(scores)) for word in found] for found in words]


@dataclass(eq=False)
class Disp(TrainedDefense):
    discriminator: LinearProbe
    estimator: LinearProbe
    nearest: NearestWords

    @staticmethod
    def load_parts(artifact: Artifact, precision: str) -> tuple[LinearProbe, LinearProbe, NearestWords]:
        weights, own_vectors = artifact.weights(), artifact.vectors != DEFAULT_VECTORS
        return (
            LinearProbe.restored(artifact.encoder, section("discriminator", weights), precision),
            LinearProbe.restored(artifact.encoder, section("estimator", weights), precision),
            NearestWords(WordVectors.load(artifact.folder / VECTORS_FILE) if own_vectors else default_vectors()),
        )

    def estimate(self, windows: Sequence[Window]) -> Floats:
        return np.asarray(self.estimator.predict(windows))

    def _restore(self, texts: list[str]) -> list[Restoration]:
        scored = flag_scores(self.discriminator, texts)
        flagged, windows = [], []
        for number, (text, pairs) in enumerate(zip(texts, scored, strict=True)):
            words = [word for word, _ in pairs]
            for index, (word, score) in enumerate(pairs):
                if score > self.threshold and word.text.lower() not in self.protect:
                    flagged.append((number, word, score))
                    windows.append(estimator_window(self.estimator.encoder, text, words, index))
        edits: list[list[Edit]] = [[] for _ in texts]
        for (number, word, score), found in zip(flagged, self.nearest(self.estimate(windows)), strict=True):
            if found != word.text.lower():
                edits[number].append(Edit(word.start, word.end, word.text, match_case(found, word.text), score))
        return [
            Restoration.of(text, found, max((score for _, score in pairs), default=0.0))
            for text, found, pairs in zip(texts, edits, scored, strict=True)
        ]
