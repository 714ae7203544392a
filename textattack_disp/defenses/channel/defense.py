"""The `channel` defence."""

from dataclasses import dataclass

from textattack_disp.defenses.artifact import Artifact, TrainedDefense
from textattack_disp.defenses.channel.examiner import Examiner
from textattack_disp.defenses.channel.lexicon import Lexicon
from textattack_disp.defenses.channel.ranker import Ranker
from textattack_disp.files import read_json_object
from textattack_disp.models.adapters import section
from textattack_disp.text.edits import Restoration

COUNTS_FILE = "counts.json"


@dataclass(frozen=True, eq=False)
class Channel(TrainedDefense):
    examiner: Examiner
    ranker: Ranker

    @classmethod
    def from_artifact(cls, artifact: Artifact, precision: str) -> "Channel":
        with artifact.reading():
            weights, ranker = artifact.weights(), Ranker()
            ranker.load_state_dict(section("ranker", weights))
            lexicon = Lexicon(read_json_object(artifact.folder / COUNTS_FILE))
            examiner = Examiner(artifact.encoder, weights, lexicon, precision)
        return cls(examiner, ranker, **cls.origin(artifact, precision))

    def _restore(self, texts: list[str]) -> list[Restoration]:
        restorations = []
        for text, examination in zip(texts, self.examiner.examine(texts, self.protect), strict=True):
            edits = self.ranker.edits(examination, self.examiner.proposer.vectors)
            made = [edit for edit in edits if edit.score > self.threshold and edit.after != edit.before]
            restorations.append(Restoration.of(text, made, self.ranker.text_score(examination, edits)))
        return restorations
