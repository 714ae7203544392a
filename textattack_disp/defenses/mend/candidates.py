"""Everything that a token, or a run of tokens, could have been meant as. Nothing here judges."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import regex

from textattack_disp.defenses.mend import glyphs
from textattack_disp.defenses.mend.english import english
from textattack_disp.defenses.mend.glyphs import Trick, Tricks
from textattack_disp.defenses.mend.lexicon import NEGATED, Lexicon
from textattack_disp.defenses.mend.spellings import Source, Spelling, exact, repaired
from textattack_disp.defenses.mend.undressing import undressed


class Candidate(NamedTuple):
    """`lead + core + trail` is what is written, once undressed. `core` was folded to `letters`, and read as `words`."""

    lead: str
    core: str
    trail: str
    letters: str
    words: str
    tricks: Tricks
    source: Source


# A longer string is no sentence run together.
_LONGEST_JOIN, _MOST_PARTS = 400, 40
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
# A token that is surely several things: one with a tag that breaks the line, or a number joined to a word.
_SEVERAL = regex.compile(r"</?(?:br|p|li|td|div)\b|^\d[\d,.]++-\p{L}{3,}+(?:$|-)|^\p{L}{2,}+-\d\d++$")
_INDICATORS = regex.compile(r"[\U0001f1e6-\U0001f1ff]{1,2}")
_JOINT = regex.compile(r"(?<=[^\W_][.,!?]?)_(?=[^\W_])|(?<=\p{Ll}[.,!?]?)(?=\p{Lu})|(?<=[AI])(?=\p{Lu}\p{Ll})")
_GAP = regex.compile(r"([^\w\s]{0,9}+\s++[^\w\s]{0,9}+)")
CLITIC = regex.compile(r"['\u2019](?:s|d|m|re|ve|ll)$|n['\u2019]t$|^(?:[cdjlmnst]|qu)['\u2019](?=\w\w)")
_NUMBER = regex.compile(r"[\d .,:/-]++(?:st|nd|rd|th)?")
MIXED_CASE = regex.compile(r"\p{Ll}\p{Lu}")


def candidates(written: str, lexicon: Lexicon) -> list[Candidate]:
    """No two of them have the same words in the same place. The first way that is found to reach them is kept."""
    flags = [] if written.isascii() else _INDICATORS.findall(written)
    if flags and all("".join(chr(ord(half) - 0x1F185) for half in flag) in english().regions for flag in flags):
        return []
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
        found = [*_turned(written, lexicon), *found]
    unique: dict[str, Candidate] = {}
    for each in found:
        if each.trail[:2] not in ("'t", "\u2019t") or each.words.casefold() in NEGATED:
            unique.setdefault(f"{each.lead}{each.words}{each.trail}".casefold(), each)
    changes = [each for key, each in unique.items() if key != written.casefold() or each.source == Source.RECASED]
    return [each for each in changes if each.core and each.words]


def split(text: str) -> tuple[str, str, str]:
    """The marks before the first letter or digit, what stands from there to the last one, and the rest."""
    match = None if text.isalnum() else _CORE.match(text)
    return (match[1], match[2], match[3]) if match else ("", text, "")


def _read(text: str, dressing: Tricks, lexicon: Lexicon) -> Iterator[Candidate]:
    """The text as one word, with or without the signs at its ends, and then each of its parts as one."""
    lead, core, trail = split(_LONG_REPEAT.sub(r"\1" * 8, text) if len(text) > 12 else text)
    if not 0 < len(core) <= _LONGEST_JOIN:
        return
    if core.isalpha() and MIXED_CASE.search(core) and core.casefold() in lexicon.targets:
        yield Candidate(lead, core, trail, core.casefold(), core.casefold(), dressing, Source.RECASED)
    if len(core) > 9 and len(joints := _JOINT.split(core)) > 3:
        yield Candidate(lead, core, trail, core.casefold(), " ".join(joints), dressing, Source.PARTED)
    whole = [] if _SEVERAL.search(core) else list(_one_word(lead, core, trail, dressing, lexicon))
    yield from whole
    if core.isalnum() or (not CLITIC.search(core) and any(_is_settled(each, lexicon) for each in whole)):
        return
    spans = dict.fromkeys(match.span() for pattern in _PARTS for match in pattern.finditer(text))
    for start, end in islice(spans, _MOST_PARTS):
        before, part, after = split(text[start:end])
        is_plain = part.casefold() in lexicon.plain and end - start == len(part)
        if 2 < len(part) < len(core) and (" " in part) == (" " in core) and not is_plain:
            yield from _one_word(text[:start] + before, part, after + text[end:], dressing, lexicon)


def _is_settled(candidate: Candidate, lexicon: Lexicon) -> bool:
    return candidate.source == Source.FOLDED and len(candidate.words) > 3 and candidate.words in lexicon.plain


def _one_word(lead: str, core: str, trail: str, dressing: Tricks, lexicon: Lexicon) -> Iterator[Candidate]:
    if not core.isalpha() and CLITIC.search(core.casefold()) and CLITIC.sub("", core.casefold()) in lexicon.plain:
        return
    before = match[0] if lead and (match := _LEADING_SIGNS.search(lead)) else ""
    after = match[0] if trail and (match := _TRAILING_SIGNS.match(trail)) else ""
    if _NUMBER.fullmatch(core) and not before.strip("$(+*") and not after.strip("!+*"):
        return
    frames = [
        (lead[: len(lead) - left], lead[len(lead) - left :] + core + trail[:right], trail[right:])
        for left in dict.fromkeys([0, len(before[:1]), len(before)])
        for right in dict.fromkeys([0, len(after[:1]), len(after)])
    ]
    found = [(frame, each) for frame in frames if not _NUMBER.fullmatch(frame[1]) for each in exact(frame[1], lexicon)]
    if not any(_needs_no_repair(each, lexicon) for _, each in found):
        # An exclamation mark after a word is seldom a letter.
        for frame in dict.fromkeys([frames[0], frames[-1] if after.strip("!*") or before.strip("*") else frames[0]]):
            if frame[1].casefold() not in lexicon.plain:
                found += [(frame, each) for each in repaired(frame[1], lexicon)]
    for frame, (letters, words, tricks, source) in found:
        yield Candidate(*frame, letters, words, dressing + tricks, source)


def _needs_no_repair(spelling: Spelling, lexicon: Lexicon) -> bool:
    """Whether it is a plain word that could hardly have come about by chance."""
    letters, words, tricks, source = spelling
    may_be_a_letter = tricks in ((Trick.OTHER_MARK,), (Trick.PUNCTUATION,))
    is_telling = bool(tricks) and not may_be_a_letter and (len(words) > 4 or min(tricks) < Trick.DIGIT)
    return words in lexicon.plain and source != Source.MASKED and (is_telling or len(letters) > len(words) + 1)


def _turned(written: str, lexicon: Lexicon) -> Iterator[Candidate]:
    """Upside down as a whole, word by word, or letter by letter."""
    lead, core, trail = split(written)
    pieces = _GAP.split(core)
    pieces[::2] = [word if word.isdigit() else glyphs.upright(word[::-1]) for word in pieces[::2]]
    # A mark before a word was after it, and a comma that is turned over is an apostrophe.
    pieces[1::2] = [glyphs.upright("".join(gap.split())).replace("'", ",") + " " for gap in pieces[1::2]]
    is_quoted = lead and trail
    lead, trail = (lead, trail) if is_quoted else ("", glyphs.upright(lead[::-1]).replace("'", ",") + trail)
    tricks = (Trick.TURNED,) * len(glyphs.TURNED.findall(written))
    # The order of the words is reversed too, unless they clearly go together better as they stand.
    pairs = list(pairwise(word.casefold() for word in pieces[::2]))
    is_in_order = sum(lexicon.fit(one, other) - lexicon.fit(other, one) for one, other in pairs) > 1
    ordered = lead + "".join(pieces if is_in_order else pieces[::-1]) + trail
    for source, text in (
        (Source.TURNED_WORDS if is_in_order else Source.TURNED, ordered),
        (Source.TURNED_LETTERS, glyphs.upright(written)),
    ):
        if not glyphs.TURNED.search(text):
            yield Candidate("", written, "", text.casefold(), text, tricks, source)
