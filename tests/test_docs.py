"""The reference pages. test_guides.py runs the guides."""

import re
import shlex
from pathlib import Path

import pytest

import textattack_disp
from textattack_disp.options import OPTIONS, flag
from textattack_disp.registry.attacks import ATTACKS
from textattack_disp.registry.defenses import DEFENSES

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): page.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/*.md", "lite/README.md", "textattack_disp/shipped/*/README.md")
    for page in sorted(ROOT.glob(pattern))
}
SAMPLES = {
    f"{name}-{number}": code
    for name, text in PAGES.items()
    if not name.startswith("docs/guide")
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
}


@pytest.mark.parametrize("name", SAMPLES)
def test_python_samples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(SAMPLES[name], {})


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_commands_have_only_known_options(page, cli):
    for command in re.findall(r"(?:^|`|bin/)textattack-disp ([a-z][^`\n]*)", PAGES[page].replace("\\\n", ""), re.M):
        code, _, errors = cli(*shlex.split(command), "--help")
        assert code == 0, errors


def test_the_manual_names_every_export_attack_defence_and_option():
    manual = "".join(text for name, text in PAGES.items() if name.startswith("docs/"))
    names = [*textattack_disp.__all__, *ATTACKS.own, *DEFENSES.own, *map(flag, OPTIONS)]
    assert [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", manual)] == []
