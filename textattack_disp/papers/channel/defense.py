"""The `channel` defence."""

from bisect import bisect_right
from dataclasses import dataclass

from textattack_disp.defenses.mend.defense import Mend
from textattack_disp.files import read_json_object
from textattack_disp.models.adapters import section
from textattack_disp.papers.artifact import Artifact, TrainedDefense
from textattack_disp.papers.channel.examiner import Examiner
from textattack_disp.papers.channel.lexicon import Lexicon
from textattack_disp.papers.channel.ranker import Ranker
from textattack_disp.text.edits import Edit, Restoration, apply_edits, compose, invert

COUNTS_FILE = "counts.json"


@dataclass(eq=False)
class Channel(TrainedDefense):
    """Takes off disguises with `mend`, and then mends typos and exchanges words that do not fit their context.

    Exchanging words is safe only on the kind of text that it was trained on.
    """

    examiner: Examiner
    ranker: Ranker

    @staticmethod
    def load_parts(artifact: Artifact, precision: str) -> tuple[Examiner, Ranker]:
        weights, ranker = artifact.weights(), Ranker()
        ranker.load_state_dict(section("ranker", weights))
        lexicon = Lexicon(read_json_object(artifact.folder / COUNTS_FILE))
        return Examiner(artifact.encoder, weights, lexicon, precision), ranker

    def _restore(self, texts: list[str]) -> list[Restoration]:
        mend = Mend(protect=self.protect)
        disguises = [mend.disguises(text) for text in texts]
        plain = list(map(apply_edits, texts, disguises))
        restorations = []
        for text, first, examination in zip(texts, disguises, self.examiner.examine(plain, self.protect), strict=True):
            edits = self.ranker.edits(examination, self.examiner.proposer.vectors)
            # A word that has just been read from under a disguise is the one that its writer meant.
            read = invert(first)
            second = [edit for edit in edits if edit.after != edit.before and not _touches(edit, read)]
            made = [edit for edit in compose(text, first, second) if edit.score > self.threshold]
            score = max([self.ranker.text_score(examination, edits), *(edit.score for edit in first)])
            restorations.append(Restoration.of(text, made, score))
        return restorations


def _touches(edit: Edit, ordered: list[Edit]) -> bool:
    after = bisect_right(ordered, edit.start, key=lambda other: other.end)
    return after < len(ordered) and ordered[after].overlaps(edit)
