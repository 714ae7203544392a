"""Training `channel`, or adapting a trained one to other text. No label and no victim is ever read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import torch
from transformers import AutoModelForMaskedLM

from textattack_disp.files import read_json_object, write_json
from textattack_disp.models.adapters import prefixed, section
from textattack_disp.models.hub import Source, pinned
from textattack_disp.models.vectors.default import DEFAULT_VECTORS, default_vectors
from textattack_disp.models.vectors.table import read_word2vec
from textattack_disp.papers.artifact import Artifact
from textattack_disp.papers.channel.damage import Damager
from textattack_disp.papers.channel.defense import COUNTS_FILE
from textattack_disp.papers.channel.examiner import Examiner
from textattack_disp.papers.channel.lexicon import Lexicon
from textattack_disp.papers.channel.network import Network
from textattack_disp.papers.channel.network_training import fit_network, language_model_substitutes
from textattack_disp.papers.channel.pairs import PairCounts
from textattack_disp.papers.channel.ranker import Ranker
from textattack_disp.papers.channel.ranker_training import (
    choose_threshold,
    draw_cases,
    examine_clean,
    fit_ranker,
    fit_text_score,
)
from textattack_disp.papers.channel.reading import lexicon_key
from textattack_disp.progress import Progress, no_progress
from textattack_disp.text.perturbations import Neighbours
from textattack_disp.text.words import find_words, is_content_word
from textattack_disp.training.corpus import Corpus
from textattack_disp.training.loop import training_job
from textattack_disp.training.tuning import export_adapter, import_adapter, tunable_encoder

_RANK = 48
_CASES_PER_STEP = 1.5
_MIN_CASES = 100
# A corpus with less than this share of the heaviest one's weight has no say in the threshold.
_MINOR_SHARE = 0.05
_MIN_THRESHOLD = 0.2
# A word seen in fewer texts says more about those texts than about the language.
_MIN_TEXTS_PER_WORD = 3


def train_channel(
    corpora: Sequence[Corpus],
    out: Path,
    *,
    start: Artifact | Source,
    vectors_file: Path | None,
    steps: int,
    seed: int,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Train into `out`, or resume there, from a trained channel or a bare masked LM. Returns held-out figures."""
    parent, encoder = (start, start.encoder) if isinstance(start, Artifact) else (None, start)
    vector_sets = [default_vectors(), *([read_word2vec(vectors_file)] if vectors_file else [])]
    torch.manual_seed(seed)
    network = Network(tunable_encoder(AutoModelForMaskedLM, encoder, _RANK, frozen_share=1 / 3))
    manifest: dict[str, Any] = {
        "kind": "channel",
        "encoder": asdict(pinned(encoder)),
        "vectors": DEFAULT_VECTORS,
        "extra_vectors": vector_sets[1].fingerprint if vectors_file else None,
        "adapted_from": parent.fingerprint if parent else None,
        "data": [corpus.describe() for corpus in corpora],
        "steps": steps,
        "seed": seed,
    }
    with training_job(out, manifest, progress) as job:
        counts = _count_words(corpora)
        if parent:
            counts.update(read_json_object(parent.folder / COUNTS_FILE))
            import_adapter(network.encoder.model, section("adapter", parent.weights()))
            network.heads.load_state_dict(section("heads", parent.weights()))
        lexicon = Lexicon(counts)
        substitutes = language_model_substitutes(job, network, vector_sets[0].words, corpora, steps)
        sources: list[Neighbours] = [vectors.neighbours for vectors in vector_sets]
        word_lists = [*(vectors.words for vectors in vector_sets), _frequent_words(counts, seed)]
        damager = Damager(word_lists, [*sources, lambda word: substitutes.get(word, [])])
        fit_network(job, network, lexicon, damager, corpora, steps, rate=2e-4 if parent else 8e-4)
        weights = prefixed("adapter", export_adapter(network.encoder.model))
        weights |= prefixed("heads", {name: tensor.half() for name, tensor in network.heads.state_dict().items()})
        del network
        earlier = PairCounts.from_tensors(section("pairs", parent.weights())) if parent else None
        weights |= prefixed("pairs", PairCounts.of((text for c in corpora for text in c.train), earlier).tensors())

        examiner, ranker = Examiner(encoder, weights, lexicon), Ranker()
        cases = draw_cases(job, examiner, damager, corpora, max(_MIN_CASES, round(_CASES_PER_STEP * steps)))
        heaviest = max(corpus.weight for corpus in corpora)
        clean = [examine_clean(job, examiner, c) for c in corpora if c.weight >= _MINOR_SHARE * heaviest]
        torch.manual_seed(seed)
        if parent:
            ranker.load_state_dict(section("ranker", parent.weights()))
        fit_ranker(ranker, cases, learning_rate=2e-4 if parent else 3e-3)
        auroc = fit_text_score(ranker, cases, vector_sets[0])
        # A small corpus holds too few clean words to show that a lower threshold is safe.
        floor = parent.threshold if parent else _MIN_THRESHOLD
        threshold, rates = choose_threshold(ranker, clean, vector_sets[0], floor)

        held_out = {"texts": len(cases), "text_auroc": auroc, "clean_edits_per_1000_words": rates}
        write_json(out / COUNTS_FILE, dict(counts))
        manifest |= {"threshold": threshold, "held_out": held_out}
        Artifact.save(out, manifest, weights | prefixed("ranker", ranker.state_dict()), [COUNTS_FILE])
    return {"threshold": threshold, **held_out}


def _count_words(corpora: Sequence[Corpus]) -> Counter[str]:
    counts = Counter(
        key
        for corpus in corpora
        for text in corpus.train
        for key in {lexicon_key(word.text) for word in find_words(text)}
        if key.replace("'", "").isalpha()
    )
    return Counter({word: counts[word] for word in sorted(counts) if counts[word] >= _MIN_TEXTS_PER_WORD})


def _frequent_words(counts: Counter[str], seed: int) -> list[str]:
    """Random words that rarity alone does not give away."""
    words = [word for word in counts if is_content_word(word)] or default_vectors().words
    return Random(seed).choices(words, [max(1, counts[word]) ** 0.75 for word in words], k=50_000)
