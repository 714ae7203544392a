"""What a reader makes of a token that `mend` leaves: a wrapped word, one with letters stuck on, or one with two slips.

These are too unsure ever to be written into a text. `doubt` only asks the model about them.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from itertools import combinations

from textattack_disp.defenses.mend.lexicon import Lexicon
from textattack_disp.text.edits import Edit
from textattack_disp.text.words import match_case

_TOKEN = re.compile(r"(?<![^\s-])[^\s-]{3,80}(?![^\s-])")
# A sentence's own punctuation is no part of a disguise.
_OPENING, _CLOSING = "(\"'\u201c\u2018\u00bf\u00ab", ".,;:!?)\"'\u201d\u2019\u2026\u00bb"
_TAG, _LINK = re.compile(r"</?[A-Za-z]+>"), re.compile(r"://|^www\.")
_JOINT = re.compile(r"['\u2019/]|[.,;:!?]+")
_STRETCH = re.compile(r"(.)(?=\1\1)")
# In powers of ten: how much less likely a word is for each letter that is stuck on, and for each slip.
_COST_OF_A_LETTER, _COST_OF_A_SLIP = 1.0, 2.5
_SHORTEST, _LONGEST, _MOST_STUCK_ON_A_SLIP = 3, 30, 3
_KNOWN_ZIPF, _MOST = 2.0, 3
# Not fitted: they only put a sure guess before an unsure one, among `mend`'s readings.
_SURE, _UNSURE = 0.1, 0.01


def guesses(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    for found in _TOKEN.finditer(text):
        opened = found[0].lstrip(_OPENING)
        token, start = opened.rstrip(_CLOSING), found.end() - len(opened)
        for word, probability in _words(token.lower(), lexicon):
            yield Edit(start, start + len(token), token, match_case(word, token), probability)


@lru_cache(maxsize=20_000)
def _words(token: str, lexicon: Lexicon) -> tuple[tuple[str, float], ...]:
    letters = "".join(filter(lexicon.alphabet.__contains__, _TAG.sub("", token)))
    letters = _STRETCH.sub("", letters)
    is_ordinary = _is_known(token, lexicon) or all(_is_known(part, lexicon) for part in _JOINT.split(token) if part)
    if is_ordinary or _LINK.search(token) or not _SHORTEST <= len(letters) <= _LONGEST:
        return ()
    if letters in lexicon.plain:
        return ((letters, _SURE),)
    scores: dict[str, float] = {}
    for start, end in combinations(range(len(letters) + 1), 2):
        if len(part := letters[start:end]) >= _SHORTEST:
            may_slip = max(start, len(letters) - end) <= _MOST_STUCK_ON_A_SLIP and len(part) > _SHORTEST
            for word, slips in [(part, 0), *(lexicon.index.near(part) if may_slip else ())]:
                if word in lexicon.words:
                    cost = _COST_OF_A_LETTER * (len(letters) - len(part)) + _COST_OF_A_SLIP * slips
                    scores[word] = max(lexicon.zipf.get(word, 0) - cost, scores.get(word, -cost))
    best = nlargest(_MOST, scores, key=scores.__getitem__)
    return tuple((word, _UNSURE) for word in best if scores[word] >= scores[best[0]] - _COST_OF_A_SLIP)


def _is_known(word: str, lexicon: Lexicon) -> bool:
    return word in lexicon.plain or (word.isalpha() and lexicon.zipf.get(word, 0) >= _KNOWN_ZIPF)
