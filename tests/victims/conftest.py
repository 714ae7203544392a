import pytest

from textattack_disp.run.victim import AuditedModel, FirstTexts
from textattack_disp.victims.limits import Limits
from textattack_disp.victims.scores import ScoreOptions


@pytest.fixture
def waits(monkeypatch):
    """The seconds that would have been slept."""
    monkeypatch.setattr("time.sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def tried(waits):
    """A model as a run holds it, after its first texts."""

    def tried(model, cache=None, labels=("ham", "spam"), **limits):
        subject = AuditedModel(model, ScoreOptions(), Limits(**limits), cache)
        subject.try_on(FirstTexts([f"{word} {n}" for word in ("hello", "prize") for n in range(12)], None, [labels]))
        return subject

    return tried
