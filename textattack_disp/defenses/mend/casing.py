"""Giving a restored word the capitals that it had."""

from textattack_disp.defenses.mend.candidates import MIXED_CASE, Candidate
from textattack_disp.defenses.mend.spellings import Source
from textattack_disp.text.shapes import TWINS


def spelt(candidate: Candidate) -> str:
    """The candidate as text, with the marks around it."""
    lead, core, trail, _, words, _, source = candidate
    if source >= Source.FOLDED:
        if "ß" in core and "b" not in words:
            words = "ß".join(words.rsplit("ss", 1))
        if core != core.lower():
            words = _cased(words, core, source)
    return lead + words + trail


def _cased(words: str, core: str, source: Source) -> str:
    # A borrowed glyph's own case says nothing: its writer chose it for its shape.
    glyphs = [glyph if glyph < "\u0180" or glyph in TWINS else "?" for glyph in core]
    if core.count("I") > words.count("i") and "l" in words and not core.isupper():
        glyphs = [glyph.replace("I", "l") if place or words[0] == "l" else glyph for place, glyph in enumerate(glyphs)]
    capitals, small = sum(map(str.isupper, glyphs)), sum(map(str.islower, glyphs))
    is_shouted = capitals > max(1, 0.7 * (capitals + small))
    is_alternating = len(MIXED_CASE.findall(core)) > 1 and source != Source.UNJOINED
    if source in (Source.FOLDED, Source.UNJOINED) and not is_alternating and not (is_shouted and not small):
        for shown in (glyphs, [glyph for glyph in glyphs if glyph.isalnum()]):
            if len(shown) == len(words) - words.count(" "):
                each = iter(shown)
                return "".join(letter.upper() if letter != " " and next(each).isupper() else letter for letter in words)
    if is_shouted:
        return words.upper()
    # The capital may have been swapped or pushed into second place.
    was_moved = source == Source.SLIP and glyphs[1] == words[0].upper()
    return words[0].upper() + words[1:] if glyphs[0].isupper() or was_moved else words
