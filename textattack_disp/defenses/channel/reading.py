"""A text as the channel reads it: disguises taken off, and a row of features for each word."""

from dataclasses import dataclass

from textattack_disp.defenses.channel.lexicon import WORD_FEATURES, Lexicon, zipf_table
from textattack_disp.models.encoder import Span
from textattack_disp.text.disguises import unmask
from textattack_disp.text.edits import Edit, apply_edits, invert
from textattack_disp.text.words import Word, find_words, starts_sentence

FEATURES = WORD_FEATURES + 9


@dataclass(frozen=True)
class Reading:
    text: str
    words: list[Word]
    plain_text: str
    plain_spans: list[Span]
    keys: list[str]
    """Each word's plain form as the lexicon spells it."""
    all_lower: bool

    @classmethod
    def of(cls, text: str) -> "Reading":
        words = find_words(text)
        unmasking = [Edit(word.start, word.end, word.text, _plain(word.text)) for word in words]
        spans = [(edit.start, edit.end) for edit in invert(unmasking)]
        keys = [lexicon_key(edit.after) for edit in unmasking]
        plain_text = apply_edits(text, unmasking)
        return cls(text, words, plain_text, spans, keys, sum(map(str.isupper, plain_text)) == 0)

    def plain(self, index: int) -> str:
        start, end = self.plain_spans[index]
        return self.plain_text[start:end]

    def is_disguised(self, index: int) -> bool:
        return self.plain(index) != self.words[index].text

    def is_listed(self, index: int, words: frozenset[str]) -> bool:
        """Whether the word as written, or the word whose possessive it is, is one of the lower-case `words`."""
        written = self.words[index].text.lower()
        return written in words or lexicon_key(written).removesuffix("'s") in words

    def joined(self, index: int) -> str | None:
        """This word and the next as one, if only a space parts them."""
        if 0 <= index < len(self.words) - 1 and self.text[self.words[index].end : self.words[index + 1].start] == " ":
            return self.keys[index] + self.keys[index + 1]
        return None

    def features(self, index: int, lexicon: Lexicon) -> tuple[float, ...]:
        word, plain = self.words[index], self.plain(index)
        joins = [self.joined(index - 1), self.joined(index)]
        return (
            *lexicon.features(self.keys[index]),
            float(plain[:1].isupper()),
            float(plain.isupper()),
            float(has_inner_capital(plain)),
            float(starts_sentence(self.text, word)),
            float(self.all_lower),
            float(self.is_disguised(index)),
            float("-" in self.text[word.start - 1 : word.start] + self.text[word.end : word.end + 1]),
            *(lexicon.zipf(join) / 4 if join and join in lexicon.originals else 0.0 for join in joins),
        )


def lexicon_key(word: str) -> str:
    return word.lower().replace("\u2019", "'")


def has_inner_capital(word: str) -> bool:
    return not word.isupper() and any(map(str.isupper, word[1:]))


def _plain(word: str) -> str:
    """The word unmasked, unless it belongs to another language and only happens to look English."""
    if word.isascii():
        return word
    unmasked = unmask(word)
    if not unmasked or not lexicon_key(unmasked).isascii():
        return word
    is_wholly_foreign = not any(letter.isascii() for letter in word)
    if is_wholly_foreign and (len(word) < 3 or any(word.lower() in zipf_table(code, "small") for code in ("ru", "el"))):
        return word
    return unmasked
