"""A trained defence on disk: `defense.json`, and the JSON and safetensors files that it lists with their checksums."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save
from torch import Tensor

from textattack_disp.errors import InputError, first_line
from textattack_disp.files import file_digest, read_json_object, replacing, write_json
from textattack_disp.models.hub import Source

FORMAT_VERSION = 1
MANIFEST = "defense.json"
WEIGHTS = "weights.safetensors"
SHIPPED = Path(__file__).parent.parent / "shipped"


@dataclass(frozen=True)
class Artifact:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Artifact":
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a trained defence: it has no {MANIFEST}")
        artifact = cls(folder, read_json_object(folder / MANIFEST))
        with artifact.reading():
            if (version := artifact.manifest["format_version"]) != FORMAT_VERSION:
                raise InputError(f"{folder} has format version {version!r}; this release reads {FORMAT_VERSION}")
            if not 0 <= artifact.manifest["threshold"] <= 1:
                raise InputError(f"{folder / MANIFEST} is damaged: its threshold is not between 0 and 1")
            digests = artifact.manifest["files"]
            for name in dict.fromkeys([WEIGHTS, *digests]):
                if not (folder / name).is_file() or file_digest(folder / name) != digests[name]:
                    raise InputError(f"{folder / name} is damaged: it is missing or differs from its checksum")
        return artifact

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report a manifest that does not describe its files as damage."""
        try:
            yield
        except (KeyError, TypeError, AttributeError, RuntimeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
            raise InputError(f"{self.folder / MANIFEST} is damaged: {cause}") from error

    @property
    def encoder(self) -> Source:
        return Source(**self.manifest["encoder"])

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.manifest, sort_keys=True).encode()).hexdigest()[:16]

    def weights(self) -> dict[str, Tensor]:
        return load_file(self.folder / WEIGHTS)


def save_artifact(
    folder: Path, manifest: Mapping[str, Any], weights: Mapping[str, Tensor], other_files: Sequence[str] = ()
) -> None:
    """The manifest goes last, so a folder that has one is whole."""
    with replacing(folder / WEIGHTS) as scratch:
        # `save_file` would make it readable by its owner alone.
        scratch.write_bytes(save({name: tensor.detach().cpu().contiguous() for name, tensor in weights.items()}))
    files = {name: file_digest(folder / name) for name in (WEIGHTS, *other_files)}
    write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, **manifest, "files": files})
