"""Remaking the scorer that ships with `mend`.

python -m tools.mend_fit DATA_FOLDER [SHARE_OF_TEXTS]
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from random import Random

from safetensors.numpy import save

from textattack_disp.data.examples import read_texts
from textattack_disp.defenses.mend.english import FOLDER, WordPairs
from textattack_disp.defenses.mend.frequencies import LANGUAGES
from textattack_disp.defenses.mend.lexicon import Lexicon, general_lexicon
from textattack_disp.defenses.mend.scorer import WEIGHTS_FILE, Scorer
from tools.mend_fit.correct import LATIN, OTHER_SCRIPTS, code_lines, drawn_sentence, restyled
from tools.mend_fit.examples import SELF_CENSORED, Example, Rows, add_rows, attacked, correct_example
from tools.mend_fit.odd_tokens import OddTokens
from tools.mend_fit.training import fitted
from tools.mend_lists import pair_counts

CHAT, CODE = "sms_spam/train.jsonl.gz", "code"
# The sentences, and how many are drawn from each file. The shipped word pairs were counted in the first two.
SOURCES = {
    "go_emotions/train.jsonl.gz": 32_000,
    "clinc/train.jsonl.gz": 3_000,
    "sentences/common_voice.jsonl.gz": 15_000,
    CHAT: 7_800,
    CODE: 10_000,
}
# Odd spellings are the custom in these two, so that fewer of their texts are attacked.
VERBATIM = {CHAT: 0.2, CODE: 0.15}
# For each language, the sentences that are drawn from its own word frequencies, and from those of other languages.
DRAWN = {"en": (0, 4_000), **dict.fromkeys(LANGUAGES[1:], (2_000, 400))}
# Each sentence is attacked this many times.
COPIES = 2
FIRST_SHARE, EPOCHS = 0.04, 7


class Maker:
    """Makes rows from the data folder."""

    def __init__(self, folder: Path) -> None:
        self._rng = Random(0)
        self._odd = {language: OddTokens(language, self._rng) for language in LANGUAGES}
        texts = {name: list(read_texts(folder / name)) for name in SOURCES if name != CODE}
        texts[CODE] = code_lines()
        self._halves = []
        # Each half is read with the other's word pairs. Its own would vouch for every true reading.
        for half in (0, 1):
            lexicon = Lexicon("en", {})
            lexicon.pairs = WordPairs(
                pair_counts(text for name in [*SOURCES][:2] for text in texts[name][1 - half :: 2])
            )
            own = {
                name: [text for text in each[half::2] if not SELF_CENSORED.search(text)] for name, each in texts.items()
            }
            self._halves.append((lexicon, own))

    def rows(self, share: float, scorer: Scorer | None) -> Rows:
        rows, rng = Rows(), self._rng

        def examples(sentences: Iterable[str], lexicon: Lexicon, attacked_share: float = 1) -> Iterator[Example]:
            odd = self._odd[lexicon.language]
            for sentence in sentences:
                correct = correct_example(sentence, odd, rng)
                for _ in range(COPIES):
                    yield attacked(correct, odd, lexicon, rng) if rng.random() < attacked_share else correct

        for lexicon, texts in self._halves:
            for name, count in SOURCES.items():
                rng.shuffle(texts[name])
                chosen = islice(cycle(texts[name]), round(share * count / 2))
                sentences = (restyled(text, self._odd["en"].fillers["N"], rng) for text in chosen)
                made: Iterable[Example] = examples(sentences, lexicon, VERBATIM.get(name, 1))
                add_rows(rows, made, lexicon, scorer, is_verbatim=name in VERBATIM)
        for language, (own, foreign) in DRAWN.items():
            lexicon, odd = general_lexicon(language), self._odd[language]
            others = [each for each in ("en", *LATIN, *OTHER_SCRIPTS) if each != language]
            sentences = (drawn_sentence(language, rng) for _ in range(round(share * own)))
            unread = (drawn_sentence(rng.choice(others), rng) for _ in range(round(share * foreign)))
            made = chain(examples(sentences, lexicon), (correct_example(text, odd, rng) for text in unread))
            add_rows(rows, made, lexicon, scorer)
        print(f"{len(rows.labels):,} spans, {sum(label >= 0 for label in rows.labels):,} of them changed", flush=True)
        return rows


def main(folder: Path, share: float = 1.0) -> None:
    maker = Maker(folder)
    first = Scorer(fitted(maker.rows(FIRST_SHARE, None), EPOCHS))
    (FOLDER / WEIGHTS_FILE).write_bytes(save(fitted(maker.rows(share, first), EPOCHS)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(float, sys.argv[2:]))
