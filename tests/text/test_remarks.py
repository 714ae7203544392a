import re

from textattack_disp.text.asides import ASIDES, NEUTRAL_ASIDES
from textattack_disp.text.remarks import shipped_remarks


def wording(remark):
    return tuple(re.findall(r"\w+", remark.lower()))


def test_remarks_are_many_distinct_and_not_those_of_the_attacks():
    remarks = shipped_remarks()
    wordings = set(map(wording, remarks))
    assert len(wordings) == len(remarks) >= 3600
    assert all(wordings)
    # Training on an attack's own remarks would flatter the hardened model.
    assert wordings.isdisjoint(map(wording, ASIDES + NEUTRAL_ASIDES))
