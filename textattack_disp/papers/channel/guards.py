"""What the channel leaves alone, however odd it looks to a model of English prose."""

from functools import cache

from textattack_disp.defenses.mend.frequencies import zipf_table
from textattack_disp.papers.channel.lexicon import Lexicon
from textattack_disp.papers.channel.reading import Reading, has_inner_capital
from textattack_disp.text.words import starts_sentence

# The Latin-script languages that wordfreq knows. Words in other scripts never have an English repair.
_LANGUAGES = "ca cs da de es fi fil fr hu id is it lt lv nb nl pl pt ro sh sk sl sv tr vi".split()  # noqa: SIM905
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "sir"})
_NEARBY_WORDS = 4
_UNKNOWN_ZIPF = 2.5


def looks_like_name(reading: Reading, index: int) -> bool:
    """A capital where a sentence does not call for one, or one inside the word, as in code and brands."""
    word = reading.plain(index)
    if has_inner_capital(word):
        return True
    if word.isupper() and all(reading.plain(i).isupper() for i in _nearby(reading, index) if reading.keys[i].isalpha()):
        return False
    return word[:1].isupper() and not starts_sentence(reading.text, reading.words[index])


def is_part_of_name(reading: Reading, index: int, lexicon: Lexicon) -> bool:
    """A capitalised word after a title, or beside a capitalised word that is nothing like English."""
    if not reading.plain(index).istitle():
        return False
    if index > 0 and reading.keys[index - 1] in _TITLES:
        return True
    return any(
        reading.joined(min(index, other))
        and reading.plain(other).istitle()
        and not _passes_for_english(reading.keys[other], lexicon)
        for other in (index - 1, index + 1)
    )


def is_foreign(reading: Reading, index: int, lexicon: Lexicon) -> bool:
    """Whether the word stands in a stretch of another language."""
    key = reading.keys[index]
    nearby = [reading.keys[i] for i in _nearby(reading, index) if i != index and reading.keys[i].isalpha()]
    strangers = [word for word in nearby if not _passes_for_english(word, lexicon)]
    if len(strangers) >= 2 and len(strangers) > len(nearby) / 2 and not looks_like_name(reading, index):
        return True
    before, after = reading.keys[max(0, index - 2) : index], reading.keys[index + 1 : index + 3]
    for language in _LANGUAGES:
        table = _small_table(language)

        def lead(word: str, table: dict[str, float] = table) -> float:
            return table.get(word, _UNKNOWN_ZIPF) - max(lexicon.zipf(word), _UNKNOWN_ZIPF)

        if len(nearby) >= 2 and sum(map(lead, nearby)) > 2:
            return True
        # A borrowed phrase: the word is commoner there than in English, and so are those on one side of it.
        if lead(key) > 0.5 and any(
            side and sum(map(lead, side)) > 1 for side in (before, after, before[-1:], after[:1])
        ):
            return True
    return False


@cache
def _small_table(language: str) -> dict[str, float]:
    return zipf_table(language, "small")


def _nearby(reading: Reading, index: int) -> range:
    return range(max(0, index - _NEARBY_WORDS), min(len(reading.words), index + _NEARBY_WORDS + 1))


def _passes_for_english(word: str, lexicon: Lexicon) -> bool:
    """Common in English, or one slip from a word that is, as under a heavy attack."""
    if lexicon.zipf(word) >= 3 or lexicon.is_established(word):
        return True
    return any(slip != "joined" and lexicon.zipf(original) >= 3 for original, slip in lexicon.repairs(word).items())
