"""The victims and defences that the experiments need, each trained when it is first wanted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.common import RUNS, data_file, train_if_missing
from textattack_disp.files import read_json_object
from textattack_disp.models.hub import BERT, MINILM
from textattack_disp.papers.artifact import Artifact

FOLDER = RUNS / "paper"


@dataclass(frozen=True)
class Model:
    name: str
    kind: str
    data: str
    options: dict[str, Any]
    """For `textattack-disp train <kind>`."""

    @property
    def folder(self) -> Path:
        return FOLDER / "models" / self.name

    def train(self) -> dict[str, Any]:
        """Returns what a summary keeps of the model, since its folder is too large to commit."""
        last_file = self.folder / ("config.json" if self.kind == "victim" else Artifact.MANIFEST)
        flags = [f"--{name}={value}" for name, value in self.options.items()]
        train_if_missing(last_file, self.kind, "--data", data_file(self.data), *flags)
        return {"kind": self.kind, "data": self.data, **self.options, **read_json_object(last_file).get("held_out", {})}


def _victim(data: str, method: str, encoder: str, epochs: float, max_tokens: int = 256) -> Model:
    options = {"encoder": encoder, "method": method, "epochs": epochs, "max-tokens": max_tokens}
    return Model(f"{data}-{method}", "victim", f"{data}/train.jsonl.gz", options)


def _disp(data: str) -> Model:
    return Model(f"{data}-disp", "disp", f"{data}/train.jsonl.gz", {"encoder": BERT.name, "steps": 500})


# Each takes up to an hour on one core. An epoch with ADA or AT is twice as long as a plain one.
SST2_VICTIM = _victim("sst2", "plain", BERT.name, 0.35)
SST2_ADA, SST2_AT = (_victim("sst2", method, BERT.name, 0.12) for method in ("ada", "at"))
COLA_VICTIM = _victim("cola", "plain", BERT.name, 1.5)
IMDB_VICTIM = _victim("imdb", "plain", MINILM.name, 0.2, 128)
IMDB_ADA, IMDB_AT = (_victim("imdb", method, MINILM.name, 0.1, 128) for method in ("ada", "at"))
SST2_DISP, IMDB_DISP = _disp("sst2"), _disp("imdb")
