"""The generators: everything that a token, or a run of tokens, could have been meant as. They do not judge."""

from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import lru_cache
from heapq import nlargest
from itertools import combinations, islice
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from textattack_disp.defenses.mend import glyphs
from textattack_disp.defenses.mend.glyphs import HIDDEN, Trick, Tricks
from textattack_disp.defenses.mend.index import NO_VOWELS, UNACCENTED, strokes
from textattack_disp.defenses.mend.lexicon import NEGATED, Lexicon
from textattack_disp.defenses.mend.undressing import undressed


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


class Candidate(NamedTuple):
    """`lead + core + trail` is what is written, once undressed. `core` was folded to `letters`, and read as `words`."""

    lead: str
    core: str
    trail: str
    letters: str
    words: str
    tricks: Tricks
    source: Source


_Found = tuple[str, str, Tricks, Source]

# Past these lengths a string is no word, and no sentence run together.
_LONGEST_WORD, _LONGEST_JOIN = 30, 400
_SHORTLIST, _MOST_FOLDS = 9, 60
_CORE = regex.compile(r"([^\p{L}\p{N}]*+)(.*[\p{L}\p{N}]\p{M}*+)(.*)", regex.DOTALL)
_SIGN = rf"(?:{glyphs.DRAWN.pattern}|[@$!|+(*]|[^\x00-\x7f\p{{P}}\p{{M}}\p{{Extended_Pictographic}}]|[¡§¶†])"
_LEADING_SIGNS, _TRAILING_SIGNS = regex.compile(rf"(?r)(?:{_SIGN} ?){{1,6}}$"), regex.compile(rf"(?: ?{_SIGN}){{1,8}}")
_LONG_REPEAT = regex.compile(r"(.)\1{8,}+")
# The ways to cut a token into parts: at every mark, only at those that join or end whole words, and next to one word.
_PARTS = (
    regex.compile(r"\\[nrt]\w*+(*SKIP)(*FAIL)|&\w++;(*SKIP)(*FAIL)|[\p{L}\p{M}\p{N}]++"),
    regex.compile(
        r"(?:<[^<>]*+>|['\u2019](?:s|d|m|t|re|ve|ll)\b)(*SKIP)(*FAIL)|(?:[^-,/<\u2014\u2026.'\u2019]|\.(?![.A-Z]))++"
    ),
    regex.compile(r"^.+(?=[-/]\p{L}{3,}+\W*+$)"),
    regex.compile(r"^\W*+\p{L}{3,}+[-/]\K.+"),
)
_JOINT = regex.compile(r"(?<=[^\W_][.,!?]?)_(?=[^\W_])|(?<=\p{Ll}[.,!?]?)(?=\p{Lu})|(?<=[AI])(?=\p{Lu}\p{Ll})")
_GAP = regex.compile(r"([^\w\s]{0,9}+\s++[^\w\s]{0,9}+)")
CLITIC = regex.compile(r"['\u2019](?:s|d|m|re|ve|ll)$|n['\u2019]t$|^(?:[cdjlmnst]|qu)['\u2019](?=\w\w)")
_NUMBER = regex.compile(r"[\d .,:/-]++(?:st|nd|rd|th)?")
_STRETCH = regex.compile(r"(.)\1\1+")
MIXED_CASE = regex.compile(r"\p{Ll}\p{Lu}")
WORD = regex.compile(r"[\p{L}\p{N}]++")


def candidates(written: str, lexicon: Lexicon) -> list[Candidate]:
    """No two of them have the same words in the same place. The first way that is found to reach them is kept."""
    found: list[Candidate] = []
    forms = undressed(written)
    for text, tricks in forms:
        lead, core, trail = split(text)
        is_sentence = " " in core and (Trick.SMUGGLED in tricks or Trick.REORDERED in tricks)
        # The tokens of a run are undressed one by one.
        if tricks and (is_sentence or " " not in text):
            found.append(Candidate(lead, core, trail, core.casefold(), core, tricks, Source.UNDRESSED))
        if not is_sentence and (text is forms[-1][0] or "**" in text):
            found += _read(text, tricks, lexicon)
    if glyphs.TURNED.search(written):
        found = [*_turned(written), *found]
    unique: dict[str, Candidate] = {}
    for each in found:
        if each.trail[:2] not in ("'t", "\u2019t") or each.words.casefold() in NEGATED:
            unique.setdefault(f"{each.lead}{each.words}{each.trail}".casefold(), each)
    return [
        each
        for key, each in unique.items()
        if each.core and each.words and (key != written.casefold() or each.source == Source.RECASED)
    ]


def split(text: str) -> tuple[str, str, str]:
    """The marks before the first letter or digit, what stands from there to the last one, and the rest."""
    match = None if text.isalnum() else _CORE.match(text)
    return (match[1], match[2], match[3]) if match else ("", text, "")


def folds(core: str, lexicon: Lexicon) -> Iterator[tuple[str, Tricks, int]]:
    """Letters for `core`, their tricks, and how many kinds of character were not given their likeliest reading.

    All copies of a character are read alike.
    """
    if lexicon.letters.issuperset(core):
        yield core.casefold(), (), 0
        return
    odd = [character for character in dict.fromkeys(core) if character not in lexicon.letters]
    options = [_options(character, 2 * core.count(character) + 1 >= len(core) > 4) for character in odd]
    counts = [core.count(character) for character in odd]
    others = [(place, option) for place, each in enumerate(options) for option in each[1:]]
    for departures in range(3):
        for changes in combinations(others, departures):
            chosen = [each[0] for each in options]
            for place, option in changes:
                chosen[place] = option
            if departures < 2 or changes[0][0] != changes[1][0]:
                letters, tricks = core, ()
                for character, count, (new, used) in zip(odd, counts, chosen):  # noqa: B905
                    letters = letters.replace(character, new)
                    tricks += used * count  # type: ignore[assignment]
                yield letters.casefold(), tricks, departures


@lru_cache(maxsize=20_000)
def _options(character: str, is_between_all: bool) -> list[tuple[str, Tricks]]:
    """A letter that it resembles, nothing, a hidden letter, or itself."""
    letters = list(glyphs.letters_for(character))
    dropped: tuple[str, Tricks] = ("", (glyphs.as_separator(character),))
    hidden: tuple[str, Tricks] = (HIDDEN, (Trick.STAR if character == "*" else Trick.MASK,))
    if character.isspace():
        return [dropped]
    if character.isalpha():
        return (
            [*letters, (character, ())]
            if letters and letters[0][1] == (Trick.ACCENT,)
            else letters or [hidden, dropped]
        )
    is_a_letter = letters and Trick.UNUSUAL not in letters[0][1] and not is_between_all
    found = [*letters, dropped] if is_a_letter else [dropped, *letters]
    return [*found, hidden, *[(character, ())] * (character.isdigit() or character in "-'\u2019,./:")]


def _read(text: str, dressing: Tricks, lexicon: Lexicon) -> Iterator[Candidate]:
    """The text as one word, with or without the signs at its ends, and then each of its parts as one."""
    lead, core, trail = split(_LONG_REPEAT.sub(r"\1" * 8, text) if len(text) > 12 else text)
    if not 0 < len(core) <= _LONGEST_JOIN:
        return
    if core.isalpha() and MIXED_CASE.search(core) and core.casefold() in lexicon.targets:
        yield Candidate(lead, core, trail, core.casefold(), core.casefold(), dressing, Source.RECASED)
    if len(core) > 9 and len(joints := _JOINT.split(core)) > 2:
        yield Candidate(lead, core, trail, core.casefold(), " ".join(joints), dressing, Source.PARTED)
    whole = list(_one_word(lead, core, trail, dressing, lexicon))
    yield from whole
    if core.isalnum() or (not CLITIC.search(core) and any(_is_settled(each, lexicon) for each in whole)):
        return
    spans = dict.fromkeys(match.span() for pattern in _PARTS for match in pattern.finditer(text))
    for start, end in islice(spans, 40):
        before, part, after = split(text[start:end])
        if (
            2 < len(part) < len(core)
            and (" " in part) == (" " in core)
            and not (part.casefold() in lexicon.plain and end - start == len(part))
        ):
            yield from _one_word(text[:start] + before, part, after + text[end:], dressing, lexicon)


def _is_settled(candidate: Candidate, lexicon: Lexicon) -> bool:
    return candidate.source == Source.FOLDED and len(candidate.words) > 3 and candidate.words in lexicon.plain


def _one_word(lead: str, core: str, trail: str, dressing: Tricks, lexicon: Lexicon) -> Iterator[Candidate]:
    before = match[0] if lead and (match := _LEADING_SIGNS.search(lead)) else ""
    after = match[0] if trail and (match := _TRAILING_SIGNS.match(trail)) else ""
    found, frames = [], []
    for left in dict.fromkeys([0, len(before[:1]), len(before)]):
        for right in dict.fromkeys([0, len(after[:1]), len(after)]):
            frames.append(
                frame := (lead[: len(lead) - left], lead[len(lead) - left :] + core + trail[:right], trail[right:])
            )
            if not _NUMBER.fullmatch(frame[1]):
                found += [(frame, each) for each in _exact(frame[1], lexicon)]
    is_read = any(
        words in lexicon.plain
        and source != Source.MASKED
        and ((len(words) > 4 and bool(tricks)) or min(tricks, default=99) < Trick.DIGIT or len(letters) > len(words) + 1)
        for _, (letters, words, tricks, source) in found
    )
    if not is_read and not _NUMBER.fullmatch(core):
        # An exclamation mark after a word is seldom a letter.
        for frame in dict.fromkeys([frames[0], frames[-1] if after.strip("!*") or before.strip("*") else frames[0]]):
            if frame[1].casefold() not in lexicon.plain:
                found += [(frame, each) for each in _repaired(frame[1], lexicon)]
    for frame, (letters, words, tricks, source) in found:
        yield Candidate(*frame, letters, words, dressing + tricks, source)


def _exact(core: str, lexicon: Lexicon) -> Iterator[_Found]:
    """The words whose every letter is there, in some form."""
    variants: list[tuple[str, Tricks]] = [(core, ())]
    if not core.isalnum() and (undrawn := glyphs.undrawn(core)) != core:
        variants.insert(0, (undrawn, (Trick.DRAWN,) * len(glyphs.DRAWN.findall(core))))
    if core.casefold() not in lexicon.plain:
        variants += [(core.replace(old, new), (Trick.MISREAD,)) for old, new in glyphs.MISREAD.items() if old in core]
    for variant, redrawn in variants:
        enough, is_misread = 0 if Trick.MISREAD in redrawn else 2, Trick.MISREAD in redrawn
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
                if is_known or (not departures and not is_misread and not words):
                    yield letters, letters, tricks, Source.FOLDED
            if not words and not departures and not is_misread and (short := _STRETCH.sub(r"\1", letters)) != letters:
                words = [short]
            for word in words[:4]:
                # A missing accent is how many people type.
                if word != letters and (tricks or word.translate(UNACCENTED) != letters):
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
    if (
        not shown
        or len(pattern) > _LONGEST_WORD
        or (Trick.MASK in tricks and pattern.count(HIDDEN) > min(2, shown - 1))
    ):
        return []
    words = nlargest(
        _SHORTLIST if Trick.STAR in tricks else 4, lexicon.index.matching(pattern), key=lexicon.priors.__getitem__
    )
    head, tail = pattern.partition(HIDDEN)[0], pattern.rpartition(HIDDEN)[2]
    if Trick.STAR in tricks and head and len(head + tail) == shown > 2:
        # Abuse is still recognised when its stars are miscounted.
        words += sorted(word for word in lexicon.abusive if word.startswith(head) and word[len(head) :].endswith(tail))
    return words


def _repaired(core: str, lexicon: Lexicon) -> Iterator[_Found]:
    """The words that its likeliest letters could be a typo or a respelling of, or be run together from."""
    letters, tricks, _ = next(folds(core, lexicon))
    if not letters.isalpha() or len(letters) < 2 + bool(tricks) or (len(letters) < 4 and Trick.SPACE in tricks):
        return
    if len(letters) <= _LONGEST_WORD and Trick.SPACE not in tricks:
        near = lexicon.index.near(letters)
        if len(letters) > 6 and len({*letters[1::2]}) == 1 and letters[::2] in lexicon.targets:
            near.append((letters[::2], 0))
        for word in _shortlist(letters, near, _SHORTLIST + 2 * (len(letters) < 5), lexicon):
            if tricks or word.translate(UNACCENTED) != letters:
                yield letters, word, tricks, Source.SLIP
        if letters[1:] == letters[1:].translate(NO_VOWELS):
            same = lexicon.index.same_skeleton(letters, 150)
            respelt = [word for word in same if word[0] + word[1:].translate(NO_VOWELS) == letters][:_SHORTLIST] + same[
                :1
            ]
        else:
            same = lexicon.index.same_skeleton(letters, 20)
            respelt = _shortlist(letters, [(word, OSA.distance(word, letters) / 2) for word in same], 2, lexicon)
        for word in respelt:
            if len(letters) > 2 and word != letters and (tricks or word.translate(UNACCENTED) != letters):
                yield letters, word, tricks, Source.SKELETON
    yield from ((letters, words, tricks, Source.UNJOINED) for words in _unjoined(letters, lexicon))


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


def _turned(written: str) -> Iterator[Candidate]:
    """Upside down as a whole, word by word, or letter by letter."""
    lead, core, trail = split(written)
    pieces = _GAP.split(core)
    pieces[::2] = [word if word.isdigit() else glyphs.upright(word[::-1]) for word in pieces[::2]]
    # A mark before a word was after it, and a comma that is turned over is an apostrophe.
    pieces[1::2] = [glyphs.upright("".join(gap.split())).replace("'", ",") + " " for gap in pieces[1::2]]
    is_quoted = lead and trail
    lead, trail = (lead, trail) if is_quoted else ("", glyphs.upright(lead[::-1]).replace("'", ",") + trail)
    tricks = (Trick.TURNED,) * len(glyphs.TURNED.findall(written))
    for source, text in (
        (Source.TURNED, lead + "".join(pieces[::-1]) + trail),
        (Source.TURNED_WORDS, lead + "".join(pieces) + trail),
        (Source.TURNED_LETTERS, glyphs.upright(written)),
    ):
        if not glyphs.TURNED.search(text):
            yield Candidate("", written, "", text.casefold(), text, tricks, source)
