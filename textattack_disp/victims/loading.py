"""Any model that a user has, as a victim."""

import os
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.user_code import load_object, user_file
from textattack_disp.victims.base import Victim
from textattack_disp.victims.function import FunctionVictim
from textattack_disp.victims.scores import ScoreOptions


def as_victim(model: Any, reading: ScoreOptions) -> Victim:
    """`model` is a hub name, a folder, `file.py:name` or an object. A victim that is given is never changed."""
    if isinstance(model, str | Path):
        if path := user_file(str(model)):
            return as_victim(load_object(path, str(model)), reading)
        if any(map(os.path.isfile, (model, str(model).rpartition(":")[0]))):
            raise InputError(
                f"{model} is a file, and loading one can run any code. Load it yourself in a Python file, as with "
                "`model = joblib.load(...)` in load.py, and give --model load.py:model. "
                "For a Hugging Face model, give its folder"
            )
        from textattack_disp.victims.transformer import TransformerVictim

        return TransformerVictim.from_pretrained(model, reading)
    model = model.as_victim() if hasattr(model, "as_victim") else model
    if isinstance(model, Victim):
        return model if reading == ScoreOptions() else model.reread(reading)
    if parts := transformer_parts(model):
        from textattack_disp.models.classifier import Classifier
        from textattack_disp.victims.transformer import TransformerVictim

        classifier = Classifier(*parts, max_length=getattr(model, "_preprocess_params", {}).get("max_length"))
        return TransformerVictim(classifier, reading, getattr(model, "_postprocess_params", {}))
    return FunctionVictim(model, reading)


def transformer_parts(model: Any) -> tuple[Any, Any] | None:
    """The classifier and tokenizer of a pair of them, a pipeline, or TextAttack's wrapper. A subclass runs as it is."""
    if isinstance(model, tuple) and len(model) == 2 and hasattr(model[0], "config"):
        return model
    kind = type(model).__module__.partition(".")[0], type(model).__name__
    if kind == ("transformers", "TextClassificationPipeline") or (
        kind == ("textattack", "HuggingFaceModelWrapper")
        and type(model.model).__name__.endswith("ForSequenceClassification")
    ):
        return model.model, model.tokenizer
    return None
