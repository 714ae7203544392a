"""The words that one string of characters could spell."""

from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from heapq import nlargest
from itertools import islice

import regex
from rapidfuzz.distance import OSA

from textattack_disp.defenses.mend import glyphs
from textattack_disp.defenses.mend.folding import folds
from textattack_disp.defenses.mend.glyphs import HIDDEN, Trick, Tricks
from textattack_disp.defenses.mend.index import NO_VOWELS, UNACCENTED, strokes
from textattack_disp.defenses.mend.lexicon import Lexicon

WORD = regex.compile(r"[\p{L}\p{N}]++")
_STRETCH = regex.compile(r"(.)\1\1+")
_LONGEST_WORD, _SHORTLIST, _MOST_FOLDS = 30, 9, 60


class Source(IntEnum):
    """The generator that found a candidate."""

    UNDRESSED = 0
    TURNED = auto()
    TURNED_WORDS = auto()
    TURNED_LETTERS = auto()
    PARTED = auto()
    # Those from here on give words in lower case.
    FOLDED = auto()
    RECASED = auto()
    OUTLINE = auto()
    MASKED = auto()
    SLIP = auto()
    SKELETON = auto()
    UNJOINED = auto()


# The letters that it was folded to, the words that those were read as, and how.
Spelling = tuple[str, str, Tricks, Source]


def exact(core: str, lexicon: Lexicon) -> Iterator[Spelling]:
    """The words whose every letter is there, in some form."""
    variants: list[tuple[str, Tricks]] = [(core, ())]
    if not core.isalnum() and (undrawn := glyphs.undrawn(core)) != core:
        variants.insert(0, (undrawn, (Trick.DRAWN,) * len(glyphs.DRAWN.findall(core))))
    if core.casefold() not in lexicon.plain:
        variants += [(core.replace(old, new), (Trick.MISREAD,)) for old, new in glyphs.MISREAD.items() if old in core]
    for variant, redrawn in variants:
        # Unlikelier folds are tried only until one makes a plain word.
        is_misread = Trick.MISREAD in redrawn
        enough = 0 if is_misread else 2
        for letters, used, departures in islice(folds(variant, lexicon), _MOST_FOLDS):
            if departures > enough:
                break
            tricks = redrawn + used
            if HIDDEN in letters:
                yield from ((letters, word, tricks, Source.MASKED) for word in _unmasked(letters, tricks, lexicon))
                continue
            words = lexicon.index.same_outline(letters)
            if tricks and letters:
                is_known = letters in lexicon.targets or (not is_misread and _is_known(letters, lexicon))
                # A word that no list has is read only from under a disguise that no code or formula wears.
                is_dressed = not core.isascii() or (len(tricks) + 1 >= len(letters) and min(tricks) >= Trick.DOT)
                if is_known or (is_dressed and not departures and not is_misread and not words):
                    yield letters, letters, tricks, Source.FOLDED
            if not words and not departures and not is_misread and (short := _STRETCH.sub(r"\1", letters)) != letters:
                words = [short]
            for word in words[:4]:
                if _is_a_change(letters, word, tricks):
                    # A stroke that stands in for a letter is "i" or "l" alike.
                    is_spelt = min(tricks, default=Trick.MASK) < Trick.STAR and strokes(word) == strokes(letters)
                    yield (word, word, tricks, Source.FOLDED) if is_spelt else (letters, word, tricks, Source.OUTLINE)
            if not lexicon.plain.isdisjoint(words):
                enough = min(enough, max(departures, len(letters) < 6 or HIDDEN in core))


def _is_known(letters: str, lexicon: Lexicon) -> bool:
    if letters.isalpha():
        return letters in lexicon.zipf
    return all(word in lexicon.plain or word.isdigit() for word in WORD.findall(letters)) or letters in lexicon.zipf


def _unmasked(pattern: str, tricks: Tricks, lexicon: Lexicon) -> list[str]:
    shown = len(pattern) - pattern.count(HIDDEN)
    most_hidden = min(2, shown - 1) if Trick.MASK in tricks else _LONGEST_WORD
    if not shown or len(pattern) > _LONGEST_WORD or len(pattern) - shown > most_hidden:
        return []
    size = _SHORTLIST if Trick.STAR in tricks else 4
    words = nlargest(size, lexicon.index.matching(pattern), key=lexicon.priors.__getitem__)
    head, tail = pattern.partition(HIDDEN)[0], pattern.rpartition(HIDDEN)[2]
    if Trick.STAR in tricks and head and len(head + tail) == shown > 2 and (tail or HIDDEN * 2 in pattern):
        # Abuse is still recognised when its stars are miscounted.
        words += sorted(word for word in lexicon.abusive if word.startswith(head) and word[len(head) :].endswith(tail))
    return words


def repaired(core: str, lexicon: Lexicon) -> Iterator[Spelling]:
    """The words that its likeliest letters could be a typo or a respelling of, or be run together from."""
    letters, tricks, _ = next(folds(core, lexicon))
    if not letters.isalpha() or len(letters) < 2 + bool(tricks) or (len(letters) < 4 and Trick.SPACE in tricks):
        return
    if len(letters) <= _LONGEST_WORD and Trick.SPACE not in tricks:
        for source, words in (
            (Source.SLIP, _mistyped(letters, lexicon)),
            (Source.SKELETON, _respelt(letters, lexicon)),
        ):
            # Digits and marks can be folded into so many strings that only one slip is allowed on top of them.
            close = (
                word
                for word in words
                if not (tricks and core.isascii()) or OSA.distance(strokes(word), strokes(letters)) < 2
            )
            yield from ((letters, word, tricks, source) for word in close if _is_a_change(letters, word, tricks))
    yield from ((letters, words, tricks, Source.UNJOINED) for words in _unjoined(letters, lexicon))


def _is_a_change(letters: str, word: str, tricks: Tricks) -> bool:
    """A missing accent is how many people type."""
    return word != letters and bool(tricks or word.translate(UNACCENTED) != letters)


def _mistyped(letters: str, lexicon: Lexicon) -> list[str]:
    near = lexicon.index.near(letters)
    # One letter may stand between all the others, as in "sxtxuxpxixd".
    if len(letters) > 6 and len({*letters[1::2]}) == 1 and letters[::2] in lexicon.targets:
        near.append((letters[::2], 0))
    return _shortlist(letters, near, _SHORTLIST + 2 * (len(letters) < 5), lexicon)


def _respelt(letters: str, lexicon: Lexicon) -> list[str]:
    """The words that it sounds like, or is without their vowels."""
    if len(letters) < 3:
        return []
    if letters[1:] != letters[1:].translate(NO_VOWELS):
        same = lexicon.index.same_skeleton(letters, 20)
        return _shortlist(letters, [(word, OSA.distance(word, letters) / 2) for word in same], 2, lexicon)
    same = lexicon.index.same_skeleton(letters, 150)
    return [word for word in same if word[0] + word[1:].translate(NO_VOWELS) == letters][:_SHORTLIST] + same[:1]


def _shortlist(letters: str, found: Iterable[tuple[str, float]], size: int, lexicon: Lexicon) -> list[str]:
    """The commoner and nearer words. A lost letter counts as nearer than a new one, which could have been any."""
    priors, length = lexicon.priors, len(letters)
    ranked = {(3 * distance - priors[word] - (len(word) > length), word) for word, distance in found if word != letters}
    return [word for _, word in sorted(ranked)[:size]]


def _unjoined(letters: str, lexicon: Lexicon) -> list[str]:
    """The likeliest ways to cut it into words."""
    costs, length = lexicon.free_standing, len(letters)
    best: dict[int, tuple[float, str]] = {0: (0.0, "")}
    ways = []
    for start in range(length):
        if start in best:
            so_far, words = best[start]
            for stop in range(start + 1, min(start + 20, length - (not start)) + 1):
                if (word := letters[start:stop]) in costs:
                    way = so_far + costs[word] + 1, f"{words} {word}"
                    if stop == length:
                        ways.append(way)
                    elif stop not in best or way < best[stop]:
                        best[stop] = way
    return [words[1:] for _, words in sorted(ways)[:2]]
