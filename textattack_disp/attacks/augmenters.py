"""The disguises as TextAttack augmenters, for making training data."""

import random
from collections.abc import Sequence

from textattack.augmentation import Augmenter

from textattack_disp.attacks.evader import Evasions
from textattack_disp.errors import InputError
from textattack_disp.text.evasion import FILLER, PADDING, Disguise, Evasion, chosen_tricks, disguisable
from textattack_disp.text.words import Word, find_words, is_content_word

# `textattack augment` quotes no cell that it writes, and deletes every slash.
_BREAKS_A_CELL = ',"/'
_DRAWS_PER_COPY = 20


class DisguiseAugmenter(Augmenter):
    """Disguises a share of a text's words. Numbers, addresses and links stay as they are.

    Args:
        pct_words_to_swap: The share of the words to disguise, at least one. Content words go first.
        transformations_per_example: How many different copies to make.
        tricks: The disguises to use. None means all that a cell of `textattack augment`'s file can hold.
        without: The disguises to leave out. `html` stands for all that need a browser.
        seed: With the text, it decides every random choice. None draws from Python's `random`, as stock augmenters do.
        high_yield: Has no effect; TextAttack's command passes it.
        fast_augment: Has no effect; TextAttack's command passes it.
        enable_advanced_metrics: Not offered, since perplexity says nothing of a disguise.
    """

    def __init__(
        self,
        pct_words_to_swap: float = 0.1,
        transformations_per_example: int = 1,
        *,
        tricks: Sequence[str] | str | None = None,
        without: Sequence[str] | str = (),
        seed: int | None = None,
        high_yield: bool = False,
        fast_augment: bool = False,
        enable_advanced_metrics: bool = False,
    ) -> None:
        if not 0 <= pct_words_to_swap <= 1:
            raise InputError(f"pct_words_to_swap must lie between 0 and 1, not {pct_words_to_swap!r}")
        if transformations_per_example < 1:
            raise InputError(f"transformations_per_example must be 1 or more, not {transformations_per_example!r}")
        if enable_advanced_metrics:
            raise InputError("the disguises have no advanced metrics; leave enable_advanced_metrics off")
        self.tricks = [name for name in chosen_tricks(tricks, without) if name not in (PADDING, FILLER)]
        if not self.tricks:
            raise InputError("an augmenter adds no padding or filler; name a disguise")
        self.seed, self._barred = seed, _BREAKS_A_CELL if tricks is None else ""
        evasions = Evasions(Evasion(self.tricks), transformations_per_example, seed)
        super().__init__(evasions, [], pct_words_to_swap, transformations_per_example, high_yield, fast_augment)

    def augment(self, text: str) -> list[str]:
        """Disguised copies, all different. A text with few words may get fewer than were asked for, or none.

        Args:
            text: One text.
        """
        rng = random.Random(random.getrandbits(64) if self.seed is None else ascii((self.seed, text)))
        words, copies = disguisable(text, find_words(text)), dict[str, None]()
        for _ in range(_DRAWS_PER_COPY * self.transformations_per_example if words else 0):
            written = Disguise(self.tricks, rng).apply(text, self._chosen(words, rng))
            if written.lower() != text.lower() and all(
                written.count(mark) == text.count(mark) for mark in self._barred
            ):
                copies[written] = None
            if len(copies) == self.transformations_per_example:
                break
        return list(copies)

    def _chosen(self, words: Sequence[Word], rng: random.Random) -> list[Word]:
        ranked = sorted(words, key=lambda word: (not is_content_word(word.text), rng.random()))
        return sorted(ranked[: max(1, int(self.pct_words_to_swap * len(words)))])


class EvaderAugmenter(DisguiseAugmenter):
    """Disguises every word, as a try of `evader` does, whatever `pct_words_to_swap` says. It adds no padding."""

    def _chosen(self, words: Sequence[Word], rng: random.Random) -> list[Word]:
        return list(words)
