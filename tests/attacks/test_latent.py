"""The token-level latent attack, on the hub's models."""

from collections import OrderedDict

import pytest
import torch
import transformers

from tests import toys
from textattack_disp import DefendedModelWrapper, InputError, TransformerWrapper
from textattack_disp.attacks import LatentFGSM, LatentPGD
from textattack_disp.attacks.attacked_text import succeeded
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import apply_edits

TEXT = "An Odd,  slight little story that somehow works in the end."


def flipped(attack, text=TEXT, label=1):
    result = attack.attack(text, label).perturbed_result
    assert succeeded(result)
    return result.attacked_text


def test_a_success_is_true_minimal_and_leaves_the_rest_alone(victim):
    found = flipped(LatentPGD.build(victim, seed=0))
    edits = edits_between(TEXT, found.text)
    assert 1 <= len(edits) <= 2
    assert all(edit.before.isalpha() and edit.after.replace("-", "").isalpha() for edit in edits)
    shorter = [apply_edits(TEXT, set(edits) - {edit}) for edit in edits]
    assert victim([found.text, *shorter]).argmax(dim=1).tolist() == [0] + [1] * len(edits)
    assert 0 < found.attack_attrs["epsilon"] <= 0.8


def test_a_fixed_epsilon_bounds_the_step(victim):
    assert flipped(LatentFGSM.build(victim, epsilon=0.5, constraints=[])).attack_attrs["epsilon"] == 0.5
    assert LatentPGD.build(victim, epsilon=1e-4).attack(TEXT, 1).perturbed_text() == TEXT


def test_success_is_judged_through_the_defence(victim, defenses):
    model = DefendedModelWrapper(victim, defenses["channel"])
    assert model([flipped(LatentPGD.build(model, constraints=[])).text]).argmax() == 0


def test_a_flip_that_a_fresh_query_does_not_repeat_is_no_success(victim):
    seen = set()

    def fickle(texts):
        scores = [[float(text != TEXT and text not in seen), 0.5] for text in texts]
        seen.update(texts)
        return scores

    attack = LatentFGSM.build(toys.wrap(fickle), surrogate=victim, constraints=[])
    assert not succeeded(attack.attack(TEXT, 1).perturbed_result)
    assert len(seen) > 5


def test_a_victim_without_gradients_needs_a_surrogate(victim):
    service = toys.wrap(lambda texts: victim(texts).tolist())
    with pytest.raises(InputError, match="surrogate"):
        LatentPGD.build(service)
    assert service([flipped(LatentPGD.build(service, surrogate=victim, constraints=[])).text]).argmax() == 0


@pytest.mark.parametrize(
    ("name", "family"), [("FacebookAI/roberta-base", "Roberta"), ("google-bert/bert-base-cased", "Bert")]
)
def test_with_another_tokenizer_the_gradient_leads_to_a_target(name, family):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = getattr(transformers, f"{family}Config")(len(tokenizer), **sizes, num_labels=3, initializer_range=0.2)
    torch.manual_seed(0)
    model = TransformerWrapper(getattr(transformers, f"{family}ForSequenceClassification")(config).eval(), tokenizer)
    texts = [row["text"].capitalize() for row in toys.reviews(6)]
    target = int(model(texts).mean(dim=0).argmin())

    def reached(**options):
        attack = LatentFGSM.build(model, target_class=target, constraints=[], seed=0, **options)
        return model([attack.attack(text, 0).perturbed_text() for text in texts])[:, target].mean()

    assert reached() > reached(random_signs=True) >= model(texts)[:, target].mean()


def test_the_budget_holds_and_a_pairs_first_text_stays(victim):
    asked = []
    counted = toys.wrap(lambda texts: asked.extend(texts) or victim(texts))
    attack = LatentPGD.build(counted, surrogate=victim, constraints=[])
    attack.goal_function.query_budget, attack.goal_function.allow_skip = 6, False
    asked.clear()
    result = attack.attack(OrderedDict(premise="A warm film.", hypothesis="It is a wonderful, moving story."), 1)
    assert 1 < len(asked) <= 6
    assert result.perturbed_result.attacked_text.tokenizer_input[0] == "A warm film."


def test_no_text_breaks_it(tiny_classifier, awkward_texts):
    model = TransformerWrapper.from_pretrained(tiny_classifier)
    attack = LatentFGSM.build(model, constraints=[])
    for text in (text[:200] for text in awkward_texts):
        result = attack.attack(text, label := int(model([text]).argmax()))
        assert succeeded(result.perturbed_result) == (model([result.perturbed_text()]).argmax() != label)
        assert all(result.diff_color("file")) or not text
