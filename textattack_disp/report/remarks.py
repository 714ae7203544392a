"""How much of a run's result rests on the built-in remarks, which only the user can tell to be harmless."""

from collections import Counter
from collections.abc import Iterable, Iterator

from textattack_disp.results.record import Record
from textattack_disp.results.trials import Trial
from textattack_disp.results.wording import counted, listed
from textattack_disp.text.asides import ASIDES

_CLEAR_SHARE = 0.1


def remarks_finding(trials: Iterable[Trial], record: Record) -> str | None:
    """None unless they took part in a clear share of the successes of the attacks that use them."""
    # An attack that counts its tries pads with nothing that has a tone.
    wins = [t for t in trials if t.outcome == "fooled" and t.tries is None and not _has_own_remarks(t.attack, record)]
    padded = [trial for trial in wins if "padding" in (trial.trick or "").split("+")]
    attacks = list(dict.fromkeys(trial.attack for trial in padded))
    total = sum(trial.attack in attacks for trial in wins)
    remarks = Counter(remark for trial in padded for remark in _added(trial))
    if not remarks or len(padded) < _CLEAR_SHARE * total:
        return None
    return (
        f"Added remarks took part in {len(padded):,} of {counted(total, 'win')} by {listed(attacks)}; the commonest is "
        f'"{remarks.most_common(1)[0][0]}" If such a remark changes the true label in your task, as it may for a '
        "writer's mood, those are no errors of the model. Then measure with remarks of your own: "
        """--attacks 'standard(phrases=["Quick note."])'."""
    )


def _has_own_remarks(attack: str, record: Record) -> bool:
    return record.attack_options.get(attack, {}).get("phrases") is not None


def _added(trial: Trial) -> Iterator[str]:
    before, after = "\n".join(trial.original), "\n".join(trial.perturbed)
    return (remark for remark in ASIDES if remark in after and remark not in before)
