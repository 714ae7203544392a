"""The `mend` defence."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import regex

from textattack_disp.defenses.base import Defense, checked_threshold
from textattack_disp.defenses.mend import tricks as trick
from textattack_disp.defenses.mend.english import FOLDER, LISTS_FILE, PAIRS_FILE, WORDS_FILE
from textattack_disp.defenses.mend.frequencies import LANGUAGES
from textattack_disp.defenses.mend.lexicon import Lexicon, general_lexicon
from textattack_disp.defenses.mend.reader import Finding, Reader
from textattack_disp.defenses.mend.spans import Reading, Span
from textattack_disp.errors import InputError
from textattack_disp.files import file_digest
from textattack_disp.text.edits import Edit, Restoration, apply_edits, compose

# Raise it with any change to what `mend` returns, so that a run folder does not mix old trials with new.
VERSION = 4
THRESHOLD = 0.5

# Characters that a screen shows in another order than they are stored in, and those that a backspace wipes out.
_REARRANGED = regex.compile(r"\u202e([ -~\u00c0-\u024f]{1,2000}+)(?:\u202c|$|(?=\n))|[^\s\x08]\x08")
_RUN = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_SURE = 0.999
_DELIBERATE = 0.7


@dataclass(eq=False)
class Mend(Defense):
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
        """Changes with the version, the shipped lists, the language and the taught words."""
        files = [file_digest(FOLDER / name) for name in (WORDS_FILE, PAIRS_FILE, LISTS_FILE)]
        state = json.dumps([VERSION, files, self.language, sorted(self.taught.items())])
        return hashlib.sha256(state.encode()).hexdigest()[:16]

    def __reduce__(self) -> tuple[object, ...]:
        """The lexicon stays behind; a process builds it once for all the copies that it is sent."""
        return Mend, (self.language, self.threshold, self.protect, dict(self.taught)), {"loaded_as": self.loaded_as}

    def findings(self, text: str) -> list[Finding]:
        """Every edit that could be made to `text`, whatever its score, but for those to protected words."""
        shown = [Edit(*match.span(), match[0], (match[1] or "")[::-1], _SURE) for match in _REARRANGED.finditer(text)]
        if not shown:
            found = self._reader.read(text)
        else:
            read = self._reader.read(apply_edits(text, shown))
            found = [
                Finding(edit, trick.HIDDEN, 0.97) if _REARRANGED.search(edit.before) else Finding(edit, trick.SLIP, 0.2)
                for edit in compose(text, shown, [finding.edit for finding in read if finding.edit.score > THRESHOLD])
            ]
        return [finding for finding in found if not self._is_protected(finding.edit.before)]

    def readings(self, text: str) -> list[Span]:
        """The suspect spans of `text`, in order and none overlapping, with their readings in this context."""
        return [
            Span(edit.start, edit.end, edit.before, _ranked({edit.after: edit.score, edit.before: 1 - edit.score}))
            for edit, _, _ in self.findings(text)
        ]

    def readings_alone(self, written: str) -> tuple[Reading, ...]:
        """The readings of one token, or of several tokens as one stretch, from its own characters alone."""
        return _readings_alone(self._reader, written)

    def context_free_readings(self, text: str) -> list[Span]:
        """Every suspect token, and every run of tokens that may be one word, with its `readings_alone`.

        Spans may overlap. Text that is added around a span, with white space between, never removes or changes it.
        """
        tokens, spans = list(regex.finditer(r"\S+", text)), []
        for first, token in enumerate(tokens):
            for last in range(first, min(first + 16, len(tokens))):
                if last > first + 1 and len(tokens[last - 1][0]) > 2:
                    break
                written = text[token.start() : tokens[last].end()]
                found = self.readings_alone(written)
                found_whole = last == first or any(" " not in reading.text for reading in found)
                if len(found) > 1 and found_whole:
                    spans.append(Span(token.start(), tokens[last].end(), written, found))
        return spans

    def disguises(self, text: str) -> list[Edit]:
        """The edits that undo a deliberate disguise, without those that mend a typo."""
        return [
            edit for edit, _, intent in self.findings(text) if edit.score > self.threshold and intent >= _DELIBERATE
        ]

    @cached_property
    def _reader(self) -> Reader:
        return _reader(self.language, frozenset(self.taught.items()))

    def _restore(self, texts: list[str]) -> list[Restoration]:
        restorations = []
        for text in texts:
            findings = self.findings(text)
            edits = [finding.edit for finding in findings if finding.edit.score > self.threshold]
            score = max((finding.edit.score * finding.intent for finding in findings), default=0.0)
            restorations.append(Restoration.of(text, edits, score))
        return restorations

    def _is_protected(self, written: str) -> bool:
        if not self.protect:
            return False
        parts = _RUN.findall(written.lower())
        listed = [part for part in parts if part in self.protect]
        return written.lower() in self.protect or any(len(part) > 2 for part in listed) or 0 < len(listed) == len(parts)


@lru_cache(maxsize=6)
def _reader(language: str, taught: frozenset[tuple[str, float]]) -> Reader:
    return Reader(Lexicon(language, dict(taught)) if taught else general_lexicon(language))


def _ranked(chances: dict[str, float]) -> tuple[Reading, ...]:
    total = sum(chances.values())
    return tuple(Reading(text, chances[text] / total) for text in sorted(chances, key=lambda text: -chances[text]))


@lru_cache(maxsize=100_000)
def _readings_alone(reader: Reader, written: str) -> tuple[Reading, ...]:
    edits = [finding.edit for finding in reader.read(written)]
    score = min((edit.score for edit in edits), default=1.0)
    return _ranked({written: 1 - score} | {apply_edits(written, edits): score})
