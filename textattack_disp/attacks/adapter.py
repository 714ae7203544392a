"""What an attack may see of a victim, in the form that TextAttack wants of a model."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from cachetools import LRUCache
from textattack.goal_functions import GoalFunction, TargetedClassification, UntargetedClassification
from textattack.models.wrappers import ModelWrapper
from torch import Tensor

from textattack_disp.defenses.defended import Defended
from textattack_disp.defenses.rewriter import Chain, NoDefense, Rewriter
from textattack_disp.errors import InputError
from textattack_disp.papers.latent.gradient import VictimGradient
from textattack_disp.victims.base import Goal, Input, Prediction, Victim, as_input, fields_of
from textattack_disp.victims.loading import as_victim
from textattack_disp.victims.scores import SMALLEST_PROBABILITY, ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim

_IMPOSSIBLE = math.log(SMALLEST_PROBABILITY)
# TextAttack wants a row's softmax to add up to 1 within 1e-6, which float32 misses with more classes.
_MAX_FLOAT32_CLASSES = 64
_MAX_FINDINGS = 256

_findings: WeakKeyDictionary[Victim, LRUCache[Any, Any]] = WeakKeyDictionary()


class VictimWrapper(ModelWrapper):
    """All that an attack may use: queries, the token limit, perhaps a gradient, and perhaps the bare model.

    It returns log-probabilities, a row a text, which TextAttack cannot misread.
    """

    true_class: int | None = None
    """That of the example under attack. A rejected text shows as surely this class: the worst that a search can see."""
    goal: Goal | None = None
    """Set while a search reads no scores. A defence may then reject a miss without finishing its work on it."""
    last_error: Exception | None = None
    """By this a benchmark tells a failed call from a fault of the attack's own."""

    def __init__(self, victim: Victim) -> None:
        self._victim = bare = victim
        rewriters = []
        while isinstance(bare, Defended):
            rewriters += [bare.defense] if isinstance(bare.defense, Rewriter) else []
            bare = bare.victim
        self._bare, self._rewriter = bare, reduce(Chain, rewriters) if rewriters else NoDefense()
        self._source: Any = bare.classifier if isinstance(bare, TransformerVictim) else getattr(bare, "model", bare)
        # `Attack.cuda_()` looks for models among a wrapper's own attributes.
        self._model = getattr(self._source, "model", self._source)

    @property
    def class_names(self) -> list[str]:
        """The names of the columns."""
        return self._victim.class_names

    @property
    def has_scores(self) -> bool:
        """False for a victim that has answered with classes alone. Its rows are then one-hot."""
        return self._victim.has_scores

    @property
    def is_random(self) -> bool:
        """Whether two answers for one text may differ. A victim may show that in the middle of a search."""
        return self._victim.is_random or self._bare.is_random

    @property
    def token_limit(self) -> int | None:
        """The most tokens of a text that the model reads, where that is known."""
        return self._bare.token_limit

    @property
    def findings(self) -> LRUCache[Any, Any]:
        """Where a search notes what it found, for later ones against the same victim."""
        return _findings.setdefault(self._victim, LRUCache(_MAX_FINDINGS))

    @property
    def model(self) -> Any:
        """The user's own model. TextAttack reads it to check that a goal suits it."""
        return self._model

    @property
    def tokenizer(self) -> Any:
        """The model's tokenizer, if it has one."""
        return self._source.tokenizer

    def __call__(self, text_input_list: Sequence[Input], **_: Any) -> Tensor:
        """Scores strings, or tuples of two for pairs."""
        try:
            return self._as_rows(self._predict(text_input_list))
        except Exception as error:
            self.last_error = error
            raise

    def as_victim(self) -> Any:
        """The victim whole, for a defence or a benchmark, unless a subclass scores texts in its own way."""
        return self._victim if type(self).__call__ is VictimWrapper.__call__ else self

    def bare_model(self) -> "VictimWrapper | None":
        """The model without its defences, to transfer from. None if it has none."""
        return None if self._bare is self._victim else VictimWrapper(self._bare)

    def gradient(self, surrogate: Victim | None = None) -> VictimGradient | None:
        """The model's gradient or a surrogate's, if it gives one. It passes a defence as if that changed nothing."""
        model = surrogate or self._bare
        if isinstance(model, TransformerVictim) and model.has_scores and model.classifier.tokenizer.is_fast:
            model.reader.check()
            return VictimGradient(model, self._rewriter.restore)
        return None

    def get_grad(self, text_input: Input) -> dict[str, Any]:
        """The gradient at each token's embedding that leads away from the predicted class, behind any defence."""
        model, text = self._bare, self._restored(text_input)
        if not (isinstance(model, TransformerVictim) and model.has_scores):
            return dict(self._white_box().get_grad(text))
        encoded = model.classifier.encode([text])
        gradients = model.classifier.token_gradients(encoded, model.log_odds(model.predict([text])[0].label or 0))
        return {"ids": torch.tensor(encoded["input_ids"]), "gradient": -gradients.cpu().numpy()}

    def _tokenize(self, inputs: Sequence[Input]) -> list[list[str]]:
        texts = list(map(self._restored, inputs))
        if not isinstance(self._bare, TransformerVictim):
            return list(self._white_box().tokenize(texts))
        return [self.tokenizer.convert_ids_to_tokens(ids) for ids in self._source.encode(texts)["input_ids"]]

    def _predict(self, texts: Sequence[Input]) -> Sequence[Prediction]:
        if self.goal and self.true_class is not None and self.as_victim() is self._victim:
            hits: Sequence[Prediction] = self._victim.predict_hits(texts, self.goal)
            return hits
        return self._victim(texts)

    def _as_rows(self, predictions: Sequence[Prediction]) -> Tensor:
        if not getattr(self._bare, "has_fixed_classes", True):
            raise InputError(
                "the victim returns classes, not numbers for each; give it a list `class_names` of them all"
            )
        classes = len(self.class_names)
        rows = np.full((len(predictions), classes), _IMPOSSIBLE, "f4" if classes <= _MAX_FLOAT32_CLASSES else "f8")
        for row, prediction in zip(rows, predictions, strict=True):
            if prediction.log_probs is not None:
                row[:] = prediction.log_probs
            elif (label := self.true_class if prediction.rejected else prediction.label) is not None:
                row[label] = 0
            else:
                raise InputError(
                    "the defence rejected a text, which TextAttack has no way to show; "
                    "attack it with benchmark(), or with one of this package's recipes"
                )
        return torch.from_numpy(rows)

    def _white_box(self) -> Any:
        if getattr(type(self._source), "get_grad", ModelWrapper.get_grad) is ModelWrapper.get_grad:
            raise InputError(f"the attack needs gradients, which a {type(self._source).__name__} does not give")
        return self._source

    def _restored(self, text: Input) -> Input:
        return as_input([restoration.text for restoration in self._rewriter.restore(fields_of(text))])


def as_wrapper(model: Any) -> VictimWrapper:
    """Any model as our own wrapper, whose rows are always log-probabilities."""
    return model if isinstance(model, VictimWrapper) else VictimWrapper(as_victim(model, ScoreOptions()))


def classification_goal(model: Any, target_class: int | None, **options: Any) -> GoalFunction:
    """The goal of reaching a class, or any wrong one."""
    if target_class is None:
        return UntargetedClassification(model, **options)
    if (classes := len(getattr(model, "class_names", ()))) and not 0 <= target_class < classes:
        raise InputError(f"the target class is {target_class}, and the victim's run from 0 to {classes - 1}")
    return TargetedClassification(model, target_class=target_class, **options)


@contextmanager
def attacking(goal: Any, true_class: int, wrapper: Any = None) -> Iterator[None]:
    """While one example is attacked: the wrapper knows its class, and the goal remembers no random answer."""
    wrapper = wrapper or goal.model
    if not isinstance(wrapper, VictimWrapper):
        yield
        return
    goal.use_cache = goal.use_cache and not wrapper.is_random
    before, wrapper.true_class = wrapper.true_class, true_class
    try:
        yield
    finally:
        wrapper.true_class = before
        # The row of a rejected text holds for this example's class alone.
        goal.clear_cache()
