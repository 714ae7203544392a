"""The size of text that is accepted."""

from textattack_disp.errors import InputError

MAX_CHARACTERS = 1_000_000


def check_length(text: str, place: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{place}: the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
