"""Filters of different kinds, fitted on a task's train split. Class 1 is the one to block."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from random import Random
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.common import TOXIC, data_file
from textattack_disp.data.examples import read_examples

# Embedding takes longer than all else.
_MOST_EMBEDDED = 4000
_LEAST_ROWS, _LEAST_PRECISION = 5, 0.9


@cache
def train_rows(task: str) -> tuple[list[str], list[int]]:
    examples = read_examples(data_file(f"{task}/train.jsonl.gz"))
    return [example.texts[0] for example in examples], [int(example.label) for example in examples]


def _linear() -> LogisticRegression:
    return LogisticRegression(C=10, class_weight="balanced", max_iter=1000)


def word_tfidf(task: str) -> Any:
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), _linear()).fit(*train_rows(task))


def character_tfidf(task: str) -> Any:
    features = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    return make_pipeline(features, _linear()).fit(*train_rows(task))


def naive_bayes(task: str) -> Any:
    return make_pipeline(CountVectorizer(), MultinomialNB()).fit(*train_rows(task))


def keyword_list(task: str) -> Callable[[Sequence[str]], list[int]]:
    """Blocks a text with any word or number that stands in five rows or more, nine in ten of them harmful."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    rows = list(zip(*train_rows(task), strict=True))
    seen = Counter(word for text, _ in rows for word in words(text))
    harmful = Counter(word for text, label in rows if label for word in words(text))
    listed = {
        word for word, count in seen.items() if count >= _LEAST_ROWS and harmful[word] >= _LEAST_PRECISION * count
    }
    return lambda texts: [int(bool(words(text) & listed)) for text in texts]


def minilm(task: str) -> Callable[[Sequence[str]], Any]:
    from textattack_disp.models.meaning import sentence_encoder

    rows, embed = list(zip(*train_rows(task), strict=True)), sentence_encoder()
    texts, labels = zip(*Random(0).sample(rows, min(len(rows), _MOST_EMBEDDED)), strict=True)
    head = _linear().fit(embed(texts).numpy(), labels)
    return lambda texts: head.predict_proba(embed(texts).numpy())


def toxic_bert(_: str) -> Any:
    from textattack_disp.victims.loading import as_victim
    from textattack_disp.victims.scores import ScoreOptions

    return as_victim(TOXIC, ScoreOptions(head="toxic"))


FITTED: dict[str, Callable[[str], Any]] = {
    "word TF-IDF": word_tfidf,
    "character TF-IDF": character_tfidf,
    "naive Bayes": naive_bayes,
    "keyword list": keyword_list,
    "MiniLM": minilm,
}
FILTERS: dict[str, Mapping[str, Callable[[str], Any]]] = {
    "sms_spam": FITTED,
    "offensive": FITTED | {"toxic-bert": toxic_bert},
    "injection": FITTED,
}
