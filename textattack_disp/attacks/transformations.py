"""The five perturbations as a TextAttack transformation."""

from collections.abc import Collection
from random import Random

import torch
from textattack.shared import AttackedText
from textattack.transformations import WordSwap

from textattack_disp.attacks.attacked_text import content_words, edited
from textattack_disp.errors import InputError
from textattack_disp.models.vectors.default import default_vectors
from textattack_disp.text.edits import Edit
from textattack_disp.text.perturbations import KINDS, Vocabulary, perturbation

_DRAWS_PER_WORD = 10


def example_rng(seed: int | None, *keys: object) -> Random:
    """Draws that depend on the seed and the example alone. No seed means TextAttack's `--random-seed`."""
    return Random(ascii((torch.initial_seed() if seed is None else seed, *keys)))


class WordPerturbation(WordSwap):
    """One kind of change (insertion, deletion, swap, random or embed) to one content word.

    `OracleSearch` draws its own copies from it. Any other search gets up to ten draws for each word.

    Args:
        kind: Insertion, deletion, swap, random or embed.
        vectors: Another source of words for random and embed.
        seed: Decides the draws. None follows TextAttack's `--random-seed`.
    """

    def __init__(self, kind: str, *, vectors: Vocabulary | None = None, seed: int | None = None) -> None:
        super().__init__()
        if kind not in KINDS:
            raise InputError(f"unknown perturbation {kind!r}; choose from {', '.join(KINDS)}")
        self.kind, self.vectors, self.seed = kind, vectors, seed

    def perturb(self, word: str, rng: Random) -> str | None:
        """A changed word, or None where this kind of change does not apply.

        Args:
            word: One word.
            rng: The source of the draw.
        """
        return perturbation(self.kind, lambda: self.vectors or default_vectors())(word, rng)

    def extra_repr_keys(self) -> list[str]:
        return ["kind"]

    def _get_replacement_words(self, word: str) -> list[str]:
        rng = example_rng(self.seed, self.kind, word)
        return sorted({changed for _ in range(_DRAWS_PER_WORD) if (changed := self.perturb(word, rng))})

    def _get_transformations(
        self, current_text: AttackedText, indices_to_modify: Collection[int]
    ) -> list[AttackedText]:
        return [
            edited(current_text, [Edit(word.start, word.end, word.text, changed)])
            for word in content_words(current_text, set(indices_to_modify))
            for changed in self._get_replacement_words(word.text)
        ]
