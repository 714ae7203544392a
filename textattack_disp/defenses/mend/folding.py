"""Turning characters into letters, with no regard to whether those make a word."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from textattack_disp.defenses.mend import glyphs
from textattack_disp.defenses.mend.glyphs import HIDDEN, Trick, Tricks
from textattack_disp.defenses.mend.lexicon import Lexicon


def folds(core: str, lexicon: Lexicon) -> Iterator[tuple[str, Tricks, int]]:
    """Letters for `core`, their tricks, and how many kinds of character were not given their likeliest reading.

    All copies of a character are read alike.
    """
    if lexicon.letters.issuperset(core):
        yield core.casefold(), (), 0
        return
    odd = [character for character in dict.fromkeys(core) if character not in lexicon.letters]
    options = [_options(character, 2 * core.count(character) + 1 >= len(core) > 4) for character in odd]
    others = [(place, option) for place, each in enumerate(options) for option in each[1:]]
    for departures in range(3):
        for changes in combinations(others, departures):
            chosen = [each[0] for each in options]
            for place, option in changes:
                chosen[place] = option
            if departures < 2 or changes[0][0] != changes[1][0]:
                letters, tricks = core, list[Trick]()
                for character, (new, used) in zip(odd, chosen, strict=True):
                    letters = letters.replace(character, new)
                    tricks += used * core.count(character)
                yield letters.casefold(), tuple(tricks), departures


@lru_cache(maxsize=20_000)
def _options(character: str, is_between_all: bool) -> list[tuple[str, Tricks]]:
    """A letter that it resembles, nothing, a hidden letter, or itself."""
    letters = list(glyphs.letters_for(character))
    dropped: tuple[str, Tricks] = ("", (glyphs.as_separator(character),))
    hidden: tuple[str, Tricks] = (HIDDEN, (Trick.STAR if character == "*" else Trick.MASK,))
    if character.isspace():
        return [dropped]
    if character.isalpha():
        is_accented = bool(letters) and letters[0][1] == (Trick.ACCENT,)
        return [*letters, (character, ())] if is_accented else letters or [hidden, dropped]
    is_a_letter = letters and Trick.UNUSUAL not in letters[0][1] and not is_between_all
    found = [*letters, dropped] if is_a_letter else [dropped, *letters]
    return [*found, hidden, *[(character, ())] * (character.isdigit() or character in "-'\u2019,./:")]
