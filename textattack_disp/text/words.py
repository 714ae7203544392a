"""Words with their offsets. TextAttack's own splitter cuts words at accents and invisible characters."""

from typing import NamedTuple

import regex

from textattack_disp.text.stopwords import STOP_WORDS

# Direction marks and the byte-order mark sit beside ordinary words, so they join a word only from inside.
_INVISIBLE = r"[\p{Cf}--[\u200e\u200f\ufeff]]"
_SOLID = r"[\p{L}\p{M}\p{N}]"
_REVERSED_RUN = r"\u202e[ -~]{1,200}+\u202c"
_WORD = regex.compile(
    rf"{_REVERSED_RUN}(?!{_SOLID})"
    rf"|{_INVISIBLE}{{0,16}}+[\p{{L}}\p{{N}}]{_SOLID}*+(?:(?:['\u2019]|\p{{Cf}}++){_SOLID}++)*+{_INVISIBLE}*+",
    regex.V1,
)

# Every repeat is bounded or anchored to a token's start, which keeps the scan linear.
_NOT_PROSE = regex.compile(
    r"""
      \b(?:[a-z]{2,8}://|www\.)[^\s<>]++                          # URL
    | (?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++                # e-mail address
    | (?<!\w)[@\#$]\w++                                           # handle, hashtag, variable
    | <(?P<tag>script|style|code|pre)\b.{0,2000}?</(?P=tag)>      # element that holds code
    | </?[A-Za-z][^<>\n]{0,300}+> | &\w{1,10}+;                   # tag, entity
    | ```.{0,4000}?``` | (?<!`)`[^`\s][^`\n]{0,200}+`(?!`)        # Markdown code
    | \{[^{}\n]{0,200}+\} | \\[A-Za-z]++(?=\{)                    # placeholder, JSON, TeX
    | \[[A-Z]{3,5}\]                                              # a tokenizer's special token
    | (?<![\w.])\w++(?:\.\w++)*+\([^()\n]{0,200}+\)               # call
    | (?<!\w)\w++(?:(?:\.|::|=|->)\w++)++                         # dotted name, assignment
    | (?<!\w)(?=[^\W_]*+_)\w++                                    # snake_case
    | (?<!\S)(?:--?(?=[a-z])|~?\.{0,2}/|[A-Z]:\\)[\w./\\-]++      # flag, path
    """,
    regex.VERBOSE | regex.DOTALL,
)


class Word(NamedTuple):
    start: int
    end: int
    text: str


def find_words(text: str) -> list[Word]:
    """The words of the prose in `text`: none from URLs, addresses, handles, markup or code."""
    prose = _NOT_PROSE.sub(lambda match: "\0" * len(match[0]), text)
    return [Word(match.start(), match.end(), match[0]) for match in _WORD.finditer(prose)]


def is_content_word(word: str) -> bool:
    """Whether the paper's attacks may perturb it: three or more letters, and no stop word."""
    return len(word) >= 3 and word.isalpha() and word.lower() not in STOP_WORDS


def starts_sentence(text: str, word: Word) -> bool:
    before = text[max(0, word.start - 8) : word.start].rstrip(" \t\"'(\u201c\u2018")
    return not before or before[-1] in ".!?:\n\r>"


def match_case(replacement: str, model: str) -> str:
    """Give a lower-case `replacement` the letter case of `model`."""
    if len(model) > 1 and sum(letter.isupper() for letter in model) > max(1, 0.6 * len(model)):
        return replacement.upper()
    # The capital may have been swapped or pushed into second place.
    if model[:1].isupper() or model[1:2] == replacement[:1].upper() != replacement[:1]:
        return replacement[:1].upper() + replacement[1:]
    return replacement
