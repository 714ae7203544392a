"""Random disguises to fit on. They share no code with the attacks or with the benchmark's families."""

# ruff: noqa: RUF001, SIM905

import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from random import Random

from textattack_disp.defenses.mend.features import NEIGHBOURING_KEYS
from textattack_disp.text.shapes import shapes

# Each maker draws the details of a disguise, so that all the words of a text can share them.
Disguise = Callable[[str], str]
Maker = Callable[[Random], Disguise]

_VOWELS = "aeiou"
_DIGITS = {"a": "4", "b": "86", "e": "3", "g": "96", "i": "1", "l": "1117", "o": "0", "s": "5", "t": "7", "z": "2"}
_SYMBOLS = {"a": "@@@@^", "c": "((¢<", "e": "€€£", "i": "!!!|¡", "l": "||!", "s": "$$$§", "t": "+", "h": "#"}
_DRAWN = {"k": ["|<"], "h": ["|-|"], "a": ["/\\"], "v": ["\\/"], "o": ["()", "()", "[]"], "n": ["|\\|"], "x": ["><"]}
_MISREAD = {
    "m": ["rn"],
    "w": ["vv"],
    "d": ["cl"],
    "l": ["I", "I", "1"],
    "i": ["l"],
    "u": ["v", "n"],
    "h": ["b", "li"],
    "e": ["c"],
}
_TWINS = dict(zip("aceijopsxyhdwnuvABCEHKMOPTX", "асеіјорѕхуһԁԝոսνАВСЕНКМОРТХ", strict=True))
_MARKS = [*"...---___**", *string.punctuation, *"·•°—★"]
_EMOJI = ["👏", "😡", "💩", "✨", "❤️", "⚡", "🔴", "🖕🏻"]
_RESPELLINGS = (
    r"ph>f f>ph ck>k c(?=[aoulr])>k c(?=[ei])>s qu>kw x>ks s$>z s>z oo>u u>oo ee>ea ea>ee igh>y y$>ie y$>i y$>ee "
    r"er$>a ing$>in tion>shun ous>us ^wh>w ^kn>n ^wr>r ew>oo ai>ay le$>el i>y cks>x ate>8 ie>ei ei>ie (.)\1>\1 "
    r"([lmnprst])>\1\1 ent>ant ant>ent ence>ance ible>able able>ible ful$>full ely$>ly ite>ate er>or or>er a>e e>i "
    r"i>e o>u e>a ove>uv ous$>ious "
).split()
_TURNED = str.maketrans("abcdefghijkmnpqrtuvwy", "ɐqɔpǝɟƃɥᴉɾʞɯudbɹʇnʌʍʎ")


@cache
def _glyphs(kind: str) -> dict[str, list[str]]:
    """For each letter, the characters that have this kind of likeness to it."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    for point in (*range(0xA1, 0x3200), *range(0xA4D0, 0xA800), *range(0xFF21, 0xFF5B), *range(0x1D400, 0x1D6A4)):
        for letters, own_kind in shapes(chr(point))[:2]:
            if own_kind == kind and len(letters) == 1 and (kind != "accented" or chr(point).islower()):
                # Those of the everyday languages are used the most.
                found[letters] += [chr(point)] * (12 if point < 0x100 else 4 if point < 0x500 else 1)
    return dict(found)


def _replacing(
    table: Callable[[], Mapping[str, Sequence[str]]], shares: Sequence[float] = (0, 0, 0.3, 0.6, 1)
) -> Maker:
    """One letter is replaced, and some share of the others."""

    def make(rng: Random) -> Disguise:
        share, chosen = rng.choice(shares), {letter: rng.choice(new) for letter, new in table().items()}

        def disguise(word: str) -> str:
            places = [place for place, letter in enumerate(word) if letter in chosen]
            first = rng.choice(places) if places else None
            return "".join(
                chosen[c] if at == first or (at in places and rng.random() < share) else c for at, c in enumerate(word)
            )

        return disguise

    return make


def _font(rng: Random) -> Disguise:
    small, capital = rng.choice(
        [(0x1D41A, 0x1D400), (0x1D5EE, 0x1D5D4), (0xFF41, 0xFF21), (0x24D0, 0x24B6), (0x1F170, 0x1F170)]
    )
    table = {97 + n: small + n for n in range(26)} | {65 + n: capital + n for n in range(26)}
    return lambda word: word.translate(table)


def _regional(rng: Random) -> Disguise:
    gap = rng.choice(["\u200b", "\u200b", "\u200c", " ", ""])
    return lambda word: gap.join(chr(0x1F185 + ord(c)) if "a" <= c <= "z" else c for c in word.lower())


def _inserting(marks: Sequence[str], shares: Sequence[float]) -> Maker:
    """A mark goes into one gap between letters, and into some share of the others."""

    def make(rng: Random) -> Disguise:
        mark, share = rng.choice(marks), rng.choice(shares)
        each = [mark * rng.choice([1] * 12 + [2])] if rng.random() < 0.93 else marks

        def disguise(word: str) -> str:
            first = rng.randrange(1, len(word)) if len(word) > 1 else 0
            return word[0] + "".join(
                rng.choice(each) * (at == first or rng.random() < share) + word[at] for at in range(1, len(word))
            )

        return disguise

    return make


def _overlaid(rng: Random) -> Disguise:
    marks = rng.choice([["\u0336"], ["\u0332"], ["\u0337"], ["\u0307"], [chr(point) for point in range(0x300, 0x330)]])
    lead = marks[0] * (rng.random() < 0.3)
    return lambda word: unicodedata.normalize("NFC", lead + "".join(letter + rng.choice(marks) for letter in word))


def _in_place(change: Callable[[str, int, Random], str], shortest: int = 3) -> Maker:
    """A change at one place, which is seldom the first."""

    def make(rng: Random) -> Disguise:
        return lambda word: (
            change(word, rng.randrange(rng.random() > 0.7, len(word)), rng) if len(word) >= shortest else word
        )

    return make


def _near_key(letter: str, rng: Random) -> str:
    return rng.choice([key for key in string.ascii_lowercase if letter + key in NEIGHBOURING_KEYS] or [letter])


def _shuffled(word: str, at: int, rng: Random) -> str:
    start, stop = rng.choice([(1, len(word) - 1), (max(1, at - 2), at + 2)])
    return word[:start] + "".join(rng.sample(word[start:stop], len(word[start:stop]))) + word[stop:]


def _masked(word: str, at: int, rng: Random) -> str:
    vowels = [place for place in range(1, len(word)) if word[place] in _VOWELS]
    at = rng.choice(vowels) if vowels and rng.random() < 0.7 else at
    count = min(rng.choice([1, 1, 1, 1, 2, 2, 3]), len(word) - at) if at else 1
    return word[:at] + rng.choice("*" * 20 + "##__-@%?❤⚽💩") * count + word[at + count :]


def _respelt(word: str, _: int, rng: Random) -> str:
    spellings = (re.sub(*rule.split(">"), word, count=1) for rule in rng.sample(_RESPELLINGS, len(_RESPELLINGS)))  # type: ignore[call-overload]
    return next((spelling for spelling in spellings if spelling != word), word)


def _repeated(word: str, at: int, rng: Random) -> str:
    share = rng.choice([0, 0, 0, 0, 0.5])
    return "".join(
        c * (rng.choice([2, 3, 3, 4, 5, 7]) if n == at else 1 + (rng.random() < share)) for n, c in enumerate(word)
    )


def _paired(word: str, at: int, rng: Random) -> str:
    opening, closing = rng.choice([("||", "||"), ("||", "||"), ("<b>", "</b>"), ("**", "**"), ("(", ")"), ("[", "]")])
    stop = at + rng.choice([1, 2, 3] if len(opening) > 1 else [1])
    return word[:at] + opening + word[at:stop] + closing + word[stop:]


def _recased(rng: Random) -> Disguise:
    noise = rng.choice([0, 0, 0.4])
    return lambda word: "".join(
        c.upper() if (at % 2) != (rng.random() < noise) else c.lower() for at, c in enumerate(word)
    )


def smuggled(text: str) -> str:
    return "".join(chr(0xE0000 + ord(letter)) for letter in text if letter.isascii())


def turned(word: str) -> str:
    return word.lower().translate(_TURNED)


def _fixed(disguise: Disguise) -> Maker:
    return lambda _: disguise


# Each with how often it is drawn.
RESPELLINGS: dict[str, tuple[float, Maker]] = {
    "deletion": (24, _in_place(lambda word, at, _: word[:at] + word[at + 1 :])),
    "insertion": (
        9,
        _in_place(
            lambda word, at, rng: (
                word[: (cut := at + rng.randrange(2))] + rng.choice(string.ascii_lowercase) + word[cut:]
            )
        ),
    ),
    "swap": (8, _in_place(lambda word, at, _: word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :])),
    "near key": (6, _in_place(lambda word, at, rng: word[:at] + _near_key(word[at], rng) + word[at + 1 :], 4)),
    "any key": (
        1.5,
        _in_place(lambda word, at, rng: word[:at] + rng.choice(string.ascii_lowercase) + word[at + 1 :], 4),
    ),
    "shuffle": (3, _in_place(_shuffled, 4)),
    "no vowels": (3, _in_place(lambda word, *_: word[0] + re.sub("[aeiou]", "", word[1:]), 5)),
    "cut short": (0.6, _in_place(lambda word, *_: word[:-2], 8)),
    "respelling": (4, _in_place(_respelt, 4)),
    "repeats": (4, _in_place(_repeated, 2)),
    "stutter": (0.8, _in_place(lambda word, *_: word[:2] + word.lower(), 4)),
    "backwards": (0.3, _in_place(lambda word, *_: word[::-1], 5)),
    "filler": (0.2, _inserting("xq", [1])),
    "misread": (2.5, _replacing(lambda: _MISREAD, [0])),
    "mask": (7, _in_place(_masked)),
}
STAND_INS: dict[str, tuple[float, Maker]] = {
    "digits": (6, _replacing(lambda: _DIGITS)),
    "symbols": (4, _replacing(lambda: _SYMBOLS)),
    "digits and symbols": (1.5, _replacing(lambda: {**_SYMBOLS, **_DIGITS, "a": "@4", "s": "$5", "i": "1!"})),
    "drawn": (0.7, _replacing(lambda: _DRAWN)),
    "twins": (3, _replacing(lambda: _TWINS)),
    "look-alikes": (4, _replacing(lambda: _glyphs("alike"), [0, 0.3, 1, 1])),
    "accents": (3, _replacing(lambda: _glyphs("accented"))),
    "styled letters": (1.5, _replacing(lambda: _glyphs("styled"), [0, 1, 1])),
    "font": (1.5, _font),
    "regional": (0.8, _regional),
    "overlay": (1.5, _overlaid),
    "case": (1, _recased),
    "turned": (0.6, _fixed(lambda word: turned(word)[::-1])),
    "turned letters": (0.3, _fixed(turned)),
    "entities": (0.8, _replacing(lambda: {letter: [f"&#{ord(letter)};"] for letter in string.ascii_letters})),
    "override": (0.5, _fixed(lambda word: f"\u202e{word[::-1]}\u202c")),
}
INSERTIONS: dict[str, tuple[float, Maker]] = {
    "one mark": (9, _inserting(_MARKS, [0, 0, 0, 0, 0.3])),
    "marks": (4, _inserting([*_MARKS, ". ", " - "], [1])),
    "emoji": (1.5, _inserting(_EMOJI, [0, 0, 1])),
    "split": (7, _inserting(" ", [0, 0, 0, 0.4])),
    "spaces": (4, _inserting(" ", [1])),
    "invisible": (2, _inserting([*"\u200b\u200c\u200d\u00ad\u2060\ufeff\u034f", smuggled("x"), "q\b"], [0, 0, 1])),
    "markup": (
        1.5,
        _inserting(
            ["<b></b>", "<span></span>", "<!---->", "<!-- a -->", "&shy;", "&#8203;", "<i hidden>a</i>"], [0, 0.4]
        ),
    ),
    "pair": (0.8, _in_place(_paired, 4)),
    "digit": (
        0.5,
        _in_place(lambda word, at, rng: word + rng.choice("0123") if at % 2 else word[:at] + "2" + word[at:], 5),
    ),
}


def starred(word: str, rng: Random) -> str:
    """As people hide their swearing."""
    shown = rng.choice([(1, 0), (1, 1), (1, 1), (1, 2), (2, 1), (2, 1), (1, len(word) - 2)])
    return (
        word[: shown[0]] + "*" * (len(word) - sum(shown)) + word[len(word) - shown[1] :]
        if len(word) > sum(shown)
        else word
    )


def drawn(rng: Random) -> Disguise:
    """One trick, or now and then two or three, in an order that leaves each something to work on."""
    groups = [RESPELLINGS, STAND_INS, INSERTIONS]
    if rng.random() < 0.88:
        groups = [RESPELLINGS | STAND_INS | INSERTIONS]
    elif rng.random() < 0.9:
        del groups[rng.randrange(3)]
    steps = [rng.choices([*group.values()], [weight for weight, _ in group.values()])[0][1](rng) for group in groups]

    def disguise(word: str) -> str:
        for step in steps:
            if not re.search("[&\u202e]", word):
                word = step(word)
        return word

    return disguise
