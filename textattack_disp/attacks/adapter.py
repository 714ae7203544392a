"""Any victim, as TextAttack wants a model."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from textattack.models.wrappers import ModelWrapper
from torch import Tensor

from textattack_disp.defenses.defended import undefended
from textattack_disp.errors import InputError
from textattack_disp.victims.base import Input, Prediction, Victim, as_input, fields_of
from textattack_disp.victims.scores import SMALLEST_PROBABILITY, Reading
from textattack_disp.victims.transformer import TransformerVictim

_IMPOSSIBLE = math.log(SMALLEST_PROBABILITY)


class VictimWrapper(ModelWrapper):
    """Returns float32 log-probabilities, a row a text, which TextAttack cannot misread."""

    true_class: int | None = None
    """That of the example under attack. A rejected text shows as surely this class: the worst that a search can see."""
    has_rejected = False
    last_error: Exception | None = None
    """By this a benchmark tells a failed call from a fault of the attack's own."""

    def __init__(self, victim: Victim) -> None:
        self.wrapped = victim

    @property
    def class_names(self) -> list[str]:
        """The names of the columns."""
        return self.wrapped.class_names

    @class_names.setter
    def class_names(self, names: Sequence[str]) -> None:
        self.wrapped = self.wrapped.reread(Reading(class_names=list(map(str, names))))

    @property
    def has_scores(self) -> bool:
        """False for a victim that has answered with classes alone. Its rows are then one-hot."""
        return self.wrapped.has_scores

    @property
    def model(self) -> Any:
        """The user's own model. TextAttack reads it to check that a goal suits it."""
        source = self._source()
        return getattr(source, "model", source)

    @property
    def tokenizer(self) -> Any:
        """The model's tokenizer, if it has one."""
        return self._source().tokenizer

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        """Scores texts.

        Args:
            text_input_list: Strings, or tuples of two for pairs.
        """
        try:
            return self._as_rows(self._predict(text_input_list))
        except Exception as error:
            self.last_error = error
            raise

    def as_victim(self) -> Any:
        """The victim inside, unless a subclass scores texts in its own way."""
        return self.wrapped if type(self).__call__ is VictimWrapper.__call__ else self

    def get_grad(self, text_input: Input) -> dict[str, Any]:
        """The gradient at each token's embedding that leads away from the predicted class, behind any defence.

        Args:
            text_input: A string, or a tuple of two for a pair.
        """
        model, text = undefended(self.wrapped)[0], self._restored(text_input)
        if not isinstance(model, TransformerVictim):
            return dict(self._white_box().get_grad(text))
        encoded = model.classifier.encode([text])
        gradients = model.classifier.token_gradients(encoded, model.log_odds(model.predict([text])[0].label or 0))
        return {"ids": torch.tensor(encoded["input_ids"]), "gradient": -gradients.cpu().numpy()}

    def _tokenize(self, inputs: Sequence[Input]) -> list[list[str]]:
        model, texts = undefended(self.wrapped)[0], list(map(self._restored, inputs))
        if not isinstance(model, TransformerVictim):
            return list(self._white_box().tokenize(texts))
        return [self.tokenizer.convert_ids_to_tokens(ids) for ids in model.classifier.encode(texts)["input_ids"]]

    def _predict(self, texts: Sequence[Input]) -> Sequence[Prediction]:
        return self.wrapped(texts)

    def _as_rows(self, predictions: Sequence[Prediction]) -> Tensor:
        if not getattr(undefended(self.wrapped)[0], "has_fixed_classes", True):
            raise InputError(
                "the victim returns classes, not numbers for each; give it a list `class_names` of them all"
            )
        rows = np.full((len(predictions), len(self.class_names)), _IMPOSSIBLE, dtype=np.float32)
        for row, prediction in zip(rows, predictions, strict=True):
            if prediction.log_probs is not None:
                row[:] = prediction.log_probs
            elif (label := self.true_class if prediction.rejected else prediction.label) is not None:
                row[label], self.has_rejected = 0, self.has_rejected or prediction.rejected
            else:
                raise InputError(
                    "the defence rejected a text, which TextAttack has no way to show; "
                    "attack it with benchmark(), or with one of this package's recipes"
                )
        return torch.from_numpy(rows)

    def _source(self) -> Any:
        model = undefended(self.wrapped)[0]
        return model.classifier if isinstance(model, TransformerVictim) else getattr(model, "model", model)

    def _white_box(self) -> Any:
        if getattr(type(source := self._source()), "get_grad", ModelWrapper.get_grad) is ModelWrapper.get_grad:
            raise InputError(f"the attack needs gradients, which a {type(source).__name__} does not give")
        return source

    def _restored(self, text: Input) -> Input:
        fields: Sequence[str] = fields_of(text)
        for defense in undefended(self.wrapped)[1]:
            fields = [restoration.text for restoration in defense.restore(fields)]
        return as_input(fields)


@contextmanager
def attacking(goal: Any, true_class: int, wrapper: Any = None) -> Iterator[None]:
    """While one example is attacked: the wrapper knows its class, and the goal remembers no random answer."""
    wrapper = wrapper or goal.model
    if not isinstance(wrapper, VictimWrapper):
        yield
        return
    goal.use_cache = goal.use_cache and not wrapper.wrapped.is_random
    before, wrapper.true_class = wrapper.true_class, true_class
    try:
        yield
    finally:
        wrapper.true_class = before
        if wrapper.has_rejected:
            # Those rows hold for this example's class alone.
            goal.clear_cache()
