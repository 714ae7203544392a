"""`replay`: attacked texts from a file, such as the evasions that a team has collected."""

import os
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.shared import AttackedText

from textattack_disp.attacks.attacked_text import fields_at
from textattack_disp.attacks.changes import Change, Changes, Limit, Menu, Plan, Slot
from textattack_disp.attacks.members import lone_attack
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.queries import Queries
from textattack_disp.data.columns import Columns, name_key
from textattack_disp.data.sources import read_source
from textattack_disp.errors import InputError
from textattack_disp.text.diff import count_changes
from textattack_disp.text.words import Word

_TRICK_COLUMN = "attack"


class Recorded(Changes):
    """The attacked texts of each original. It is its own search: it asks about them all."""

    name = "replay"

    def __init__(self, file: Path, original: str, attacked: str) -> None:
        self._file, self._original = file, original
        self._texts: dict[str, dict[str, str]] = {}
        for place, record in read_source(file, Columns((original, attacked)), None).records:
            row = {name_key(name): value for name, value in record.items()}
            if missing := [name for name in (original, attacked) if name_key(name) not in row]:
                raise InputError(
                    f"{place} has no column {missing[0]!r}, only {', '.join(record)}; "
                    "name the columns as in replay(file=..., original=..., attacked=...)"
                )
            before, after = row[name_key(original)], row[name_key(attacked)]
            if not isinstance(after, str) or not after.strip():
                raise InputError(f"{place}: the attacked text is empty, or no text")
            # A collected evasion may have no known original. It then stands for itself.
            key = str(before or after).strip()
            self._texts.setdefault(key, {}).setdefault(after, str(row.get(_TRICK_COLUMN) or self.name))
        if not self._texts:
            raise InputError(f"{file} holds no attacked texts")

    def check_covers(self, inputs: Sequence[Sequence[str]]) -> None:
        """An example that the file lacks would pass as robust, so it is refused."""
        if lacking := [texts for texts in inputs if not any(text.strip() in self._texts for text in texts)]:
            raise InputError(
                f"{self._file} has no attacked text for the example {lacking[0][-1][:60]!r}; "
                f"give that file as the data too, with --text-column {self._original}"
            )

    def menu(self, text: AttackedText, words: Sequence[Word], rng: Random) -> Menu:
        fields = fields_at(text)
        self.check_covers([[field for _, field in fields]])
        slots = []
        for origin, field in fields:
            changes = [
                Change(origin, origin + len(field), after, trick, *count_changes(field, after))
                for after, trick in self._texts.get(field.strip(), {}).items()
            ]
            if len(fields) == 1 or any(origin <= word.start < origin + len(field) for word in words):
                slots.append(Slot(origin, origin + len(field), changes.copy))
        return Menu(slots)

    def find(self, queries: Queries, limit: Limit, rng: Random) -> Plan | None:
        plans = [(change,) for slot in self.menu(queries.text, queries.words, rng).slots for change in slot.options]
        for plan in plans:
            queries.losses([plan])
            if queries.flips(plan) and queries.confirms(plan):
                return plan
            queries.keep_if_closest(plan)
        return None


def replay_file(file: str | Path | None) -> Path:
    if not (file := file or os.environ.get("TEXTATTACK_DISP_REPLAY")):
        raise InputError("replay needs a file: replay(file=evasions.csv), or TEXTATTACK_DISP_REPLAY")
    if not Path(str(file)).is_file():
        raise InputError(f"{file}: no such file")
    return Path(str(file))


class Replay(AttackRecipe):
    """Tries the attacked texts that a file gives for each example. Nothing checks their meaning."""

    needs = "labels"

    @staticmethod
    def build(
        model_wrapper: Any, *, file: str | Path | None = None, original: str = "original", attacked: str = "perturbed"
    ) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            file: A data file with a row for each attacked text; else `TEXTATTACK_DISP_REPLAY`. A column named
                `attack` gives the trial's `trick`.
            original: The column of the original texts.
            attacked: The column of the attacked texts.
        """
        recorded = Recorded(replay_file(file), original, attacked)
        return lone_attack(model_wrapper, recorded, recorded, max_words=None)
