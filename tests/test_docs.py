import json
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("textattack_disp/shipped/*/README.md"))]
SAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("name", SAMPLES)
def test_python_samples_run(name, defenses, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(SAMPLES[name], {})


def test_the_guide_leads_from_a_csv_to_a_report(cli, tmp_path, monkeypatch):
    guide = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"`([\w.]+)`:\n\n```\w+ file\n(.*?)```", guide, re.DOTALL):
        Path(name).write_text(content, encoding="utf-8")
    commands = re.findall(r"^textattack-disp (.*)", guide.replace("\\\n", ""), re.MULTILINE)
    assert [cli(*shlex.split(command))[0] for command in commands] == [0, 0, 0]
    bare, defended = json.loads(Path("run/summary.json").read_text())["defenses"][:2]
    assert defended["mean_accuracy"] > bare["mean_accuracy"]
    assert "mine.py:respell" in Path("run/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
