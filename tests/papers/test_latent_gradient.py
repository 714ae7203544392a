import pytest
import torch

from textattack_disp import TransformerWrapper, load_defense
from textattack_disp.papers.latent.base import SoftDecoding
from textattack_disp.papers.latent.gradient import Aim, VictimGradient
from textattack_disp.papers.latent.steps import Move, step

WORDS = ["good", "dull", "film", "cast"]


def test_it_is_the_straight_through_estimator(tiny_classifier):
    victim = TransformerWrapper.from_pretrained(tiny_classifier)
    z = torch.tensor([[2.0, 1, 0, 0], [0, 0, 3, 1]], requires_grad=True)
    gradient, aim = VictimGradient(victim.as_victim(), load_defense("none").restore), Aim(1, towards=False)
    soft = SoftDecoding("good film", [(0, 4), (5, 9)], WORDS, z.softmax(dim=1))
    ours = gradient.through(soft, gradient.at_tokens([soft.text], aim), z)

    table = victim.model.get_input_embeddings()
    mixed = z.softmax(dim=1) @ table(torch.tensor(victim.tokenizer.convert_tokens_to_ids(WORDS)))
    embedded = table(torch.tensor(victim.tokenizer("good film").input_ids))
    embedded = embedded + torch.nn.functional.pad(mixed - mixed.detach(), (0, 0, 1, 1))
    logits = victim.model(inputs_embeds=embedded[None]).logits[0]
    assert ours.abs().max() > 1e-4
    torch.testing.assert_close(ours, torch.autograd.grad(logits[0] - logits[1], z)[0], atol=1e-6, rtol=1e-3)


def test_behind_a_defence_it_is_the_victims_on_the_restored_text(tiny_classifier):
    victim, aim = TransformerWrapper.from_pretrained(tiny_classifier), Aim(0, towards=True)
    defended, bare = (
        VictimGradient(victim.as_victim(), load_defense(name).restore).at_tokens([text], aim)
        for name, text in (("sc", "lovvely film"), ("none", "lovely film"))
    )
    torch.testing.assert_close(defended.gradients, bare.gradients)
    assert defended.offsets.tolist() == [[0, 7], [8, 12]]


def test_a_step_is_signed_and_projected():
    gradient = torch.tensor([[3.0, -0.1], [1.0, 1.0], [-1.0, 1.0]])
    first = step(Move(torch.zeros(3, 2)), gradient, [0], size=0.2, radius=0.3, max_rows=2)
    second = step(first, gradient, [0, 2], size=0.2, radius=0.3, max_rows=2)
    assert first.offset.flatten().tolist() == pytest.approx([0.2, -0.2, 0, 0, 0, 0])
    assert second.offset.flatten().tolist() == pytest.approx([0.3, -0.3, 0, 0, -0.2, 0.2])
    assert int(step(second, gradient, [1], 0.2, 0.3, max_rows=2).offset.any(dim=1).sum()) == 2
