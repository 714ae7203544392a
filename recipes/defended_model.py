"""For `textattack attack --model-from-file recipes/defended_model.py`: an adaptive attack on a defended model."""

import os

from textattack_disp import DefendedModelWrapper, TransformerWrapper, load_defense

victim = TransformerWrapper.from_pretrained(
    os.environ.get("MODEL", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
)
model = DefendedModelWrapper(victim, load_defense(os.environ.get("DEFENSE", "mend")))
