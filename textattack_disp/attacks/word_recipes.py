"""Word-level recipes from TextAttack's own parts that need only the Hugging Face hub.

They follow TextFooler (Jin et al., 2020) and BERT-Attack (Li et al., 2020), but with other vectors, another
sentence encoder and no tagger, so their figures are not those papers'.
"""

from collections.abc import Sequence
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.constraints.overlap import MaxWordsPerturbed
from textattack.constraints.pre_transformation import InputColumnModification, RepeatModification, StopwordModification
from textattack.constraints.semantics import WordEmbeddingDistance
from textattack.goal_functions import UntargetedClassification
from textattack.search_methods import GreedyWordSwapWIR
from textattack.shared import AbstractWordEmbedding, AttackedText
from textattack.transformations import WordSwapEmbedding, WordSwapMaskedLM
from transformers import AutoModelForMaskedLM

from textattack_disp.attacks.adapter import as_wrapper
from textattack_disp.attacks.constraints import NoAntonyms, SameForm, SentenceSimilarity
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.models.hub import BERT, load_pretrained
from textattack_disp.models.meaning import Embed
from textattack_disp.models.runtime import for_inference
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.models.vectors.table import Floats, WordVectors, largest
from textattack_disp.text.stopwords import STOP_WORDS

# BERT-Attack tries every combination of a word's pieces.
_MAX_PIECES = 3


class TextFoolerStyle(AttackRecipe):
    """Replaces the most important words, one by one, by near words in the same form."""

    needs = "scores"

    @staticmethod
    def build(model_wrapper: Any, *, similarity: Embed | None = None) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            similarity: A function from texts to unit vectors, in MiniLM's place.
        """
        embedding = _Embedding(default_vectors())
        constraints = [
            *_each_content_word_once(),
            WordEmbeddingDistance(embedding, min_cos_sim=0.5),
            SameForm(),
            # TextFooler's counter-fitted vectors keep antonyms apart, and ours do not.
            NoAntonyms(),
            SentenceSimilarity(0.7, similarity),
        ]
        transformation = WordSwapEmbedding(max_candidates=50, embedding=embedding)
        goal = UntargetedClassification(as_wrapper(model_wrapper))
        return PrintableAttack(goal, constraints, transformation, GreedyWordSwapWIR(wir_method="delete"))


class BertAttackStyle(AttackRecipe):
    """Replaces the most important words, one by one, by what BERT proposes while it can see them."""

    needs = "scores"

    @staticmethod
    def build(model_wrapper: Any, *, similarity: Embed | None = None) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            similarity: A function from texts to unit vectors, in MiniLM's place.
        """
        constraints = [
            *_each_content_word_once(),
            MaxWordsPerturbed(max_percent=0.4),
            SentenceSimilarity(0.2, similarity),
        ]
        goal = UntargetedClassification(as_wrapper(model_wrapper))
        return PrintableAttack(goal, constraints, _BertProposals(), GreedyWordSwapWIR(wir_method="unk"))


def _each_content_word_once() -> list[Any]:
    premise_stays = InputColumnModification(["premise", "hypothesis"], {"premise"})
    return [RepeatModification(), StopwordModification(stopwords=STOP_WORDS), premise_stays]


class _BertProposals(WordSwapMaskedLM):
    def __init__(self) -> None:
        model, tokenizer = load_pretrained(AutoModelForMaskedLM, BERT)
        super().__init__("bert-attack", for_inference(model), tokenizer, max_candidates=8)

    def __reduce__(self) -> tuple[Any, ...]:
        return _BertProposals, ()

    def _encode_text(self, text: str | Sequence[str]) -> Any:
        # The stock class pads each text to 512 tokens.
        encoding = self._lm_tokenizer(text, max_length=self.max_length, truncation=True, return_tensors="pt")
        return encoding.to(self._language_model.device)

    def _bert_attack_replacement_words(self, current_text: AttackedText, index: int, **predictions: Any) -> Any:
        if len(self._lm_tokenizer.tokenize(current_text.words[index])) > _MAX_PIECES:
            return []
        return super()._bert_attack_replacement_words(current_text, index, **predictions)


class _Embedding(AbstractWordEmbedding):
    def __init__(self, vectors: WordVectors) -> None:
        self._vectors = vectors

    def __getitem__(self, index: int | str) -> Floats:
        row: Floats = self._vectors.matrix[self.word2index(index) if isinstance(index, str) else index]
        return row

    def word2index(self, word: str) -> int:
        return self._vectors.rows[word]

    def index2word(self, index: int) -> str:
        return self._vectors.words[index]

    def get_cos_sim(self, a: int | str, b: int | str) -> float:
        return float(self[a] @ self[b])

    def get_mse_dist(self, a: int | str, b: int | str) -> float:
        return 2 - 2 * self.get_cos_sim(a, b)

    def nearest_neighbours(self, index: int, topn: int) -> list[int]:
        return [row for row in largest(self._vectors.matrix @ self[index], topn + 1) if row != index][:topn]
