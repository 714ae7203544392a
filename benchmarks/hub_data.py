"""The data folder's labelled files, made from the Hugging Face hub."""

import gzip
import json
from pathlib import Path

from textattack_disp.data.examples import read_examples
from textattack_disp.files import replacing

HUB_SETS = {
    "sst2": "stanfordnlp/sst2",
    "imdb": "stanfordnlp/imdb",
    "cola": "nyu-mll/glue:cola",
    "ag_news": "fancyzhx/ag_news",
}


def download(name: str, folder: Path) -> Path:
    """`name` is `<set>/<split>.jsonl.gz`."""
    path = folder / name
    if path.parent.name not in HUB_SETS:
        raise SystemExit(f"{name} is not on the hub. Set TEXTATTACK_DISP_DATA to the folder of docs/guide-papers.md.")
    if not path.exists():
        examples = read_examples(HUB_SETS[path.parent.name], split=path.name.removesuffix(".jsonl.gz"))
        lines = "".join(json.dumps({"text": example.texts[0], "label": example.label}) + "\n" for example in examples)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(gzip.compress(lines.encode(), mtime=0))
    return path
