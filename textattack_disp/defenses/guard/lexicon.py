"""A list of words, indexed by every way in which one run of letters may be read as one of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA

from textattack_disp.defenses.guard.views import TURNED, letters_of
from textattack_disp.text.tricks import EVADER_TRICKS, TRICKS

LONGEST_WORD = 30

# The respellings that are more than one edit away, or that are also looked for with marks inside.
_RESPELLINGS = ("shape", "swap", "no-vowels", "truncation", "misspelling", "phonetic", "stutter")
_SHORTEST_TO_SLIP, _SHORTEST_TO_SHUFFLE = 4, 5


class Lexicon:
    """The words form a tree of letters, whose nodes are numbers. The root is 0."""

    def __init__(self, words: Iterable[str]) -> None:
        self.edges: list[dict[str, int]] = [{}]
        self.ends: dict[int, list[str]] = defaultdict(list)
        self._respelt: dict[str, list[str]] = defaultdict(list)
        self._shuffled: dict[str, list[str]] = defaultdict(list)
        self._shortened: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._add(word)

    def walk(self, node: int, piece: str, is_exact: bool, last: str) -> tuple[int, ...]:
        """Where a piece may lead. Unless it is exact, it may hold stand-ins, and repeat the `last` character."""
        nodes = {node}
        for character in piece:
            letters = character.lower() if is_exact else letters_of(character)
            further = {child for at in nodes for letter in letters if (child := self.edges[at].get(letter))}
            nodes = further | nodes if character.lower() == last and not is_exact else further
            if not nodes:
                break
            last = character.lower()
        return tuple(nodes)

    def masked(self, before: str, hidden: int, after: str) -> list[str]:
        """The words that have so many letters between these two pieces."""
        nodes = self.walk(0, before, False, "")
        for _ in range(hidden):
            nodes = tuple(child for node in nodes for child in self.edges[node].values())
        return [word for node in nodes for end in self.walk(node, after, False, "") for word in self.ends.get(end, ())]

    def respelt(self, spelling: str) -> list[str]:
        """The words that have this as a respelling."""
        return self._respelt.get(spelling, [])

    def slips(self, spelling: str) -> list[str]:
        """Those too that have its letters in another order, or are one edit away after the first letter."""
        if len(spelling) > 2 * LONGEST_WORD:
            return []
        near = {word for shorter in _with_one_less(spelling) for word in self._shortened.get(shorter, ())}
        edited = sorted(word for word in near if word[0] == spelling[0] and OSA.distance(word, spelling) <= 1)
        shuffled = [word for word in self._shuffled.get(_sorted(spelling), ()) if word[0] in spelling[:2]]
        return [*edited, *shuffled, *self.respelt(spelling)]

    def inside(self, letters: str) -> Iterator[tuple[str, int]]:
        """The words of three letters or more in a run of letters, with their offsets."""
        for start in range(len(letters) - 2):
            node = 0
            for end, letter in enumerate(letters[start : start + LONGEST_WORD], start + 1):
                if not (node := self.edges[node].get(letter, 0)):
                    break
                if end - start > 2 and letters[start:end] in self.ends.get(node, ()):
                    yield letters[start:end], start

    def _add(self, word: str) -> None:
        for spelling in dict.fromkeys([word, word[::-1].translate(TURNED)]):
            node = 0
            for letter in spelling:
                node = self.edges[node].setdefault(letter, len(self.edges))
                if node == len(self.edges):
                    self.edges.append({})
            self.ends[node].append(word)
        tricks = (TRICKS.get(name) or EVADER_TRICKS[name] for name in _RESPELLINGS)
        # A rule that is written for lower case passes over a capital, and so applies further on.
        for spelling in {new.lower() for trick in tricks for old in (word, word.capitalize()) for new in trick(old)}:
            self._respelt[spelling].append(word)
        if len(word) >= _SHORTEST_TO_SHUFFLE:
            self._shuffled[_sorted(word)].append(word)
        for shorter in _with_one_less(word) if len(word) >= _SHORTEST_TO_SLIP else ():
            self._shortened[shorter].append(word)


def _sorted(word: str) -> str:
    return "".join(sorted(word))


def _with_one_less(word: str) -> set[str]:
    """The word, and the word without each letter but its first."""
    return {word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))}
