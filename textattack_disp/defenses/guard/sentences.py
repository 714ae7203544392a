"""The sentences that the model is asked about alone, so that no padding can water them down."""

import regex

from textattack_disp.defenses.guard.evidence import Evidence
from textattack_disp.defenses.rewriter import Rewriter

_MOST_SENTENCES = 8
# A shorter word is too often found by chance, as "dolt" in "don't".
_SHORTEST_ADDED = 5
# The end of a sentence or of a line, or filler.
_BREAK = regex.compile(r"(?<=[.!?])\s++|\n|(?<!\S)(\S )\1{5,}+")


def suspect_sentences(text: str, evidence: Evidence, mend: Rewriter) -> list[tuple[str, list[str]]]:
    """The sentences with the most evidence, mended, each with its heaviest terms.

    Where `mend` leaves such a term in disguise, the term follows the sentence.
    """
    sentences = dict.fromkeys(filter(None, (part.strip() for part in _BREAK.split(text)[::2])))
    weighed = sorted(((*evidence.weigh(sentence), sentence) for sentence in sentences), reverse=True)
    # In a sum, nearly every sentence has a little evidence.
    least = evidence.threshold // 8 * evidence.adds_up
    suspects = [(sentence, terms) for total, terms, sentence in weighed[:_MOST_SENTENCES] if total > least]
    found = []
    for restored, (_, terms) in zip(mend.restore(sentence for sentence, _ in suspects), suspects, strict=True):
        is_hidden = terms[0][0].isalpha() and len(terms[0]) >= _SHORTEST_ADDED and terms[0] not in restored.text.lower()
        found.append((f"{restored.text} {terms[0]}" if is_hidden else restored.text, terms))
    return found
