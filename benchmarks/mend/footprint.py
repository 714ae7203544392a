"""The light package's size, `mend`'s peak memory, and its processor time as one text of nothing but disguises grows.

python -m benchmarks.mend.footprint
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.common import sample_texts, save_result
from benchmarks.mend.families import FAMILIES, HELD_OUT
from benchmarks.mend.measures import stamp
from textattack_disp import load_defense
from textattack_disp.text.limits import MAX_CHARACTERS

LITE = Path(__file__).parents[2] / "lite"
LENGTHS = (10_000, 100_000, MAX_CHARACTERS)
_PEAK_MEMORY = """
import sys
from textattack_disp import load_defense
load_defense("mend", language=sys.argv[1]).restore(sys.stdin.read().splitlines())
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
"""


def all_disguises(characters: int, rng: Random) -> str:
    """Every word disguised, each in a way drawn afresh."""
    words = [
        word for word in " ".join(sample_texts("sst2/test.jsonl.gz", 1821)).split() if word.isalpha() and len(word) > 3
    ]
    parts, size, families = [], 0, [*FAMILIES.values(), *HELD_OUT.values()]
    while size < characters:
        parts.append(rng.choice(families)(rng.choice(words), rng) or "")
        size += len(parts[-1]) + 1
    return " ".join(parts)[:characters]


def peak_megabytes(language: str) -> float:
    lines = "\n".join([*sample_texts("offensive/test.jsonl.gz", 300), all_disguises(5000, Random(0))])
    command = [sys.executable, "-Xutf8", "-c", _PEAK_MEMORY, language]
    return int(subprocess.run(command, input=lines.encode(), check=True, capture_output=True).stdout) * 1024 / 1e6


def installed_megabytes() -> float:
    """A new environment with `lite/` in it, pip and compiled files included."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([Path(folder) / "bin" / "pip", "install", "--quiet", LITE], check=True, env=_without_our_path())
        return sum(path.lstat().st_size for path in (Path(folder) / "lib").rglob("*")) / 1e6


def _without_our_path() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def growth() -> list[dict[str, float]]:
    defense, rng, rows = load_defense("mend"), Random(1), []
    defense.restore([all_disguises(10_000, rng)])
    for length in LENGTHS:
        text, start = all_disguises(length, rng), time.process_time()
        defense.restore([text])
        rows.append({"characters": length, "seconds_per_100000": (time.process_time() - start) * 1e5 / length})
    return rows


if __name__ == "__main__":
    result = {
        **stamp(),
        "installed_megabytes": installed_megabytes(),
        "peak_megabytes": {language: peak_megabytes(language) for language in ("en", "es", "fr", "de", "pt")},
        "growth": growth(),
    }
    print(result)
    save_result("mend-footprint", result)
