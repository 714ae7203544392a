"""Which of `harden`'s possible parts help against synonyms that training never saw? All on SST-2's training split.

Each variant trains DistilBERT for the same few minutes. The attack takes GloVe's neighbours, which no variant trains
on; the counter-fitted synonyms are kept for the leaderboard. The victim was fine-tuned on these rows, so only the
differences between variants mean anything.
"""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any

import torch
from torch import Tensor

from benchmarks.common import PRECISION, RUNS, VICTIM, data_file, save_result
from benchmarks.other_synonyms import glove_attack
from textattack_disp import benchmark
from textattack_disp.cli.terminal import showing_progress
from textattack_disp.data.examples import read_examples
from textattack_disp.harden.alternatives import Alternatives
from textattack_disp.harden.rows import hold_out
from textattack_disp.harden.targets import Row, Targets
from textattack_disp.harden.trainer import Trainer, load_student
from textattack_disp.results.statistics import paired_difference, proportion
from textattack_disp.text.words import find_words
from textattack_disp.training.loop import training_job
from textattack_disp.training.tuning import mixed_precision
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim

FOLDER, DATA = RUNS / "hardening", "sst2/train.jsonl.gz"
BASELINE = "the search alone"
MINUTES, TRAINING_ROWS, ROWS, WORDS = 3, 4000, 200, range(12, 21)


class SearchAlone(Trainer):
    flood_level = 0.0


class FreeLB(Trainer):
    """FreeLB++ (Li et al., 2021): unbounded ascent on noise in the embeddings, learning from each step of it."""

    ascents, first_norm, step_norm = 3, 0.05, 0.03

    def backward(self, inputs: dict[str, Tensor], targets: Tensor, weight: float) -> tuple[Tensor, Tensor]:
        ids, mask = inputs["input_ids"], inputs["attention_mask"]
        table = self.model.get_input_embeddings()
        noise = self.first_norm * _unit(torch.randn_like(table(ids)) * mask[..., None])
        passes = []
        for _ in range(self.ascents):
            (embedded := table(ids) + noise).retain_grad()
            with mixed_precision():
                logits = self.model(inputs_embeds=embedded, attention_mask=mask).logits.float()
            (weight / self.ascents * self.targets.loss(logits, targets).sum()).backward()
            noise = noise + self.step_norm * _unit(embedded.grad)
            passes.append((logits, embedded))
        return passes[0]


VARIANTS: dict[str, type[Trainer]] = {BASELINE: SearchAlone, "with flooding": Trainer, "with FreeLB++": FreeLB}


def _unit(tensor: Tensor) -> Tensor:
    return torch.nn.functional.normalize(tensor.flatten(1), dim=1).view_as(tensor)


@cache
def _warm(texts: tuple[str, ...]) -> Alternatives:
    """Or the first variant would spend its minutes on looking words up for the others."""
    alternatives, words = Alternatives(), {word.text.lower() for text in texts for word in find_words(text)}
    alternatives.expect(words)
    for word in words:
        alternatives.synonyms(word, Random(0))
        alternatives.spellings(word, Random(0))
    return alternatives


def _trained(name: str, rows: list[Row], progress: Callable[..., None]) -> str:
    folder = FOLDER / "".join(filter(str.isalpha, name))
    if not (folder / "config.json").exists():
        student, targets = load_student(VICTIM), Targets(TransformerVictim.from_pretrained(VICTIM, ScoreOptions()))
        with training_job(folder, {"seed": 0}, progress) as job:
            print(
                name,
                VARIANTS[name](student, targets, _warm(tuple(row.texts[0] for row in rows))).train(
                    job, rows, 60 * MINUTES
                ),
            )
            job.save_pretrained(student.model, student.tokenizer)
    return str(folder)


def main() -> None:
    rows = [Row(example.texts, int(example.label), {}) for example in read_examples(data_file(DATA))]
    training, held_out = hold_out(rows, ROWS, seed=1, is_eligible=lambda row: len(row.texts[0].split()) in WORDS)
    data = [(row.texts[0], row.label) for row in held_out]
    found: dict[str, Any] = {}
    outcomes: dict[str, Any] = {}
    for name in ["undefended", *VARIANTS]:
        with showing_progress() as progress:
            model = (
                VICTIM if name == "undefended" else _trained(name, Random(0).sample(training, TRAINING_ROWS), progress)
            )
            options: dict[str, Any] = {
                "limit": None,
                "defenses": ["none"],
                "similarity": "none",
                "precision": PRECISION,
            }
            out = FOLDER / "runs" / "".join(filter(str.isalpha, name))
            trials = benchmark(model, data, attacks={"glove": glove_attack}, **options, out=out).trials
        trials = trials.sort_values("example")
        outcomes[name] = (trials.prediction == trials.label).to_numpy(dtype=int)
        clean = int((trials.clean_prediction == trials.label).sum())
        found[name] = proportion("clean", clean, ROWS) | proportion("accuracy", int(outcomes[name].sum()), ROWS)
        if BASELINE in outcomes and name != BASELINE:
            found[name] |= paired_difference("gain", outcomes[name] - outcomes[BASELINE])
        print(name, found[name], flush=True)
    save_result("hardening", {"victim": VICTIM, "data": DATA, "n": ROWS, "minutes": MINUTES, "variants": found})


if __name__ == "__main__":
    main()
