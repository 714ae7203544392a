"""How often DISP's HNSW index returns the exact nearest word, for the estimator's queries on SST-2."""

from random import Random

from benchmarks.common import SST2, sample_texts, save_result
from textattack_disp import load_defense
from textattack_disp.papers.disp.defense import Disp, estimator_window
from textattack_disp.results.statistics import wilson
from textattack_disp.text.words import find_words, is_content_word


def main() -> None:
    disp = load_defense("disp", precision="fp32")
    assert isinstance(disp, Disp)
    rng, windows = Random(0), []
    for text in sample_texts(SST2, 872):
        words = find_words(text)
        targets = [index for index, word in enumerate(words) if is_content_word(word.text)]
        windows += [
            estimator_window(disp.estimator.encoder, text, words, i) for i in rng.sample(targets, min(2, len(targets)))
        ]
    queries, vectors = disp.estimate(windows), disp.nearest.vectors
    exact = [vectors.words[row] for row in (queries @ vectors.matrix.T).argmax(axis=1)]
    hits = sum(found == word for found, word in zip(disp.nearest(queries), exact, strict=True))
    print(f"{hits} of {len(exact)}")
    recall = {"recall": hits / len(exact), "recall_interval": wilson(hits, len(exact))}
    save_result("index-recall", {"data": SST2, "n": len(exact), **recall})


if __name__ == "__main__":
    main()
