"""Showing users' text without letting it hide, reorder or command anything."""

import regex

# Control characters, and the invisible ones, which would hide or reorder what the user is being shown.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
