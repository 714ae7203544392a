"""What every run folder that an earlier release wrote must pass."""

import json

import pytest

from textattack_disp import Run


def is_interval(name):
    return name.endswith("interval")


def assert_opens_whole(cli, copy, stored, has_changed):
    """The copy reports every figure of the stored summary, but for those whose names `has_changed` picks."""
    assert cli("report", copy)[0] == 0
    old, new = json.loads((stored / "summary.json").read_text()), Run(copy).summary
    assert new["complete"]
    for part in old.keys() & {"cells", "defenses", "comparisons"}:
        for before, after in zip(old[part], new[part], strict=True):
            for name, value in before.items():
                if not has_changed(name):
                    assert after[name] == (value if name in ("classes", "attacks") else pytest.approx(value)), name
