import pytest
import torch

from textattack_disp import InputError
from textattack_disp.models.classifier import Classifier, load_classifier
from textattack_disp.models.precision import check_precision, default_precision, has_fast_bfloat16, has_int8


def test_without_torchs_private_operators_only_int8_is_lost(tiny_classifier, monkeypatch, request):
    loaded = load_classifier(str(tiny_classifier))
    exact = loaded.logits(["a good film"])
    for namespace in ("onednn", "mkldnn"):
        monkeypatch.setattr(torch.ops, namespace, object())
    has_int8.cache_clear()
    request.addfinalizer(has_int8.cache_clear)
    assert default_precision() == "fp32"
    with pytest.raises(InputError, match=r"int8 cannot run here.*use bf16 or fp32"):
        check_precision("int8")
    for precision, tolerance in (("fp32", 1e-5), ("bf16", 0.05)):
        frozen = Classifier(loaded.model, loaded.tokenizer, precision, is_frozen=True)
        assert frozen.logits(["a good film"]) == pytest.approx(exact, abs=tolerance)


def test_emulated_bfloat16_is_not_fast(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert not has_fast_bfloat16()
