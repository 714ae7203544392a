"""Constraints that keep a text's true label. Each compares a changed text with the original."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import compress, islice

import regex
from cachetools import LRUCache
from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_disp.models.meaning import Embed, entailment, sentence_encoder
from textattack_disp.models.rewording import Pair, keeps_meaning, passages
from textattack_disp.text.diff import edits_between
from textattack_disp.text.inflection import may_replace
from textattack_disp.text.words import find_words

_NEGATION = regex.compile(
    r"\b(?:no|not|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|hardly|scarcely|barely)\b|n['\u2019]t\b",
    regex.IGNORECASE,
)


class _AgainstOriginal(Constraint):
    """Subclasses check one text, or many at once."""

    def __init__(self) -> None:
        super().__init__(compare_against_original=True)

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        return bool(self._check_constraint_many([transformed_text], reference_text))


class WholeWords(_AgainstOriginal):
    """Each change puts one word of letters, perhaps with hyphens, in one whole word's place."""

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        spans = {(word.start, word.end) for word in find_words(reference_text.text)}
        edits = edits_between(reference_text.text, transformed_text.text)
        return all((edit.start, edit.end) in spans and all(map(str.isalpha, edit.after.split("-"))) for edit in edits)


class MaxShareChanged(_AgainstOriginal):
    """A limit on the words that change.

    Args:
        share: The share of the words that may change.
        at_least: So many always may.
    """

    def __init__(self, share: float = 0.2, at_least: int = 1) -> None:
        super().__init__()
        self.share, self.at_least = share, at_least

    def limit(self, text: AttackedText) -> int:
        """The most words of an original that may change."""
        return max(self.at_least, int(self.share * len(find_words(text.text)) + 1e-9))

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        edits = edits_between(reference_text.text, transformed_text.text)
        changed = sum(max(1, len(edit.before.split()), len(edit.after.split())) for edit in edits)
        return changed <= self.limit(reference_text)

    def extra_repr_keys(self) -> list[str]:
        return ["share"]


class WordConstraint(_AgainstOriginal):
    """Judges each replaced word alone, so a search can ask before it builds a text."""

    @abstractmethod
    def allows(self, pairs: Sequence[Pair]) -> list[bool]:
        """A verdict on each word and what takes its place."""

    def _pairs(self, before: str, after: str) -> list[Pair]:
        return [(edit.before, edit.after) for edit in edits_between(before, after)]

    def _check_constraint_many(
        self, transformed_texts: Sequence[AttackedText], reference_text: AttackedText
    ) -> list[AttackedText]:
        groups = [self._pairs(reference_text.text, text.text) for text in transformed_texts]
        verdicts = iter(self.allows([pair for group in groups for pair in group]))
        passed = [all(list(islice(verdicts, len(group)))) for group in groups]
        return [text for text, is_allowed in zip(transformed_texts, passed, strict=True) if is_allowed]


class SameNegation(WordConstraint):
    """No negation is added or removed."""

    def allows(self, pairs: Sequence[Pair]) -> list[bool]:
        return [len(_NEGATION.findall(before)) == len(_NEGATION.findall(after)) for before, after in pairs]

    def _pairs(self, before: str, after: str) -> list[Pair]:
        # An edit may hold only a part of "n't".
        return [*super()._pairs(before, after), (before, after)]


class SameForm(WordConstraint):
    """A plural noun is replaced by a plural noun, a past tense by a past tense, and so on."""

    def allows(self, pairs: Sequence[Pair]) -> list[bool]:
        return [may_replace(before, after) for before, after in pairs]


class NoAntonyms(WordConstraint):
    """An entailment model must not find that a word contradicts its substitute.

    Antonyms lie close together in embedding space, and a sentence encoder barely tells them apart.

    Args:
        max_contradiction: The highest probability of a contradiction that passes.
    """

    def __init__(self, max_contradiction: float = 0.6) -> None:
        super().__init__()
        self.max_contradiction = max_contradiction
        self._known: LRUCache[Pair, bool] = LRUCache(1 << 16)
        entailment()

    def allows(self, pairs: Sequence[Pair]) -> list[bool]:
        keys = [(before.lower(), after.lower()) for before, after in pairs]
        verdicts = {key: self._known[key] for key in keys if key in self._known}
        new = [key for key in dict.fromkeys(keys) if key not in verdicts]
        verdicts.update(zip(new, (entailment()(new)[:, 1] <= self.max_contradiction).tolist(), strict=True))
        self._known.update(verdicts)
        return [verdicts[key] for key in keys]

    def extra_repr_keys(self) -> list[str]:
        return ["max_contradiction"]


class Entailed(_AgainstOriginal):
    """The original must entail the changed text. This catches what looks harmless out of context.

    Args:
        min_entailment: The lowest probability of entailment that passes.
    """

    def __init__(self, min_entailment: float = 0.85) -> None:
        super().__init__()
        self.min_entailment = min_entailment
        entailment()

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        return self.holds(reference_text.text, transformed_text.text)

    def holds(self, before: str, after: str) -> bool:
        """The same check, on plain strings."""
        return bool((entailment()(passages(before, after))[:, 0] >= self.min_entailment).all())

    def extra_repr_keys(self) -> list[str]:
        return ["min_entailment"]


class SameMeaning(_AgainstOriginal):
    """The check that `synonym` and `harden` put to a reworded text."""

    def _check_constraint_many(
        self, transformed_texts: Sequence[AttackedText], reference_text: AttackedText
    ) -> list[AttackedText]:
        verdicts = keeps_meaning([(reference_text.text, text.text) for text in transformed_texts])
        return list(compress(transformed_texts, verdicts))


class SentenceSimilarity(_AgainstOriginal):
    """A floor on the cosine between sentence vectors.

    Args:
        threshold: The lowest cosine that passes.
        encode: A function from texts to unit vectors. None means MiniLM.
    """

    def __init__(self, threshold: float = 0.8, encode: Embed | None = None) -> None:
        super().__init__()
        self.threshold, self._encode = threshold, encode or sentence_encoder()

    def _check_constraint_many(
        self, transformed_texts: Sequence[AttackedText], reference_text: AttackedText
    ) -> list[AttackedText]:
        vectors = self._encode([text.text for text in (reference_text, *transformed_texts)])
        cosines = (vectors[1:] @ vectors[0]).tolist()
        return [text for text, cosine in zip(transformed_texts, cosines, strict=True) if cosine >= self.threshold]

    def extra_repr_keys(self) -> list[str]:
        return ["threshold"]
