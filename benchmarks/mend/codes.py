"""Codes in their real formats, each in a sentence. The fit makes up its codes in other ways."""

import re
import string
from collections.abc import Callable
from random import Random

_ELEMENTS = "H H H C C C O O O N N S P F K I B Na Cl Ca Fe Al Si Mg Cu Zn Co Ni Ti Li Ba Br As Sn Se Be Te"
_AREAS = "AB AL B BA BD BN BS CA CB CF CO DE E EH EN G HA IP L LE LS M ME N NE NG OX PO RG S SE SO SW TA TS W WA YO"
_CHOICES = {
    "9": string.digits,
    "A": string.ascii_uppercase,
    "X": string.ascii_uppercase + string.digits,
    "P": "ABCEGHJKLMNPRSTVXY",
    "U": "ABDEFGHJLNPQRSTUWXYZ",
}


def _shaped(*shapes: str) -> Callable[[Random], str]:
    return lambda rng: re.sub("[9AXPU]", lambda match: rng.choice(_CHOICES[match[0]]), rng.choice(shapes))


def _formula(rng: Random) -> str:
    return "".join(
        rng.choice(_ELEMENTS.split()) + rng.choice(["", "", "2", "2", "3", "4", "5", "6"])
        for _ in range(rng.randint(2, 4))
    )


CODES: dict[str, tuple[Callable[[Random], str], tuple[str, ...]]] = {
    "Canadian postcodes": (_shaped("P9P 9P9"), ("We are at 12 King St, Toronto, ON {}.", "My postal code is {}")),
    "British postcodes": (
        lambda rng: rng.choice(_AREAS.split()) + _shaped("9 9UU", "99 9UU")(rng),
        ("My postcode is {}.", "Please send it to 4 Mill Lane, {} by Friday"),
    ),
    "part numbers": (
        _shaped("AA999", "A99A", "AA-9999A", "9A9999", "AA99-A9", "A9A", "AAA9A99"),
        ("I need a new {} for my dryer.", "Is the {} still in stock?"),
    ),
    "licence keys": (_shaped("XXXXX-XXXXX-XXXXX", "XXXX-XXXX-XXXX-XXXX"), ("My key {} does not work.", "Enter {}")),
    "number plates": (_shaped("AA99 AAA", "9AAA999", "AAA-9999"), ("The car was {}, a blue van.", "plate {}")),
    "chemical formulas": (_formula, ("Dissolve the {} in water.", "What is the mass of {}?")),
}


def sentences(kind: str, count: int) -> list[str]:
    """One in five is typed in lower case."""
    rng, (make, frames) = Random(2), CODES[kind]
    return [rng.choice([str] * 4 + [str.lower])(rng.choice(frames).format(make(rng))) for _ in range(count)]
