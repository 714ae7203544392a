"""The `mend` defence."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from rapidfuzz.distance import Postfix, Prefix

from textattack_disp.defenses.base import checked_threshold
from textattack_disp.defenses.mend.candidates import Candidate
from textattack_disp.defenses.mend.english import FOLDER, LISTS_FILE, PAIRS_FILE, WORDS_FILE, english
from textattack_disp.defenses.mend.frequencies import LANGUAGES
from textattack_disp.defenses.mend.glyphs import Trick, is_deliberate
from textattack_disp.defenses.mend.lexicon import Lexicon, general_lexicon
from textattack_disp.defenses.mend.reader import Finding, Reader
from textattack_disp.defenses.mend.scorer import WEIGHTS_FILE, shipped_scorer
from textattack_disp.defenses.mend.spans import Reading, Span
from textattack_disp.defenses.mend.spellings import WORD, Source
from textattack_disp.defenses.rewriter import Rewriter
from textattack_disp.errors import InputError
from textattack_disp.files import file_digest
from textattack_disp.text.edits import Edit, Restoration
from textattack_disp.text.limits import check_length

# Raise it with any change to what `mend` returns, so that a run folder does not mix old trials with new.
VERSION = 7
THRESHOLD = 0.5
# Rewriting correct text is worse than missing a disguise, so even odds of a change are not enough for an edit.
_CAUTION = 1.2
# Whatever the threshold, an edit needs this probability, and one that makes a rude word needs more.
_LEAST, _LEAST_IF_RUDE = 0.1, 0.9
# Plain letters that are one slip from a rude word are often a name or an abbreviation.
_LEAST_IF_RESPELT_RUDE = 0.95
_SPACING = str.maketrans("", "", " .,?;:'\")-")
# Notation is spelt as its author chose. Its readings are offered, but never applied.
_NOTATION = re.compile(
    r"""^(?=.*\d)(?:\w{4}(?:-\w{4}){2,}|\w{5}(?:-\w{5}){2,})\b  # a licence key
    | ^(?=.*[a-z])(?=.*[2-9])(?:[A-Z][a-z]?\d?){2,}\b  # a chemical formula
    | ^\W?[\da-f]{1,4}(?::[\da-f]{1,4}){3,}  # a network address
    | ^\W?(?:`[A-Za-z]+`|\#[A-Za-z]+)\W*$  # plain letters as code or as a hashtag
    | [A-Za-z]{2}\((?:e?s|R|TM)\)\W*$  # an optional plural or a trade mark
    | ^\W?[A-Za-z]{2,}\.(?:py|js|sh|rb|rs|md|txt)\W*$  # a file's name
    """,
    re.VERBOSE,
)
_ENDS_BOLD = re.compile(r"([A-Za-z]{4,})\*\*\W*")
_DELIBERATE = 0.7


@dataclass(eq=False)
class Mend(Rewriter):
    """Gives disguised and misspelt words their own spelling back, and never exchanges one word for another.

    Args:
        language: One of en, es, fr, de and pt.
        threshold: Only edits that are scored above it are made.
        protect: Lower-case words that are never edited.
        taught: A user's own words, with their zipf values.
    """

    language: str = "en"
    threshold: float = THRESHOLD
    protect: frozenset[str] = frozenset()
    taught: Mapping[str, float] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        checked_threshold(self.threshold)
        if self.language not in LANGUAGES:
            raise InputError(f"mend does not read the language {self.language!r}; it reads {', '.join(LANGUAGES)}")

    @cached_property
    def fingerprint(self) -> str:  # type: ignore[override]
        """Changes with the version, the shipped lists and weights, the language and the taught words."""
        files = [file_digest(FOLDER / name) for name in (WORDS_FILE, PAIRS_FILE, LISTS_FILE, WEIGHTS_FILE)]
        state = json.dumps([VERSION, files, self.language, sorted(self.taught.items())])
        return hashlib.sha256(state.encode()).hexdigest()[:16]

    def __reduce__(self) -> tuple[object, ...]:
        """The lexicon stays behind; a process builds it once for all the copies that it is sent."""
        return Mend, (self.language, self.threshold, self.protect, dict(self.taught)), {"loaded_as": self.loaded_as}

    @property
    def lexicon(self) -> Lexicon:
        """The words that it knows."""
        return self._reader.lexicon

    def readings(self, text: str) -> list[Span]:
        """The suspect spans of a text, in order and none overlapping, with their readings in this context.

        Args:
            text: A string of up to 1,000,000 characters.
        """
        check_length(text, "the text")
        return [finding.span for finding in self._findings(text)]

    def edit_for(self, span: Span) -> Edit | None:
        """The edit that `restore` makes to a span, if it is sure enough of one.

        Args:
            span: One of those that `readings` returns.
        """
        best = next((each for each in span.readings if each.text != span.written), None)
        if not best or best.probability <= max(self.threshold, _LEAST):
            return None
        changed = 1 - dict(span.readings)[span.written]
        if changed <= _CAUTION * min(self.threshold, THRESHOLD) or self._is_doubtfully_rude(span, best.text):
            return None
        edit = _edit(span, best)
        return None if self._is_listed(edit) or self._is_notation(span.written[:200]) else edit

    def disguises(self, text: str) -> list[Edit]:
        """The edits that undo a deliberate disguise, without those that mend a typo."""
        deliberate = [span for span, candidate in self._findings(text) if self._intent(candidate) >= _DELIBERATE]
        return [edit for span in deliberate if (edit := self.edit_for(span))]

    @cached_property
    def _reader(self) -> Reader:
        return reader(self.language, frozenset(self.taught.items()))

    def _restore(self, texts: list[str]) -> list[Restoration]:
        restorations = []
        for text in texts:
            edits, score = [], 0.0
            for span, candidate in self._findings(text):
                score = max(score, (1 - dict(span.readings)[span.written]) * self._intent(candidate))
                if edit := self.edit_for(span):
                    edits.append(edit)
            restorations.append(Restoration.of(text, edits, score))
        return restorations

    def _findings(self, text: str) -> list[Finding]:
        findings = self._reader.read(text)
        if self.protect:
            findings = [Finding(self._allowed(span), candidate) for span, candidate in findings]
        return [finding for finding in findings if len(finding.span.readings) > 1]

    def _allowed(self, span: Span) -> Span:
        """A reading that changes a protected word gives its probability to the span as it stands."""
        if not self.protect:
            return span
        changes = [each for each in span.readings if each.text != span.written]
        kept = [each for each in changes if not self._is_protected(_edit(span, each).before)]
        own = Reading(span.written, max(0.0, 1 - sum(each.probability for each in kept)))
        return span._replace(readings=tuple(sorted([own, *kept], key=lambda each: -each.probability)))

    def _is_protected(self, written: str) -> bool:
        parts = WORD.findall(written.lower())
        listed = [part for part in parts if part in self.protect]
        return written.lower() in self.protect or any(len(part) > 2 for part in listed) or 0 < len(listed) == len(parts)

    def _is_listed(self, edit: Edit) -> bool:
        """A number, a rare word, a name or a term is offered its readings, but is never exchanged for another word."""
        word, lists = edit.before.lower(), self.lexicon.english
        is_listed = word in english().jargon or (lists is not None and (word in lists.rare or word in lists.names))
        return (is_listed or (word.isascii() and word.isdigit())) and word != edit.after.lower()

    def _is_notation(self, written: str) -> bool:
        """Two stars after a whole common word close Markdown's bold type, and hide no letters."""
        bold = _ENDS_BOLD.fullmatch(written)
        return bool(_NOTATION.search(written)) or (bold is not None and self.lexicon.zipf.get(bold[1].lower(), 0) >= 3)

    def _is_doubtfully_rude(self, span: Span, best: str) -> bool:
        if not (rude := self._rude_words(best)) or rude <= self._rude_words(span.written):
            return False
        letters, meant = (text.casefold().strip("(#!").translate(_SPACING) for text in (span.written, best))
        is_respelt = letters != meant and self.lexicon.letters.issuperset(letters)
        evidence = sum(chance for text, chance in span.readings if text != span.written and self._rude_words(text))
        return evidence <= (_LEAST_IF_RESPELT_RUDE if is_respelt else _LEAST_IF_RUDE)

    def _rude_words(self, text: str) -> frozenset[str]:
        return self.lexicon.abusive.intersection(WORD.findall(text.casefold())) - english().mild

    def _intent(self, candidate: Candidate) -> float:
        """The belief that a word which was changed so was changed on purpose, to hide it."""
        tricks, is_abuse = candidate.tricks, candidate.words in self.lexicon.abusive
        if is_deliberate(tricks):
            return 0.97
        if candidate.source == Source.RECASED or (tricks and tricks[0] not in (Trick.SPACE, Trick.MISREAD)):
            return 0.9 if is_abuse else 0.7
        return 0.6 if is_abuse else 0.2


def _edit(span: Span, reading: Reading) -> Edit:
    """The edit leaves out what stays at each end, up to the edges of the words that change."""
    written, text = span.written, reading.text
    head = Prefix.similarity(written, text)
    tail = Postfix.similarity(written[head:], text[head:])
    while head and written[head - 1].isalnum():
        head -= 1
    while tail and written[-tail].isalnum():
        tail -= 1
    before, after = written[head : len(written) - tail], text[head : len(text) - tail]
    return Edit(span.start + head, span.end - tail, before, after, reading.probability)


@lru_cache(maxsize=6)
def reader(language: str, taught: frozenset[tuple[str, float]] = frozenset()) -> Reader:
    """Defences with the same words share a reader, and so its memory of tokens."""
    return Reader(Lexicon(language, dict(taught)) if taught else general_lexicon(language), shipped_scorer())
