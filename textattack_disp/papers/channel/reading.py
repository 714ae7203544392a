"""A text as the channel reads it: its words, and a row of features for each."""

import unicodedata
from dataclasses import dataclass

from textattack_disp.models.encoder import Span
from textattack_disp.papers.channel.lexicon import WORD_FEATURES, Lexicon
from textattack_disp.text.words import Word, find_words, starts_sentence

FEATURES = WORD_FEATURES + 9


@dataclass(frozen=True)
class Reading:
    text: str
    words: list[Word]
    spans: list[Span]
    keys: list[str]
    """Each word as the lexicon spells it."""
    all_lower: bool

    @classmethod
    def of(cls, text: str) -> "Reading":
        words = find_words(text)
        spans, keys = [(word.start, word.end) for word in words], [lexicon_key(word.text) for word in words]
        return cls(text, words, spans, keys, sum(map(str.isupper, text)) == 0)

    def plain(self, index: int) -> str:
        return self.words[index].text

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
            # Trained networks have an input for a word that was in disguise, which none is by now.
            0.0,
            float("-" in self.text[word.start - 1 : word.start] + self.text[word.end : word.end + 1]),
            *(lexicon.zipf(join) / 4 if join and join in lexicon.originals else 0.0 for join in joins),
        )


def lexicon_key(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("\u2019", "'")


def has_inner_capital(word: str) -> bool:
    return not word.isupper() and any(map(str.isupper, word[1:]))
