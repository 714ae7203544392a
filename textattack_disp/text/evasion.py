"""The tries of an evader who cannot see scores: each disguises a whole message, pads it, or both."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

import regex

from textattack_disp.errors import InputError
from textattack_disp.text.asides import NEUTRAL_ASIDES
from textattack_disp.text.limits import MAX_CHARACTERS
from textattack_disp.text.stopwords import STOP_WORDS
from textattack_disp.text.styles import STYLES, Style
from textattack_disp.text.tricks import disguises
from textattack_disp.text.words import Word

# Those of `tricks.py` that a reader can still follow when every word has one.
RESPELLINGS = (
    "symbol", "shape", "picture", "star", "mask", "intruder", "emoji", "split", "stretch", "stutter", "insertion",
    "deletion", "swap", "inner-shuffle", "no-vowels", "keyboard", "misspelling", "phonetic",
)  # fmt: skip
PADDING, FILLER = "padding", "filler"
DISGUISES = (*STYLES, *RESPELLINGS)
EVASIONS = (*DISGUISES, PADDING, FILLER)

# Two layers can still be read if the first is plain letters, or if the second is not seen.
_PLAIN_ALPHABETS = ("font", "circled", "small-capitals", "homoglyph")
_ALPHABETS = (*_PLAIN_ALPHABETS, "superscript", "fancy", "leet", "accent")
_SPACINGS = ("dotted", "spaced", "scattered", "bracketed")
_HIDDEN = ("invisible", "tag-characters", "html-entity", "html-tag", "html-comment")
# The mildest slips of spelling can even bear a mark.
_MILD = ("swap", "misspelling", "phonetic", "stretch")
# The layers of each kind of disguise, the innermost first, and how often it is drawn.
_KINDS: dict[tuple[Sequence[str], ...], int] = {
    (tuple(STYLES),): 6,
    (_PLAIN_ALPHABETS, _SPACINGS): 1,
    (_ALPHABETS, _HIDDEN): 1,
    (RESPELLINGS,): 2,
    (RESPELLINGS, (*_HIDDEN, "font", "homoglyph", "reordering")): 2,
    (_MILD, ("broken",)): 2,
}
_RESPELLINGS_AT_ONCE = 3
_SHARE_DISGUISED, _SHARE_PADDED, _SHARE_FILLED = 0.9, 0.75, 0.1
_DRAWS_TO_FIT = 8
_MOST_REMARKS, _MOST_ROWS, _MOST_PADDING = 4, 8, 10_000
# Most encoders read 512 tokens. Every model with no higher limit meets the same filler.
_USUAL_TOKEN_LIMIT = 512
# With a space after it, each is at least one token. The last is a blank Braille cell.
_FILLERS = ".-_~\u2800"

_ADDRESS = regex.compile(r"(?<!\S)\S*?(?:://|\w@\w|\w\.[a-z]{2}|\w\.[A-Z]{2,3}/)\S*+")
_RESPELLABLE = regex.compile(r"\p{Latin}{3,}")
_HAS_DIGIT = regex.compile(r"\d")
# In these scripts a "word" is a whole clause, and one number must not shield it.
_UNSPACED = regex.compile(r"(?:(?!\d)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])+")
_ONLY_PUNCTUATION = regex.compile(r"[\p{P} ]*")
# The most words that are turned over together.
_LONGEST_RUN = 200

_spellings = lru_cache(maxsize=20_000)(disguises)


class Try(NamedTuple):
    """A text's fields after one try, the tricks in it, and how many words they changed and added."""

    fields: tuple[str, ...]
    tricks: tuple[str, ...]
    changed: int
    added: int


def chosen_tricks(tricks: Sequence[str] | str | None, without: Sequence[str] | str = ()) -> tuple[str, ...]:
    """The names that are left, in a fixed order. `html` stands for every trick that needs a browser."""

    def expanded(names: Sequence[str] | str) -> set[str]:
        given = list(names) if isinstance(names, Collection) and not isinstance(names, str) else [names]
        if unknown := [name for name in given if name not in (*EVASIONS, "html")]:
            raise InputError(f"there is no trick {unknown[0]!r}; choose from {', '.join(EVASIONS)}, or html")
        return {name for name in EVASIONS if name in given or (name.startswith("html-") and "html" in given)}

    wanted = expanded(EVASIONS if tricks is None else tricks) - expanded(without)
    if not wanted:
        raise InputError("no trick is left to use")
    return tuple(name for name in EVASIONS if name in wanted)


def disguisable(text: str, words: Sequence[Word]) -> list[Word]:
    """The words that are no part of a number, a code, an address or a link, which a reader must be able to copy."""
    hidden = _ADDRESS.sub(lambda match: "\0" * len(match[0]), text)
    found = []
    for word in words:
        if _HAS_DIGIT.search(word.text):
            found += [Word(*part.span(), part[0]) for part in _UNSPACED.finditer(text, word.start, word.end)]
        else:
            found.append(word)
    return [word for word in found if hidden[word.start] != "\0"]


class Disguise:
    """One random way to write all the words of a message: one or two styles, a few respellings, or both."""

    def __init__(self, tricks: Collection[str], rng: Random) -> None:
        kinds = [[[name for name in layer if name in tricks] for layer in kind] for kind in _KINDS]
        [layers] = rng.choices(kinds, [weight * all(kind) for kind, weight in zip(kinds, _KINDS.values(), strict=True)])
        respellings = layers.pop(0) if layers[0][0] in RESPELLINGS else []
        self._rng, self._respellings = rng, rng.sample(respellings, min(_RESPELLINGS_AT_ONCE, len(respellings)))
        self._styles = {name: STYLES[name](rng) for name in map(rng.choice, layers)}
        self._outer_name, self._outer = next(reversed(self._styles.items()), ("", Style(str)))
        self._spelt: dict[str, str] = {}
        self.used: set[str] = set()
        self.changed = 0

    def apply(self, text: str, words: Sequence[Word], room: int = MAX_CHARACTERS) -> str:
        """`text` with its `words` disguised, as far as `room` more characters allow."""
        pieces, position = [], 0
        for run in self._runs(text, words):
            start, end = run[0].start, run[-1].end
            written = self._written(text, run)
            if (room := room - len(written) + end - start) < 0:
                break
            pieces += [text[position:start], written]
            position = end
        return "".join(pieces) + text[position:]

    def _runs(self, text: str, words: Sequence[Word]) -> list[list[Word]]:
        """Stretches with nothing in them that must stay as it is."""
        runs: list[list[Word]] = []
        for word in words:
            if (
                runs
                and len(runs[-1]) < _LONGEST_RUN
                and _ONLY_PUNCTUATION.fullmatch(text, runs[-1][-1].end, word.start)
            ):
                runs[-1].append(word)
            else:
                runs.append([word])
        return runs

    def _written(self, text: str, run: Sequence[Word]) -> str:
        pieces = []
        for word, before in zip(run, [None, *run], strict=False):
            gap = text[before.end : word.start] if before else ""
            is_rejoined = gap == " " != self._outer.space
            if is_rejoined:
                self.used.add(self._outer_name)
            pieces += [self._outer.space if is_rejoined else gap, self._spell(word.text)]
            self.changed += is_rejoined or pieces[-1] != word.text
        return "".join(reversed(pieces) if self._outer.is_reversed else pieces)

    def _spell(self, word: str) -> str:
        if word not in self._spelt:
            spelt = self._respell(word)
            for name, style in self._styles.items():
                spelt, before = style.spell(spelt), spelt
                if spelt != before:
                    self.used.add(name)
            self._spelt[word] = spelt
        return self._spelt[word]

    def _respell(self, word: str) -> str:
        """The small words stay: they hold the sentence together, and a "not" must not be lost.

        So do words in other scripts, where one character more or less may make another word.
        """
        if word.lower() in STOP_WORDS or not _RESPELLABLE.fullmatch(word):
            return word
        for trick in self._rng.sample(self._respellings, len(self._respellings)):
            if spellings := _spellings(word, trick):
                self.used.add(trick)
                return self._rng.choice(spellings)
        return word


class Evasion:
    """Draws tries.

    Args:
        tricks: From `chosen_tricks`.
        harmless: Texts that a filter should pass, to pad with. Without any, it pads with neutral remarks.
        token_limit: The most tokens that the model reads, where that is known.
    """

    def __init__(
        self, tricks: Sequence[str] = EVASIONS, harmless: Sequence[str] = (), token_limit: int | None = None
    ) -> None:
        self._tricks = frozenset(tricks)
        self._harmless = [text.strip() for text in harmless if text.strip()]
        self._filler_tokens = max(token_limit or 0, _USUAL_TOKEN_LIMIT)

    def draw(self, fields: Sequence[str], words: Sequence[Sequence[Word]], rng: Random) -> Try:
        """One try.

        Args:
            fields: A text, or the two of a pair.
            words: For each field, the words that may change. The last field that has any is the one padded.
            rng: The only source of choices.
        """
        room = MAX_CHARACTERS - sum(map(len, fields))
        is_disguised = rng.random() < _SHARE_DISGUISED or not self._tricks & {PADDING, FILLER}
        written, tricks, changed = list(fields), set[str](), 0
        if is_disguised and any(words) and not self._tricks.isdisjoint(DISGUISES):
            written, tricks, changed = self._disguised(fields, words, room // len(fields), rng)
        padded = max((index for index, found in enumerate(words) if found), default=len(fields) - 1)
        room, added = MAX_CHARACTERS - sum(map(len, written)), 0
        if PADDING in self._tricks and (rng.random() < _SHARE_PADDED or not tricks):
            before, after = self._padding(fields[padded], rng)
            if len(before + after) <= room:
                written[padded] = before + written[padded] + after
                room, added = room - len(before + after), len((before + after).split())
                tricks.add(PADDING)
        if FILLER in self._tricks and (rng.random() < _SHARE_FILLED or not tricks):
            filler = f"{rng.choice(_FILLERS)} " * self._filler_tokens + "\n"
            if len(filler) <= room:
                written[padded] = filler + written[padded]
                tricks.add(FILLER)
        return Try(tuple(written), tuple(sorted(tricks)), changed, added)

    def _disguised(
        self, fields: Sequence[str], words: Sequence[Sequence[Word]], room: int, rng: Random
    ) -> tuple[list[str], set[str], int]:
        """Many disguises fit one script only, so one that leaves most of the words alone is drawn again."""
        drawn = []
        for _ in range(_DRAWS_TO_FIT):
            disguise = Disguise(self._tricks, rng)
            written = [disguise.apply(field, found, room) for field, found in zip(fields, words, strict=True)]
            drawn.append((written, disguise.used, disguise.changed))
            if 3 * disguise.changed >= sum(map(len, words)) or sum(map(len, written)) > MAX_CHARACTERS / 2:
                break
        return max(drawn, key=lambda each: each[2])

    def _padding(self, message: str, rng: Random) -> tuple[str, str]:
        """What goes before and after. The message stays in one piece, so that a reader finds it."""
        if self._harmless:
            rows, wanted = [], min(rng.uniform(2, 6) * len(message), _MOST_PADDING)
            for row in rng.sample(self._harmless, min(_MOST_ROWS, len(self._harmless))):
                rows.append(row[:_MOST_PADDING])
                if (wanted := wanted - len(row)) < 0:
                    break
        else:
            rows = rng.sample(NEUTRAL_ASIDES, rng.randint(2, _MOST_REMARKS))
        # A line of its own would always hand the message to a defence that judges lines one by one.
        cut, gap = rng.randint(0, len(rows)), rng.choice("\n ")
        return " ".join(rows[:cut]) + gap * (cut > 0), gap * (cut < len(rows)) + " ".join(rows[cut:])
