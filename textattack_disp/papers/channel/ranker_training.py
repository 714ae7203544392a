"""The channel's second stage, on held-out text: the ranker, the text score and the threshold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from textattack_disp.models.vectors.table import WordVectors
from textattack_disp.papers.channel.damage import Damaged, Damager
from textattack_disp.papers.channel.examiner import Examination, Examiner, Suspect
from textattack_disp.papers.channel.network_training import draw_styled
from textattack_disp.papers.channel.ranker import Ranker, text_features
from textattack_disp.papers.channel.reading import lexicon_key
from textattack_disp.training.corpus import Corpus, draw_corpus
from textattack_disp.training.loop import Job
from textattack_disp.training.optimizer import Optimizer

CLEAN_EDITS_PER_1000_WORDS = 2.5

# The scores are calibrated for this mix of texts, by the number of damaged words. None is one word in ten.
_DAMAGE_COUNTS = {0: 30, 1: 45, 2: 10, 3: 6, 5: 5, None: 4}
_WHOLE_TEXT_SHARE = 0.05
_MAX_WHOLE_TEXT_CHARACTERS = 3_000
_CLEAN_WORDS_PER_CORPUS = 25_000
_TEXTS_PER_PASS = 100
_EPOCHS = 15
_SUSPECTS_PER_BATCH = 32


@dataclass(frozen=True)
class Case:
    damaged: Damaged
    examination: Examination


def draw_cases(job: Job, examiner: Examiner, damager: Damager, corpora: Sequence[Corpus], count: int) -> list[Case]:
    rng, drawn = Random(f"{job.seed}/ranker"), []
    for _ in range(count):
        texts = draw_corpus(corpora, rng).held_out
        whole = rng.random() < _WHOLE_TEXT_SHARE
        text = rng.choice(texts)[:_MAX_WHOLE_TEXT_CHARACTERS] if whole else draw_styled(texts, rng)
        [words] = rng.choices(list(_DAMAGE_COUNTS), list(_DAMAGE_COUNTS.values()))
        drawn.append(damager(text, len(text.split()) // 10 if words is None else words, rng))
    return list(map(Case, drawn, _examine(job, "held-out damage", examiner, [damaged.text for damaged in drawn])))


def examine_clean(job: Job, examiner: Examiner, corpus: Corpus) -> list[Examination]:
    lengths = np.cumsum([len(text.split()) for text in corpus.held_out])
    texts = corpus.held_out[: 1 + int(np.searchsorted(lengths, _CLEAN_WORDS_PER_CORPUS))]
    return _examine(job, f"clean {corpus.name}", examiner, texts)


def _examine(job: Job, stage: str, examiner: Examiner, texts: Sequence[str]) -> list[Examination]:
    examinations: list[Examination] = []
    for start in range(0, len(texts), _TEXTS_PER_PASS):
        examinations += examiner.examine(texts[start : start + _TEXTS_PER_PASS])
        job.progress(stage, len(examinations), len(texts), "")
    return examinations


def fit_ranker(ranker: Ranker, cases: Sequence[Case], learning_rate: float) -> None:
    suspects = [(suspect, _truth(case, suspect)) for case in cases for suspect in case.examination.suspects]
    if not suspects:
        return
    features = nn.utils.rnn.pad_sequence([torch.from_numpy(s.features) for s, _ in suspects], batch_first=True)
    padding = torch.arange(features.shape[1]) >= torch.tensor([[len(suspect.candidates)] for suspect, _ in suspects])
    truth = torch.tensor([position for _, position in suspects])
    batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(truth)).split(_SUSPECTS_PER_BATCH)]
    optimizer = Optimizer(ranker, max_norm=math.inf, betas=(0.9, 0.999), weight_decay=0.05)
    for step, batch in enumerate(batches):
        log_beliefs = ranker(features[batch]).masked_fill(padding[batch], -1e4).log_softmax(dim=1)
        _loss(log_beliefs, truth[batch]).backward()
        optimizer.step(learning_rate * (1 - step / len(batches)))


def _loss(log_beliefs: Tensor, truth: Tensor) -> Tensor:
    """Which original it was, and once more whether there was another at all, since that is the edit's score."""
    keep_or_not = torch.stack([log_beliefs[:, 0], log_beliefs[:, 1:].logsumexp(dim=1)], dim=1)
    return nn.functional.nll_loss(log_beliefs, truth) + nn.functional.nll_loss(keep_or_not, (truth > 0).long())


def _truth(case: Case, suspect: Suspect) -> int:
    """The position of the true original among the candidates."""
    words = case.examination.reading.words
    if (repair := case.damaged.repair_of(words[suspect.index])) is None:
        return 0
    edit = repair[0]
    listed = [(words[c.first].start, words[c.last].end, c.word) for c in suspect.candidates[2:]]
    wanted = (edit.start, edit.end, lexicon_key(edit.after))
    return 2 + listed.index(wanted) if wanted in listed else 1


def fit_text_score(ranker: Ranker, cases: Sequence[Case], vectors: WordVectors) -> float | None:
    """Calibrates for even odds of a clean and a damaged text. Returns the AUROC on the same cases."""
    features = [text_features(case.examination, ranker.edits(case.examination, vectors)) for case in cases]
    is_damaged = [bool(case.damaged.repairs) for case in cases]
    if len(set(is_damaged)) < 2:
        return None
    regression = LogisticRegression(class_weight="balanced", max_iter=1000).fit(features, is_damaged)
    ranker.text.load_state_dict({"weight": torch.tensor(regression.coef_), "bias": torch.tensor(regression.intercept_)})
    return round(float(roc_auc_score(is_damaged, regression.decision_function(features))), 4)


def choose_threshold(
    ranker: Ranker, clean: Sequence[Sequence[Examination]], vectors: WordVectors, floor: float
) -> tuple[float, list[float]]:
    """The lowest threshold that keeps edits on each corpus's clean text within the budget, and those edit rates."""
    scores = [np.array([edit.score for one in corpus for edit in ranker.edits(one, vectors)]) for corpus in clean]
    words = [max(1, sum(len(one.reading.words) for one in corpus)) for corpus in clean]

    def rates(threshold: float) -> list[float]:
        return [round(1000 * int((found > threshold).sum()) / n, 2) for found, n in zip(scores, words, strict=True)]

    options = [step / 100 for step in range(round(100 * floor), 100)]
    threshold = next((option for option in options if max(rates(option)) <= CLEAN_EDITS_PER_1000_WORDS), 0.99)
    return threshold, rates(threshold)
