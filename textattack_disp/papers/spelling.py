"""SC, the paper's baseline: correct the spelling of words that the dictionary lacks."""

from dataclasses import dataclass
from functools import cache

from symspellpy import SymSpell, Verbosity

from textattack_disp.defenses.mend.english import english
from textattack_disp.defenses.mend.lexicon import NEGATED
from textattack_disp.defenses.rewriter import Rewriter
from textattack_disp.text.dictionary import DICTIONARY_FILE
from textattack_disp.text.edits import Edit, Restoration
from textattack_disp.text.words import Word, find_words, match_case


@cache
def _symspell() -> SymSpell:
    checker = SymSpell(max_dictionary_edit_distance=2)
    checker.load_dictionary(str(DICTIONARY_FILE), term_index=0, count_index=1, encoding="utf-8-sig")
    return checker


@dataclass(unsafe_hash=True)
class SpellingCorrector(Rewriter):
    """Gives each word that the dictionaries lack the spelling of the nearest one that they have.

    Args:
        protect: Lower-case words that are never edited.
    """

    protect: frozenset[str] = frozenset()

    def _restore(self, texts: list[str]) -> list[Restoration]:
        return [Restoration.of(text, filter(None, map(self._correct, find_words(text)))) for text in texts]

    def _correct(self, word: Word) -> Edit | None:
        lowered = word.text.lower()
        if len(lowered) < 2 or not (word.text.isascii() and lowered.isalpha()) or lowered in self.protect:
            return None
        # SymSpell's dictionary is British and has no "dont", whose nearest word would lose the negation.
        if lowered in english().common or (lowered.endswith("nt") and lowered[:-1] in NEGATED):
            return None
        for best in _symspell().lookup(lowered, Verbosity.TOP):
            if best.term != lowered:
                return Edit(word.start, word.end, word.text, match_case(best.term, word.text))
        return None
