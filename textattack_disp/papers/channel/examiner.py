"""The two passes of the encoder: one over the text to find suspects, and one for each suspect with it masked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from textattack_disp.models.adapters import merge_adapter, section
from textattack_disp.models.encoder import Encoder, Window
from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.runtime import for_inference
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.models.vectors.table import Floats
from textattack_disp.papers.channel.candidates import CANDIDATE_FEATURES, GAP_FEATURES, Candidate, Proposer
from textattack_disp.papers.channel.guards import is_foreign, is_part_of_name
from textattack_disp.papers.channel.lexicon import Lexicon
from textattack_disp.papers.channel.network import Damage, Network
from textattack_disp.papers.channel.pairs import PairCounts
from textattack_disp.papers.channel.reading import FEATURES, Reading
from textattack_disp.text.edits import Edit, apply_edits

SUSPECT_FEATURES = CANDIDATE_FEATURES + GAP_FEATURES + FEATURES + len(Damage) + 9

# The detector learnt on heavily damaged text, so a word under this is seldom worth an edit. It also sets the cost:
# each suspect takes a pass of its own.
_SUSPICION = 0.45
_GAP_CONTEXT_WORDS = 10


@dataclass(frozen=True)
class Suspect:
    index: int
    candidates: list[Candidate]
    features: Floats
    """A row for each candidate."""


@dataclass
class Examination:
    reading: Reading
    damage: Floats
    """For each word, the detector's probability of each kind of damage. Guarded words count as clean."""
    suspects: list[Suspect] = field(default_factory=list)

    @property
    def suspicion(self) -> Floats:
        return 1 - self.damage[:, Damage.NONE]


class Examiner:
    def __init__(
        self, source: Source, weights: Mapping[str, Tensor], lexicon: Lexicon, precision: str = "fp32"
    ) -> None:
        from transformers import AutoModelForMaskedLM

        model, tokenizer = load_pretrained(AutoModelForMaskedLM, source)
        merge_adapter(model, section("adapter", weights))
        self._network = Network(Encoder(for_inference(model, precision), tokenizer))
        self._network.heads.load_state_dict(section("heads", weights))
        self.lexicon = lexicon
        self.proposer = Proposer(
            lexicon, PairCounts.from_tensors(section("pairs", weights)), default_vectors(), self._network.encoder
        )

    @torch.inference_mode()
    def examine(self, texts: Sequence[str], protect: frozenset[str] = frozenset()) -> list[Examination]:
        examinations = self._detect([Reading.of(text) for text in texts])
        pending: list[tuple[Examination, int, list[Candidate], list[float]]] = []
        windows = []
        for examination in examinations:
            spellings = self._choose_suspects(examination, protect)
            pending += [
                (examination, index, spellings[index], standing)
                for index, standing in zip(spellings, _standings(examination, list(spellings)), strict=True)
            ]
            windows += [self._gap_window(examination, index, spellings) for index in spellings]
        for rows, states in self._network.encoder.read(windows):
            log_probs = self._network.piece_logits(states).log_softmax(dim=1).cpu().numpy()
            cosines = self.proposer.similarities([pending[row][0].reading.keys[pending[row][1]] for row in rows])
            for row, piece_log_probs, similarity in zip(rows, log_probs, cosines, strict=True):
                examination, index, spelt, standing = pending[row]
                candidates, own, gap = self.proposer.weigh(
                    examination.reading, index, spelt, piece_log_probs, similarity
                )
                shared = [*gap, *examination.reading.features(index, self.lexicon), *standing]
                features = np.hstack([own, np.tile(np.array(shared, dtype=np.float32), (len(own), 1))])
                examination.suspects.append(Suspect(index, candidates, features))
        return examinations

    def _detect(self, readings: Sequence[Reading]) -> list[Examination]:
        encoder = self._network.encoder
        windows = [window for r in readings for window in encoder.word_windows(r.text, r.spans)]
        places = [(reading, index) for reading in readings for index in range(len(reading.words))]
        damage = np.empty((len(places), len(Damage)), dtype=np.float32)
        for rows, states in encoder.read(windows):
            features = torch.tensor([places[row][0].features(places[row][1], self.lexicon) for row in rows])
            damage[rows] = self._network.damage_logits(states, features).softmax(dim=1).cpu().numpy()
        ends = np.cumsum([len(reading.words) for reading in readings])
        return list(map(Examination, readings, np.split(damage, ends[:-1])))

    def _choose_suspects(self, examination: Examination, protect: frozenset[str]) -> dict[int, list[Candidate]]:
        """Each suspect's number and its spelling candidates."""
        reading, chosen = examination.reading, {}
        for index in np.flatnonzero(examination.suspicion > _SUSPICION).tolist():
            is_guarded = any(guard(reading, index, self.lexicon) for guard in (is_part_of_name, is_foreign))
            if not is_guarded and not reading.is_listed(index, protect):
                spellings = [
                    candidate
                    for candidate in self.proposer.spellings(reading, index)
                    if not (reading.is_listed(candidate.first, protect) or reading.is_listed(candidate.last, protect))
                ]
                if spellings or self.proposer.may_be_substitute(reading, index):
                    chosen[index] = spellings
                    continue
            examination.damage[index] = np.eye(len(Damage))[Damage.NONE]
        return chosen

    def _gap_window(self, examination: Examination, index: int, spellings: Mapping[int, list[Candidate]]) -> Window:
        """The suspect's context, with other plain typos mended first so that they do not spoil it."""
        reading, spans = examination.reading, examination.reading.spans

        def mended(start: int, end: int, words: range) -> str:
            guesses = [
                Edit(spans[i][0] - start, spans[i][1] - start, "", max(options, key=self.lexicon.commonness))
                for i in words
                if examination.damage[i, Damage.TYPO] > 0.8
                and (options := [c.word for c in spellings.get(i, []) if c.first == c.last and c.route != "two slips"])
            ]
            return apply_edits(reading.text[start:end], guesses)

        first, stop = max(0, index - _GAP_CONTEXT_WORDS), min(len(spans), index + _GAP_CONTEXT_WORDS + 1)
        start = spans[first][0] if first else 0
        end = spans[stop - 1][1] if stop < len(spans) else len(reading.text)
        left = mended(start, spans[index][0], range(first, index))
        return self._network.encoder.gap_window(left, mended(spans[index][1], end, range(index + 1, stop)))


def _standings(examination: Examination, suspects: Sequence[int]) -> list[list[float]]:
    """What the detector says of each suspect, of the words beside it, and of the rest of the text."""
    damage, suspicion = examination.damage, examination.suspicion
    total, sure = float(suspicion.sum()), int((suspicion > 0.9).sum())
    highest = [*np.sort(suspicion)[::-1][:2].tolist(), 0.0, 0.0]
    padded = np.pad(damage, ((1, 1), (0, 0)))
    standings = []
    for index in suspects:
        own = float(suspicion[index])
        standings.append(
            [
                *(np.log(damage[index] + 1e-6) / 4).tolist(),
                math.log(min(len(damage), 500)) / 3,
                min(1.0, 5 * (total - own) / len(damage)),
                math.log1p(min(10, sure - (own > 0.9))),
                highest[1] if own == highest[0] else highest[0],
                float(own == highest[0]),
                *(float(padded[beside, 1:].sum()) for beside in (index, index + 2)),
                *(float(padded[beside, Damage.BOUNDARY]) for beside in (index, index + 2)),
            ]
        )
    return standings
