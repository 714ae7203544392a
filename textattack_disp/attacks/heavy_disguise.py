"""What `standard` tries on a word once single tricks have failed: the changes that `mend` cannot undo."""

from collections.abc import Iterable, Sequence
from functools import partial
from random import Random

from more_itertools import interleave_evenly
from textattack.shared import AttackedText

from textattack_disp.attacks.changes import Change, Changes, Menu, Slot
from textattack_disp.attacks.disguise import unlikeliness
from textattack_disp.text.evasion import DISGUISES, Disguise
from textattack_disp.text.heavy_tricks import HEAVY_TRICKS, heavy_disguises
from textattack_disp.text.words import Word

# The spellings of a word under each trick. Two slips are the hardest to read back, and give the most choice.
_SPELLINGS = dict.fromkeys(HEAVY_TRICKS, 6) | {"two-slips": 32, "wrapped-slip": 10}
_EVADER_DRAWS = 12
# A text may never meet a browser, and one word has nothing to be joined to.
_OF_THE_EVADER = frozenset(name for name in DISGUISES if not name.startswith("html-") and name != "joined")


class HeavyDisguise(Changes):
    """Gives one word a heavy trick, or one of the disguises that `evader` gives every word.

    It never drops a word. The heaviest words are those that carry the label, and an entailment model passes their loss.
    """

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        open_to_change = (word for word in words if len(word.text) > 1 and not any(map(str.isdigit, word.text)))
        slots = [
            Slot(word.start, word.end, partial(_options, word, rng.random()))
            for word in sorted(open_to_change, key=unlikeliness)
        ]
        return Menu(slots)


def _options(word: Word, seed: float) -> list[Change]:
    rng = Random(seed)
    families: list[Iterable[tuple[str, str]]] = [
        [(spelling, trick) for spelling in heavy_disguises(word.text, trick, count, rng)]
        for trick, count in _SPELLINGS.items()
    ]
    families.append([_as_the_evader_would(word.text, rng) for _ in range(_EVADER_DRAWS)])
    spellings = dict(interleave_evenly(families))
    return [Change(word.start, word.end, new, trick) for new, trick in spellings.items() if new != word.text]


def _as_the_evader_would(word: str, rng: Random) -> tuple[str, str]:
    disguise = Disguise(_OF_THE_EVADER, rng)
    return disguise.apply(word, [Word(0, len(word), word)]), "+".join(sorted(disguise.used))
