from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel

from tests import toys
from textattack_disp.models.encoder import Encoder, forget_windows
from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.runtime import batches_by_length, for_inference
from textattack_disp.text.words import find_words


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    model, tokenizer = load_pretrained(AutoModel, Source(str(tiny_encoder)), may_lack="pooler")
    return Encoder(for_inference(model), tokenizer)


def windows_of(encoder, text):
    return encoder.word_windows(text, [(word.start, word.end) for word in find_words(text)])


@given(st.lists(st.sampled_from([*toys.WORDS, "xyzzy", "q" * 30, "....."]), max_size=300))
def test_every_word_of_a_long_text_is_read_once(encoder, words):
    windows = windows_of(encoder, " ".join(words))
    read = [window.ids[start:end] for window in windows for start, end in window.spans]
    assert read == [encoder.pieces(word)[:8] for word in words if word.isalpha()]
    assert all(len(window.ids) <= 64 for window in windows)


def test_windows_overlap(encoder):
    first, second, *_ = windows_of(encoder, "good film " * 100)
    assert len(first.ids) - first.spans[-1][1] > 10
    assert second.spans[0][0] > 10


def test_padding_does_not_change_a_state(encoder):
    [short], [long] = windows_of(encoder, "good film"), windows_of(encoder, "the cast was really good")
    torch.testing.assert_close(encoder([short, long])[:2], encoder([short]), atol=1e-4, rtol=0)


def test_a_window_just_read_is_not_read_again(encoder, monkeypatch):
    def states(text):
        return torch.cat([found for _, found in encoder.read(windows_of(encoder, text))])

    text, passes, forward = "quite clever script " * 60, [], encoder.forward
    before = states(text + "weak")
    monkeypatch.setattr(encoder, "forward", lambda windows: passes.extend(windows) or forward(windows))
    after = states(text + "dull")
    assert passes == windows_of(encoder, text + "dull")[-1:]
    assert len(before) == len(after) == 181
    forget_windows()
    torch.testing.assert_close(after, states(text + "dull"), atol=1e-4, rtol=0)


@given(st.lists(st.integers(1, 600)))
def test_batches_hold_each_text_once_with_little_padding(lengths):
    batches = list(batches_by_length(lengths, SimpleNamespace(device=torch.device("cpu"))))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[index] for index in batch]
        assert len(sizes) * max(sizes) - sum(sizes) <= 32
