"""Each warning is raised by a planted fault, and by nothing sound."""

import pytest

BOTH = ["transfer", "adaptive"]


@pytest.fixture
def checks(bench, mine, tmp_path):
    def run(model="logits", defense="unchanged", **changes):
        options = {"attacks": ["disp-swap"], "defenses": ["none", mine(defense)], "limit": 30} | changes
        summary = bench(tmp_path / "run", model=mine(model), **options)
        return {warning["check"] for warning in summary["warnings"]}

    return run


def test_a_sound_model_and_sound_defences_raise_none(checks, mine):
    defenses = ["none", "sc", mine("unchanged")]
    assert checks(attacks=["disp-swap", "deepwordbug"], defenses=defenses, threat=BOTH, query_budget=1000) == set()


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ({"model": "saturated"}, "stalled-scores"),
        ({"model": "flattened"}, "stalled-scores"),
        ({"model": "noisy"}, "unstable-outputs"),
        ({"defense": "shuffling"}, "unstable-outputs"),
        ({"query_budget": 3}, "budget"),
        ({"defense": "blanking"}, "clean-loss"),
        ({"model": "backwards"}, "labels"),
        ({"model": "picky", "retries": 0}, "unanswered"),
        ({"model": "classes", "attacks": ["deepwordbug"], "limit": 5}, "no-scores"),
    ],
)
def test_a_planted_fault_is_named(checks, fault, check):
    assert check in checks(**fault)


def test_a_defence_that_only_misleads_the_search_is_named(checks, tmp_path):
    # It shows the search's probes as unimportant exactly where they matter, and mends nothing.
    with (tmp_path / "mine.py").open("a") as file:
        file.write(
            "from tests.toys import PRAISE\n"
            "masks = lambda text: '[UNK]' in text and sum(word in PRAISE for word in text.split()) == 1\n"
            "masking = lambda texts: ['good ' * 5 if masks(text) else text for text in texts]\n"
        )
    assert "weak-adaptive" in checks(defense="masking", attacks=["deepwordbug"], threat=BOTH, query_budget=21)
