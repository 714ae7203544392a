"""Which columns hold the text and the label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from textattack_disp.errors import InputError

# The first set of names that a record has wins, so pairs come before single texts.
_TEXTS = (
    ("text", "text_pair"),
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("question1", "question2"),
    ("question", "sentence"),
    ("text",),
    ("sentence",),
    ("text1", "text2"),
    ("text_a", "text_b"),
)
# Of these a record may have only one, since none of them is the obvious choice.
_OTHER_TEXTS = ("review", "review_text", "content", "tweet", "comment", "comment_text", "message", "body", "document")
_OTHER_LABELS = ("labels", "gold_label", "class", "category", "target", "sentiment", "intent", "y")


@dataclass(frozen=True)
class Columns:
    """The user's choice. What is left out is found by its usual names."""

    texts: tuple[str, ...] = ()
    label: str | None = None

    def __post_init__(self) -> None:
        if len(self.texts) > 2:
            raise InputError("name one text column, or two for a pair")

    def find_texts(self, names: Iterable[str]) -> tuple[str, ...]:
        return _find(tuple(names), (self.texts,) if self.texts else _TEXTS, () if self.texts else _OTHER_TEXTS, "text")

    def find_label(self, names: Iterable[str]) -> str:
        return _find(tuple(names), ((self.label or "label",),), () if self.label else _OTHER_LABELS, "label")[0]

    def count_known(self, names: Sequence[str]) -> int:
        """How many of a row's cells are names that we look for."""
        usual = (*(name for names in _TEXTS for name in names), *_OTHER_TEXTS, "label", *_OTHER_LABELS)
        return len(set(map(_key, (*usual, *self.texts, self.label or "label"))) & {_key(n[:200]) for n in names})


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


@lru_cache(maxsize=64)
def _find(
    names: tuple[str, ...], ranked: tuple[tuple[str, ...], ...], others: tuple[str, ...], role: str
) -> tuple[str, ...]:
    keys = list(map(_key, names))
    wanted = next((group for group in ranked if all(_key(name) in keys for name in group)), None)
    if wanted is None:
        wanted = tuple(name for name in others if _key(name) in keys)
        if len(wanted) > 1:
            raise InputError(f"both {wanted[0]!r} and {wanted[1]!r} could be the {role}; choose with --{role}-column")
    if not wanted:
        asked = role if others else " and ".join(ranked[0])
        raise InputError(f"no {asked!r} field; found {[n[:40] for n in names[:20]]}; name it with --{role}-column")
    if twice := [name for name in wanted if keys.count(_key(name)) > 1]:
        raise InputError(f"two columns are named {twice[0]!r}")
    return tuple(names[keys.index(_key(name))] for name in wanted)
