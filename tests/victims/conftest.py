import pytest

from textattack_disp.run.victim import Probe, Subject
from textattack_disp.victims.limits import Limits
from textattack_disp.victims.scores import Reading


@pytest.fixture
def waits(monkeypatch):
    """The seconds that would have been slept."""
    monkeypatch.setattr("time.sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def tried(waits):
    """A model as a run holds it, after its first texts."""

    def tried(model, cache=None, labels=("ham", "spam"), **limits):
        subject = Subject(model, Reading(), Limits(**limits), cache)
        subject.try_on(Probe([f"{word} {n}" for word in ("hello", "prize") for n in range(12)], None, [labels]))
        return subject

    return tried
