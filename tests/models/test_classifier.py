import pickle
from dataclasses import replace

import numpy as np
import torch

from textattack_disp.models.classifier import load_classifier


def test_a_text_is_cut_only_past_the_token_limit(tiny_classifier):
    classifier = load_classifier(str(tiny_classifier))
    assert classifier.token_limit == replace(classifier, max_length=1000).token_limit == 64
    short = pickle.loads(pickle.dumps(replace(classifier, max_length=6)))
    logits, are_cut = short.read(["good " * 3, "good " * 4, "good " * 4 + "dull"])
    assert (short.token_limit, are_cut) == (6, [False, False, True])
    np.testing.assert_allclose(logits[2], classifier.logits(["good " * 4])[0], atol=1e-6)
    assert short.read([("good film", "dull"), ("good film", "dull cast")])[1] == [False, True]


def test_a_layer_that_is_exchanged_between_calls_is_used(tiny_classifier):
    classifier = load_classifier(str(tiny_classifier))
    assert classifier.logits(["good"]).shape == (1, 2)
    classifier.model.classifier = torch.nn.Linear(classifier.model.config.hidden_size, 5)
    assert classifier.logits(["good"]).shape == (1, 5)


def test_a_config_without_the_settings_that_transformers_5_dropped(tiny_classifier):
    classifier = load_classifier(str(tiny_classifier))
    before = replace(classifier).logits(["a good film"])
    for name in ("pruned_heads", "is_decoder", "position_embedding_type"):
        vars(classifier.model.config).pop(name, None)
    assert classifier.logits(["a good film"]).tolist() == before.tolist()
