"""How often a disguised or misspelt word comes back, or is among the readings. The attacker knows nothing of `mend`.

python -m benchmarks.mend.restoring
"""

import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from benchmarks.common import data_file, sample_texts, save_result
from benchmarks.mend.families import FAMILIES, HELD_OUT, JOINED, PAPER, WRAPPED, disguised
from benchmarks.mend.measures import share, stamp
from textattack_disp.data.files import read_records
from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.text.diff import edits_between
from textattack_disp.text.evasion import Disguise, disguisable
from textattack_disp.text.styles import STYLES
from textattack_disp.text.tricks import TRICKS, disguises
from textattack_disp.text.words import Word, find_words, is_content_word

SETS = ("sst2", "go_emotions", "offensive")
TEXTS_PER_SET, TEXTS_PER_TRICK, TEXTS_PER_STYLE = 100, 150, 45
OFFERED = 8
MEND = Mend()

# The text as it is written, as it was meant, and the word that was changed.
Case = tuple[str, str, Word]
_WORD = re.compile(r"[^\W_]+")


def has_word(case: Case, restored: str) -> bool:
    """Whether the damaged word is back, whatever became of the others."""
    _, original, word = case
    return not any(edit.start <= word.end and word.start <= edit.end for edit in edits_between(original, restored))


def offered_words(text: str) -> set[str]:
    """The words of each span's first few readings."""
    readings = [reading.text for span in MEND.readings(text) for reading in span.readings[:OFFERED]]
    return set(_WORD.findall(" ".join(readings).casefold()))


def measured(cases: Sequence[Case]) -> dict[str, Any]:
    restored = [result.text for result in MEND.restore([case[0] for case in cases])]
    return {
        "exact": share([text == case[1] for text, case in zip(restored, cases, strict=True)]),
        "word": share(list(map(has_word, cases, restored))),
        "offered": share([word.text.casefold() in offered_words(text) for text, _, word in cases]),
    }


def cases_of(family: str, texts: Sequence[str]) -> list[Case]:
    rng = Random(family)
    return [case for text in texts if (case := disguised(text, family, rng))]


def trick_cases(trick: str, texts: Sequence[str]) -> Iterator[Case]:
    """One content word of each text, in one of the spellings that the attack `disguise` would try."""
    rng = Random(trick)
    for text in texts:
        words = [word for word in find_words(text) if is_content_word(word.text)]
        for word in rng.sample(words, len(words)):
            if spellings := disguises(word.text, trick):
                yield text[: word.start] + rng.choice(spellings) + text[word.end :], text, word
                break


def whole_texts(style: str, texts: Sequence[str]) -> dict[str, Any]:
    """Every word in one of `evader`'s styles. Most of them lose the capitals, so those are not compared."""
    rng, back, offered = Random(style), [], []
    for text in texts:
        words = disguisable(text, find_words(text))
        written = Disguise([style], rng).apply(text, words)
        unchanged = set(_WORD.findall(written.casefold()))
        restored, readings = set(_WORD.findall(MEND.restore([written])[0].text.casefold())), offered_words(written)
        meant = [word.text.casefold() for word in words if is_content_word(word.text)]
        back += [word in restored for word in meant if word not in unchanged]
        offered += [word in readings for word in meant if word not in unchanged]
    return {"style": style, "word": share(back), "offered": share(offered)}


def other_peoples(file: str, is_wanted: Callable[[str], bool]) -> dict[str, Any]:
    """Each word that other people changed, in children's writing or in their runs of an attack."""
    outcomes = []
    for _, row in read_records(data_file(f"perturbed/{file}.jsonl.gz")):
        if is_wanted(row["attack"]):
            written, original = row["perturbed"], row["original"]
            restored = MEND.restore([written])[0].text
            words = [Word(edit.start, edit.end, edit.before) for edit in edits_between(original, written)]
            outcomes += [has_word((written, original, word), restored) for word in words]
    return share(outcomes)


def main() -> None:
    samples = [sample_texts(f"{name}/test.jsonl.gz", TEXTS_PER_SET) for name in SETS]
    texts = [text for group in zip(*samples, strict=True) for text in group]
    reviews = sample_texts("sst2/test.jsonl.gz", 1821)
    families = {family: cases_of(family, texts) for family in (*FAMILIES, JOINED, WRAPPED, *HELD_OUT)}
    typos = {attack: cases_of(attack, reviews) for attack in PAPER}
    result = {
        **stamp(),
        "families": [{"name": name, "held_out": name in HELD_OUT, **measured(each)} for name, each in families.items()],
        "paper": [{"name": name, **measured(cases)} for name, cases in typos.items()],
        "tricks": [
            {"name": trick, **measured(list(trick_cases(trick, texts[:TEXTS_PER_TRICK])))}
            for trick in TRICKS
            # These leave the word as it is, or write it in capitals.
            if trick not in ("code", "hashtag", "case")
        ],
        "styles": [whole_texts(style, texts[:TEXTS_PER_STYLE]) for style in STYLES],
        "others": {
            "holbrook_typos": other_peoples("holbrook_typos", lambda _: True),
            **{name: other_peoples("adversarial_sst2", name.__eq__) for name in ("deepwordbug", "textbugger")},
        },
    }
    save_result("mend-restoring", result)


if __name__ == "__main__":
    main()
