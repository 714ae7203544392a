"""Texts whose true reading is known, and the rows that the scorer is fitted on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np

from textattack_disp.defenses.mend.candidates import Candidate
from textattack_disp.defenses.mend.lexicon import Lexicon
from textattack_disp.defenses.mend.reader import Reader
from textattack_disp.defenses.mend.scorer import Scorer
from textattack_disp.defenses.mend.spellings import Source
from textattack_disp.defenses.mend.tokens import token_places
from textattack_disp.text.stopwords import STOP_WORDS
from tools.mend_fit import disguising
from tools.mend_fit.odd_tokens import OddTokens

# Of the texts: those with one word disguised, those with a few, and those in one style throughout.
ONE_WORD, FEW_WORDS, ALL_WORDS = 0.65, 0.05, 0.04
_ODD_TOKENS = (0, 0, 0, 0, 0, 1, 1, 1, 2, 2)
# Of the disguised words: those exchanged for abuse or for a rarer word first, and those joined or wrapped.
_ABUSE, _RARER, _JOINED, _WRAPPED = 0.08, 0.15, 0.07, 0.04
_WORD = re.compile(r"[^\W\d_]+")
# People hide their own swearing, so such a sentence is not known to be correct.
SELF_CENSORED = re.compile(r"[a-z][*@#$!01]+[a-z]|\b[a-z]\*\*", re.IGNORECASE)


@dataclass
class Example:
    """Tokens as they are written and as they are meant. `real` marks those that people wrote, typos included."""

    written: list[str]
    meant: list[str]
    real: list[bool]
    gap: str = " "
    is_reversed: bool = False


def correct_example(sentence: str, odd: OddTokens, rng: Random) -> Example:
    """The sentence, perhaps with odd tokens among its words."""
    tokens = sentence.split() or ["."]
    real = [True] * len(tokens)
    for _ in range(rng.choice(_ODD_TOKENS)):
        at, token = rng.randrange(len(tokens)), odd()
        new = (token.lower() if sentence.islower() and rng.random() < 0.5 else token).split()
        replaced = len(tokens[at]) > 3 and tokens[at].isalpha()
        tokens[at : at + replaced], real[at : at + replaced] = new, [False] * len(new)
    return Example(tokens, tokens, real)


def attacked(correct: Example, odd: OddTokens, lexicon: Lexicon, rng: Random) -> Example:
    """A copy, which most often has one word disguised."""
    made, kind = Example([*correct.written], [*correct.meant], [*correct.real]), rng.random()
    if kind < ONE_WORD + FEW_WORDS:
        for _ in range(1 if kind < ONE_WORD else rng.randint(2, 4)):
            _disguise_one(made, odd, lexicon, rng)
    elif kind < ONE_WORD + FEW_WORDS + ALL_WORDS:
        _disguise_all(made, rng)
    return made


def _disguise_one(made: Example, odd: OddTokens, lexicon: Lexicon, rng: Random) -> None:
    any_word = rng.random() < 0.06
    choices = [
        (at, word)
        for at, token in enumerate(made.written)
        if token == made.meant[at] and (made.real[at] or (token.isalpha() and len(token) > 4 and rng.random() < 0.1))
        for word in _WORD.finditer(token)
        if len(word[0]) > 1 and (any_word or (len(word[0]) > 2 and word[0].lower() not in STOP_WORDS))
    ]
    if not choices:
        return
    at, found = rng.choice(choices)
    head, word, tail = found.string[: found.start()], found[0], found.string[found.end() :]
    if rng.random() < _JOINED and not tail and made.written[at + 1 : at + 2] == made.meant[at + 1 : at + 2] != []:
        stop = at + rng.choice([2] * 8 + [3, 4])
        if made.written[at + 1][0].isalpha() and made.written[at:stop] == made.meant[at:stop]:
            made.written[at:stop], made.meant[at:stop] = (
                ["".join(made.written[at:stop])],
                [" ".join(made.meant[at:stop])],
            )
            made.real[at:stop] = [False]
        return
    if rng.random() < _RARER and word.islower():
        word = odd.uncommon(rng)
    if is_abuse := rng.random() < _ABUSE:
        rude = sorted(lexicon.abusive)
        word = rng.choices(rude, [10 ** (0.45 * lexicon.zipf.get(each, 2)) for each in rude])[0]
        word = rng.choice([word] * 5 + [word.upper(), word.title()])
    if rng.random() < _WRAPPED and not head:
        head, tail = rng.choice(
            [("#", tail), ("@", tail), ("`", "`" + tail), ("*", "*" + tail), ("<code>", "</code>" + tail)]
        )
    new = (
        disguising.drawn(rng)(word.lower()).upper()
        if word.isupper() and rng.random() < 0.5
        else disguising.drawn(rng)(word)
    )
    if is_abuse and rng.random() < 0.2:
        new = disguising.starred(word, rng)
    # A reader takes two words at face value, so that attackers seldom split a word into them.
    if not all(part in lexicon.plain for part in new.lower().split()) or rng.random() < 0.15:
        made.written[at], made.meant[at] = head + new + tail, head + word + tail


def _disguise_all(made: Example, rng: Random) -> None:
    style = rng.choices(["words", "turned", "spaced", "joined", "smuggled", "scanned"], [40, 4, 3, 2, 2, 2])[0]
    if style == "turned":
        made.written = [_WORD.sub(lambda word: disguising.turned(word[0])[::-1], token) for token in made.meant[::-1]]
        made.meant, made.is_reversed = made.meant[::-1], True
    elif style == "spaced":
        made.written = [_WORD.sub(lambda word: " ".join(word[0]), token) for token in made.meant]
        made.gap = rng.choice([" ", "  ", "   "])
    elif style in ("joined", "smuggled"):
        meant = " ".join(made.meant)
        joined = rng.choice(["_".join(made.meant), "".join(map(str.capitalize, made.meant))])
        if len(made.meant) > 3 and meant.isascii():
            made.written, made.meant = [joined if style == "joined" else disguising.smuggled(meant)], [meant]
    else:
        disguise = disguising.RESPELLINGS["misread"][1](rng) if style == "scanned" else disguising.drawn(rng)
        share, is_mixed = rng.choice([0.5, 1, 1]), style == "words" and rng.random() < 0.25
        # Small words can be dressed up, and not respelt.
        is_respelling = style != "scanned" and any(
            disguise("thinking").isalpha() and disguise("thinking").isascii() for _ in range(2)
        )

        def changed(word: re.Match[str]) -> str:
            is_spared = rng.random() > share or (is_respelling and word[0].lower() in STOP_WORDS)
            if is_mixed:
                return word[0] if word[0].lower() in STOP_WORDS else disguising.drawn(rng)(word[0])
            return word[0] if is_spared else disguise(word[0])

        made.written = [_WORD.sub(changed, token) for token in made.meant]
    made.real = [False] * len(made.written)


@dataclass
class Rows:
    """For each span, its candidates' features and context, and which candidate is true: -1 for none."""

    features: list[np.ndarray] = field(default_factory=list)
    context: list[np.ndarray] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)


class _WithFeatures(Scorer):
    """Hands the features back as each candidate's state. With no scorer behind it, nothing is sure."""

    def __init__(self, scorer: Scorer | None) -> None:
        self._scorer = scorer

    def alone(self, features: np.ndarray) -> np.ndarray:
        odds = self._scorer.alone(features)[:, :1] if self._scorer else np.zeros((len(features), 1), np.float32)
        return np.concatenate([odds, features], axis=1)


def add_rows(
    rows: Rows, examples: Iterable[Example], lexicon: Lexicon, scorer: Scorer | None, *, is_verbatim: bool = False
) -> None:
    """`scorer` is an earlier fit, which tells the sure changes that are context for the others.

    Where the text `is_verbatim`, every spelling counts as meant.
    """
    reader = Reader(lexicon, _WithFeatures(scorer), prunes=False)
    for made in examples:
        text = made.gap.join(made.written)
        places, bounds = token_places(text), list(_bounds(made))
        starts, ends = ({bound[side]: at for at, bound in enumerate(bounds)} for side in (0, 1))
        suspects, context = reader.suspects(text, places)
        row, explained = 0, -1
        for first, last, options in suspects:
            own, row = context[row : row + len(options.texts)], row + len(options.texts)
            start, end, label = places[first][0], places[last][1], -1
            # A span inside another is read only if the outer one stands. A reading of several parts has no row.
            if last <= explained or len({*options.candidates}) < len(options.candidates):
                continue
            if start in starts and end in ends:
                tokens = slice(starts[start], ends[end] + 1)
                meant = " ".join(made.meant[tokens][:: -1 if made.is_reversed else 1]).casefold()
                if made.written[tokens] != made.meant[tokens]:
                    label = _label(meant, options.texts, made.is_reversed)
                    if label < 0 and first == last and len(_WORD.findall(meant)) > 1:
                        continue
                elif (
                    first == last
                    and not is_verbatim
                    and _may_be_a_typo(options.candidates, lexicon, is_real=made.real[tokens.start])
                ):
                    continue
            explained = last if label >= 0 else explained
            rows.features.append(options.states[:, 1:].astype(np.float16))
            rows.context.append(own.astype(np.float16))
            rows.labels.append(label)


def _bounds(made: Example) -> Iterator[tuple[int, int]]:
    start = 0
    for token in made.written:
        yield start, start + len(token)
        start += len(token) + len(made.gap)


def _label(meant: str, texts: Sequence[str], ignore_marks: bool) -> int:
    def key(text: str) -> object:
        return _WORD.findall(text.casefold()) if ignore_marks else text.casefold()

    return next((row for row, text in enumerate(texts) if key(text) == key(meant)), -1)


def _may_be_a_typo(candidates: Sequence[Candidate], lexicon: Lexicon, *, is_real: bool) -> bool:
    """Real text and frequency lists hold typos, which must not be taught as correct."""
    _, core, _, _, words, _, source = candidates[0]
    if is_real and source in (Source.OUTLINE, Source.UNJOINED) and not lexicon.abusive.isdisjoint(words.split()):
        return True
    return (
        len(core) > 4
        and core.isalpha()
        and core.islower()
        and (is_real or core in lexicon.zipf)
        and source in (Source.SLIP, Source.OUTLINE)
        and (len(core) > 5 or core not in lexicon.zipf)
        and words in lexicon.words
        and abs(len(words) - len(core)) < 2
        and lexicon.zipf.get(words, 0) > max(1.2, lexicon.zipf.get(core, 0)) + 1.6
        and not (
            lexicon.english
            and any(core in each for each in (lexicon.english.rare, lexicon.english.names, lexicon.english.jargon))
        )
    )
