"""A Hugging Face classifier, without the stock wrapper's padding of every text to 512 tokens."""

from pathlib import Path
from typing import Any

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.models.classifier import Classifier, load_classifier
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim


class TransformerWrapper(VictimWrapper):
    """A TextAttack wrapper that returns log-probabilities, a row a text. A long text is cut, as in training.

    Args:
        model: A Hugging Face sequence classifier. It is left as it is, and may be trained further between calls.
        tokenizer: Its tokenizer.
        head: For a multi-label model, the label to judge. The classes are then "not <head>" and "<head>".
        cutoff: The probability, or a regression's value, above which a text is class 1.
    """

    def __init__(self, model: Any, tokenizer: Any, *, head: str | None = None, cutoff: float | None = None) -> None:
        self._reading = ScoreOptions(head=head, cutoff=cutoff)
        super().__init__(TransformerVictim(Classifier(model, tokenizer), self._reading))

    @classmethod
    def from_pretrained(cls, name_or_folder: str | Path, **options: Any) -> "TransformerWrapper":
        """Loads a classifier onto the best device.

        Args:
            name_or_folder: A hub name, or a folder that holds a model or a PEFT adapter.
            **options: `head` and `cutoff`.
        """
        loaded = load_classifier(str(name_or_folder))
        return cls(loaded.model, loaded.tokenizer, **options)

    @VictimWrapper.model.setter  # type: ignore[attr-defined, untyped-decorator]
    def model(self, model: Any) -> None:
        # TextAttack's `Trainer` sets it when it ends.
        super().__init__(TransformerVictim(Classifier(model, self.tokenizer), self._reading))
