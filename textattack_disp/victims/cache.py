"""A model's answers on disk, so that few texts are sent twice. Texts and worded answers are kept only as hashes."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from textattack_disp.errors import RunStoppedError, StaleAnswersError
from textattack_disp.victims.answers import Answer, agree, reads_as_error
from textattack_disp.victims.base import Input

FORMAT_VERSION = 2
FIRST_CHECKS = 48
_LATER_CHECK_EVERY = 25
# The fresh answers that are held against a file which is opened later, or against other keys.
_FRESH_KEPT = 256


class AnswerCache:
    """Without a `path` the answers stay in memory.

    Two models may have one `identity`, so the answers of earlier runs are checked: `find` holds back the first and a
    share of the rest, and `store` compares the fresh ones. A model that disagrees moves on to keys of its own.
    """

    def __init__(self, identity: str, path: Path | None = None, first_checks: int = FIRST_CHECKS) -> None:
        self._identity, self._first_checks, self._earlier_found = identity, first_checks, 0
        self._fresh: dict[Input, Answer] = {}
        self._own_keys: set[bytes] = set()
        # An answer in words may repeat the text. Its hash can be read once the model has given that answer afresh.
        self._wordings: dict[Answer, Answer] = {}
        self._has_used_unchecked = False
        self._open(path)

    def find(self, texts: Sequence[Input]) -> dict[Input, Answer]:
        found = {}
        by_key = {self._key(text): text for text in texts}
        for key, stored in self._read(by_key).items():
            if (answer := self._wordings.get(stored) if isinstance(stored, str) else stored) is None:
                continue
            if key not in self._own_keys:
                self._earlier_found += 1
                if self._earlier_found <= self._first_checks or key[0] % _LATER_CHECK_EVERY == 1:
                    continue
                self._has_used_unchecked = True
            found[by_key[key]] = answer
        return found

    def store(self, answers: Mapping[Input, Answer]) -> bool:
        """Returns False, and stores nothing, if the model contradicts an answer that it gave in this process."""
        self._wordings.update({_hashed(answer): answer for answer in answers.values() if isinstance(answer, str)})
        self._fresh.update(islice(answers.items(), _FRESH_KEPT - len(self._fresh)))
        rows = {self._key(text): _hashed(answer) for text, answer in answers.items()}
        differing = [key for key, stored in self._read(rows).items() if not agree(stored, rows[key])]
        if not self._own_keys.isdisjoint(differing):
            return False
        if differing:
            self._change_keys({**self._fresh, **answers})
            return True
        self._own_keys.update(rows)
        with self._reporting(), self._database:
            values = [(key, json.dumps(answer)) for key, answer in rows.items()]
            self._database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", values)
        return True

    def move_to(self, path: Path) -> None:
        self.close()
        self._open(path)
        self._own_keys.clear()
        self.store(dict(self._fresh))

    def close(self) -> None:
        self._database.close()

    def _change_keys(self, answers: Mapping[Input, Answer]) -> None:
        were_used, self._has_used_unchecked = self._has_used_unchecked, False
        self._identity += "+"
        self._own_keys.clear()
        self._earlier_found = 0
        self.store(answers)
        if were_used:
            raise StaleAnswersError(
                f"{self.path} holds the answers of another model, or of this one before it changed, and the run has "
                "used some; start again with a new --cache and a new --out"
            )

    def _open(self, path: Path | None) -> None:
        self.path = path
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._reporting():
            self._database = sqlite3.connect(path or ":memory:", timeout=60, check_same_thread=False)
            [version] = self._database.execute("PRAGMA user_version").fetchone()
            is_new = not (version or self._database.execute("PRAGMA schema_version").fetchone()[0])
            if not (is_new or 1 <= version <= FORMAT_VERSION):
                raise RunStoppedError(f"{path} is no cache of answers in format version {FORMAT_VERSION} or lower")
            if version == 1:
                self._hash_wordings()
            # Each answer is committed as it comes. That survives a kill, and need not wait for the disk.
            self._database.executescript(
                f"PRAGMA synchronous = OFF; PRAGMA user_version = {FORMAT_VERSION};"
                "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT NOT NULL)"
            )

    def _hash_wordings(self) -> None:
        """Version 1 held worded answers as they came, and errors' messages among them."""
        self._database.create_function("is_error", 1, lambda stored: reads_as_error(json.loads(stored)))
        self._database.create_function("hashed", 1, lambda stored: json.dumps(_hashed(json.loads(stored))))
        self._database.executescript(
            "BEGIN IMMEDIATE; DELETE FROM answers WHERE is_error(answer);"
            "UPDATE answers SET answer = hashed(answer) WHERE (SELECT * FROM pragma_user_version) = 1;"
            "PRAGMA user_version = 2; COMMIT; VACUUM"
        )

    def _read(self, keys: Iterable[bytes]) -> dict[bytes, Answer]:
        query = "SELECT answer FROM answers WHERE key = ?"
        with self._reporting(), self._database:
            # One lock of the file for all the keys.
            self._database.execute("BEGIN")
            return {key: json.loads(answer) for key in keys for [answer] in self._database.execute(query, (key,))}

    def _key(self, text: Input) -> bytes:
        return hashlib.sha256(json.dumps([self._identity, text]).encode()).digest()[:16]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise RunStoppedError(f"cannot use the cache of answers {self.path}: {error}") from error


def _hashed(answer: Answer) -> Answer:
    return hashlib.sha256(ascii(answer).encode()).hexdigest()[:16] if isinstance(answer, str) else answer
