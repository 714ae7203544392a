"""DISP with one part made ideal or left out, which shows where its loss lies. For one perturbation a text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

import torch
from transformers import AutoModelForMaskedLM

from textattack_disp import TransformerWrapper
from textattack_disp.models.encoder import Encoder, Window, language_head
from textattack_disp.models.hub import Source, load_pretrained
from textattack_disp.models.runtime import for_inference
from textattack_disp.papers.disp.defense import Disp, estimator_window
from textattack_disp.results.counts import count
from textattack_disp.results.trials import Trial
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.text.perturbations import perturb_text
from textattack_disp.text.words import find_words

DISP_G = "DISP_G"
RANDOM_PLACE = "no attack, a random word deleted"

# A clean text, and the word of it that an attack changed.
Gap = tuple[str, Edit]
Filler = Callable[[Sequence[Gap]], list[str]]


def with_true_words(undefended: Sequence[Trial], defended: Sequence[Trial]) -> Iterator[Trial]:
    """The paper's DISP_G. Each text ends as the original or as the attacked one, whose predictions are both known."""
    found = {(trial.attack, trial.example): count(trial).found for trial in defended}
    for trial in undefended:
        if found[trial.attack, trial.example]:
            trial = replace(trial, restored=trial.original, prediction=trial.clean_prediction)
        yield replace(trial, defense=DISP_G)


def with_true_places(
    undefended: Sequence[Trial], victim: TransformerWrapper, name: str, fill: Filler
) -> Iterator[Trial]:
    gaps = [[(trial.original[0], edit) for edit in trial.attack_edits[0]] for trial in undefended]
    words = iter(fill([gap for own in gaps for gap in own]))
    texts = [
        apply_edits(trial.original[0], [replace(edit, after=next(words)) for _, edit in own])
        for trial, own in zip(undefended, gaps, strict=True)
    ]
    return _judged(undefended, victim, name, texts)


def with_random_deletions(undefended: Sequence[Trial], victim: TransformerWrapper) -> Iterator[Trial]:
    texts = [perturb_text(trial.original[0], lambda *_: "", 1, Random(trial.example))[0] for trial in undefended]
    return _judged(undefended, victim, RANDOM_PLACE, texts)


def fillers(disp: Disp, encoder: Source) -> dict[str, Filler]:
    """The masked LM is the estimator's own encoder, untuned. It sees the same window, and needs no word vectors."""
    model, tokenizer = load_pretrained(AutoModelForMaskedLM, encoder)
    reader, head = Encoder(for_inference(model), tokenizer), language_head(model)
    pieces = [tokenizer.decode(piece).strip() for piece in range(len(tokenizer))]
    not_words = torch.tensor([not piece.isalpha() for piece in pieces], device=reader.device)

    def estimated(gaps: Sequence[Gap]) -> list[str]:
        return disp.nearest(disp.estimate(_windows(disp.estimator.encoder, gaps)))

    @torch.inference_mode()
    def likeliest(gaps: Sequence[Gap]) -> list[str]:
        words: dict[int, str] = {}
        for rows, states in reader.read(_windows(reader, gaps)):
            best = head(states)[:, : len(pieces)].masked_fill(not_words, -torch.inf).argmax(dim=1)
            words.update(zip(rows, (pieces[piece] for piece in best), strict=True))
        return [words[row] for row in range(len(gaps))]

    return {
        "true place, the estimator's word": estimated,
        "true place, the masked LM's word": likeliest,
        "true place, word deleted": lambda gaps: [""] * len(gaps),
    }


def _windows(encoder: Encoder, gaps: Sequence[Gap]) -> list[Window]:
    windows = []
    for text, edit in gaps:
        words = find_words(text)
        index = next(index for index, word in enumerate(words) if word.end > edit.start)
        windows.append(estimator_window(encoder, text, words, index))
    return windows


def _judged(trials: Sequence[Trial], victim: TransformerWrapper, name: str, texts: Sequence[str]) -> Iterator[Trial]:
    for trial, text, prediction in zip(trials, texts, victim(texts).argmax(dim=1).tolist(), strict=True):
        yield replace(trial, defense=name, restored=(text,), prediction=prediction)
