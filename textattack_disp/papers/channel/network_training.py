"""The channel's first stage: one adapter learns to spot damage and to fill gaps, from the same passes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor, nn

from textattack_disp.files import read_json_object, write_json
from textattack_disp.models.encoder import Window
from textattack_disp.papers.channel.damage import Damager
from textattack_disp.papers.channel.lexicon import Lexicon
from textattack_disp.papers.channel.network import Damage, Network
from textattack_disp.papers.channel.reading import Reading
from textattack_disp.text.words import find_words, is_content_word
from textattack_disp.training.corpus import Corpus, draw_corpus, draw_passage
from textattack_disp.training.loop import Job, fit
from textattack_disp.training.tuning import mixed_precision

_DAMAGED_SHARE = 0.12
_LOWER_CASED_SHARE = 0.3
_MASKED_TEXT_SHARE = 0.5
_MASK_RATE = {True: 0.2, False: 0.05}
_LANGUAGE_LOSS_WEIGHT = 0.06
_MAX_SUBSTITUTE_PASSAGES = 1_500


@dataclass(frozen=True)
class _Sample:
    window: Window
    features: list[tuple[float, ...]]
    damage: list[int]
    hidden_pieces: list[int]
    """For each word, the first piece that its mask hides, or -1 if it is not masked."""


def draw_styled(corpus_texts: Sequence[str], rng: Random) -> str:
    passage = draw_passage(corpus_texts, rng)
    return passage.lower() if rng.random() < _LOWER_CASED_SHARE else passage


def fit_network(
    job: Job, network: Network, lexicon: Lexicon, damager: Damager, corpora: Sequence[Corpus], steps: int, rate: float
) -> None:
    def draw(rng: Random) -> list[_Sample]:
        passage = draw_styled(draw_corpus(corpora, rng).train, rng)
        damaged = damager(passage, int(2 * _DAMAGED_SHARE * rng.random() * len(passage.split()) + rng.random()), rng)
        reading = Reading.of(damaged.text)
        masking = rng.random() < _MASKED_TEXT_SHARE
        samples, first = [], 0
        for window in network.encoder.word_windows(reading.text, reading.spans):
            indices = range(first, first := first + len(window.spans))
            damage = [pair[1] if (pair := damaged.repair_of(reading.words[i])) else Damage.NONE for i in indices]
            masked = [
                masking and kind == Damage.NONE and rng.random() < _MASK_RATE[is_content_word(reading.keys[i])]
                for i, kind in zip(indices, damage, strict=True)
            ]
            hidden = [window.ids[start] if mask else -1 for (start, _), mask in zip(window.spans, masked, strict=True)]
            features = [reading.features(i, lexicon) for i in indices]
            samples.append(_Sample(_masked(window, masked, network.encoder.mask_id), features, list(damage), hidden))
        return samples

    def loss_of(batch: list[_Sample]) -> Tensor:
        states = network.encoder([sample.window for sample in batch])
        features = torch.tensor([row for sample in batch for row in sample.features], device=states.device)
        damage = torch.tensor([kind for sample in batch for kind in sample.damage], device=states.device)
        hidden = torch.tensor([piece for sample in batch for piece in sample.hidden_pieces], device=states.device)
        seen = hidden < 0
        detection = nn.functional.cross_entropy(
            network.damage_logits(states[seen], features[seen]), damage[seen], reduction="sum"
        )
        language = nn.functional.cross_entropy(network.piece_logits(states[~seen]), hidden[~seen], reduction="sum")
        return detection / max(1, int(seen.sum())) + _LANGUAGE_LOSS_WEIGHT * language / max(1, int((~seen).sum()))

    fit(job, "detector", network, draw, loss_of, steps=steps, learning_rate=rate, warm_up_share=0.05)


def _masked(window: Window, masked: Sequence[bool], mask_id: int) -> Window:
    """One mask stands for all of a word's pieces, as it does when a gap is filled."""
    ids: list[int] = []
    spans, position = [], 0
    for (start, end), mask in zip(window.spans, masked, strict=True):
        ids += window.ids[position:start]
        pieces = [mask_id] if mask else window.ids[start:end]
        spans.append((len(ids), len(ids) + len(pieces)))
        ids += pieces
        position = end
    return Window(ids + window.ids[position:], spans)


@torch.no_grad()
def language_model_substitutes(
    job: Job, network: Network, vocabulary: Sequence[str], corpora: Sequence[Corpus], steps: int
) -> dict[str, list[str]]:
    """What the masked LM would put in each word's place while it can see the word, as BERT-Attack asks it."""
    path = job.checkpoint("substitutes.json")
    if path.exists():
        return read_json_object(path)
    pieces = {word: network.encoder.pieces(f" {word}") for word in vocabulary if is_content_word(word)}
    whole = [word for word, ids in pieces.items() if len(ids) == 1]
    columns = torch.tensor([pieces[word][0] for word in whole], dtype=torch.long)
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    rng, total = Random(f"{job.seed}/substitutes"), min(_MAX_SUBSTITUTE_PASSAGES, steps)
    for done in range(total):
        text = draw_passage(draw_corpus(corpora, rng).train, rng)
        words = [word for word in find_words(text) if is_content_word(word.text)]
        windows = network.encoder.word_windows(text, [(word.start, word.end) for word in words])
        with mixed_precision():
            for rows, states in network.encoder.read(windows):
                best = network.piece_logits(states).cpu()[:, columns].topk(min(10, len(whole))).indices.tolist()
                for row, proposals in zip(rows, best, strict=True):
                    votes[words[row].text.lower()].update(whole[column] for column in proposals)
        job.progress("substitutes", done + 1, total, "")
    table = {word: [other for other, _ in counter.most_common(12) if other != word] for word, counter in votes.items()}
    write_json(path, table)
    return table
