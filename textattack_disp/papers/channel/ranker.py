"""From evidence to calibrated beliefs: which candidate was the original, and whether the text was tampered with."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from textattack_disp.models.vectors.table import Floats, WordVectors
from textattack_disp.papers.channel.candidates import SUBSTITUTE, Candidate
from textattack_disp.papers.channel.examiner import SUSPECT_FEATURES, Examination, Suspect
from textattack_disp.text.edits import Edit
from textattack_disp.text.words import match_case

_WIDTH = 96
_TEXT_FEATURES = 4


class Ranker(nn.Module):
    """log P(original | seen) = weight * log P(original | context) + log P(seen | original), up to a constant.

    The second term is a small network over the route, the spelling, the similarity and the detector's verdict.
    """

    def __init__(self) -> None:
        super().__init__()
        self.context_weight = nn.Parameter(torch.tensor(5.0))
        self.channel = nn.Sequential(
            nn.Linear(SUSPECT_FEATURES, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1)
        )
        self.text = nn.Linear(_TEXT_FEATURES, 1)

    def forward(self, features: Tensor) -> Tensor:
        # Column 1 is how much better the candidate fits the context than the word that stands there.
        logits: Tensor = self.context_weight * features[..., 1] + self.channel(features).squeeze(-1)
        return logits

    @torch.inference_mode()
    def edits(self, examination: Examination, vectors: WordVectors) -> list[Edit]:
        """The best edit for each suspect, however low its score. Of two that overlap, the higher stays."""
        reading, proposed = examination.reading, []
        for suspect in examination.suspects:
            beliefs = self(torch.from_numpy(suspect.features)).softmax(dim=0).numpy()
            proposed.append(_choose(suspect, beliefs, vectors))
        edits, taken = [], set[int]()
        for score, chosen in sorted(proposed, key=lambda pair: (-pair[0], pair[1].first)):
            if not taken & {chosen.first, chosen.last}:
                taken |= {chosen.first, chosen.last}
                start, end = reading.words[chosen.first].start, reading.words[chosen.last].end
                seen = "".join(reading.plain(index) for index in range(chosen.first, chosen.last + 1))
                edits.append(Edit(start, end, reading.text[start:end], _spelt_like(chosen.word, seen), score))
        return edits

    @torch.inference_mode()
    def text_score(self, examination: Examination, edits: Sequence[Edit]) -> float:
        if not examination.reading.words:
            return 0.0
        return float(self.text(torch.tensor(text_features(examination, edits))).sigmoid())


def text_features(examination: Examination, edits: Sequence[Edit]) -> list[float]:
    scores = [edit.score for edit in edits]
    return [
        _logit(max(scores, default=0.0), floor=0.02),
        _logit(float(examination.suspicion.max(initial=0)), floor=1e-3),
        math.log1p(sum(scores)),
        math.log1p(min(len(examination.reading.words), 500)),
    ]


def _logit(probability: float, floor: float) -> float:
    clipped = min(max(probability, floor), 1 - 1e-3)
    return math.log(clipped / (1 - clipped))


def _choose(suspect: Suspect, beliefs: Floats, vectors: WordVectors) -> tuple[float, Candidate]:
    """The belief that the suspect is damaged, and what to put in its place."""
    (keep, unlisted), listed = (
        beliefs[:2].tolist(),
        list(zip(beliefs[2:].tolist(), suspect.candidates[2:], strict=True)),
    )
    substitutes = [(belief, candidate) for belief, candidate in listed if candidate.route == SUBSTITUTE]
    spellings = [(belief, candidate) for belief, candidate in listed if candidate.route != SUBSTITUTE]
    if not substitutes:
        # An original that is not listed cannot be put back, so it is no reason to edit.
        return max(0.0, 1 - keep - unlisted), max(spellings, key=lambda pair: pair[0])[1]
    if sum(belief for belief, _ in spellings) > 0.5 * unlisted + sum(belief for belief, _ in substitutes):
        return 1 - keep, max(spellings, key=lambda pair: pair[0])[1]
    # The exact word is seldom knowable, so take the one nearest in meaning to what it probably was.
    options = [(belief, candidate) for belief, candidate in listed if candidate.word in vectors.rows]
    matrix = vectors.matrix[[vectors.rows[candidate.word] for _, candidate in options]]
    expected = np.array([belief for belief, _ in options]) @ matrix
    return 1 - keep, options[int(np.argmax(matrix @ expected))][1]


def _spelt_like(word: str, seen: str) -> str:
    """`word` with the letter case and the kind of apostrophe of what was seen."""
    if "\u2019" in seen:
        word = word.replace("'", "\u2019")
    if word.replace(" ", "") == seen.lower() and len(seen.lower()) == len(seen):
        letters = iter(seen)
        return "".join(" " if letter == " " else next(letters) for letter in word)
    return match_case(word, seen)
