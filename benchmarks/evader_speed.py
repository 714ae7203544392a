"""An audit with `evader` alone against the import of TextAttack, each in a new process. Run it on an idle machine."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from benchmarks.common import ratio, save_result

REPEATS, ROWS = 3, 100
# Any look-up of a host ends the process, and so the benchmark.
_AUDIT = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.getaddrinfo", "socket.connect") and os._exit(9))
from benchmarks.common import data_file
from benchmarks.evader_filters import word_tfidf
from textattack_disp import audit
data = data_file("sms_spam/test.jsonl.gz")
audit(word_tfidf("sms_spam"), data, attacks="evader", only_class=1, limit={rows}, out=sys.argv[1], {options})
"""
AUDITS = {"no defence": "defenses='none'", "the default defences": ""}


def seconds(code: str) -> float:
    """With empty caches, so that a model which was fetched earlier cannot hide a download."""
    with TemporaryDirectory() as folder:
        caches = {"HF_HOME": f"{folder}/hub", "TEXTATTACK_DISP_CACHE": f"{folder}/cache"}
        start = time.perf_counter()
        command = [sys.executable, "-c", code, f"{folder}/run"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | caches)
        return time.perf_counter() - start


def main() -> None:
    imports, audits = [], {name: list[float]() for name in AUDITS}
    for _ in range(REPEATS):
        imports.append(seconds("import textattack"))
        for name, options in AUDITS.items():
            audits[name].append(seconds(_AUDIT.format(rows=ROWS, options=options)))
    rows = [{"audit": name, "seconds": times, **ratio(times, imports)} for name, times in audits.items()]
    print(*rows, sep="\n")
    save_result("evader-speed", {"attacked": ROWS, "import_seconds": imports, "rows": rows})


if __name__ == "__main__":
    main()
