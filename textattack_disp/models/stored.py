"""Something trained, on disk: a manifest, and the JSON and safetensors files that it lists with their checksums."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec
from safetensors.torch import load_file, save
from torch import Tensor

from textattack_disp.errors import InputError, describe, safe_cause
from textattack_disp.files import file_digest, read_json_object, replacing, write_json
from textattack_disp.models.hub import Source, folder_digest

FORMAT_VERSION = 1
WEIGHTS = "weights.safetensors"

Kind = TypeVar("Kind", bound="Stored")


class Stored(msgspec.Struct):
    """A folder, and what loading needs of its manifest. Each kind adds its own fields."""

    MANIFEST: ClassVar[str]
    NOUN: ClassVar[str]

    folder: Path
    fingerprint: str
    encoder: Source
    encoder_digest: str | None
    files: dict[str, str]

    @classmethod
    def open(cls: type[Kind], folder: Path) -> Kind:
        if not (path := folder / cls.MANIFEST).is_file():
            raise InputError(f"{folder} is not a trained {cls.NOUN}: it has no {cls.MANIFEST}")
        manifest = read_json_object(path)
        if (found := manifest.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{folder} has format version {found!r}; this release reads {FORMAT_VERSION}")
        fingerprint = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()[:16]
        try:
            stored = msgspec.convert(
                {"encoder_digest": None, **manifest, "folder": folder, "fingerprint": fingerprint}, cls
            )
        except msgspec.ValidationError as error:
            raise InputError(f"{path} is damaged: {error}") from error
        for name in dict.fromkeys([WEIGHTS, *stored.files]):
            if not (folder / name).is_file() or not _matches(folder / name, stored.files.get(name)):
                raise InputError(
                    f"{folder / name} is damaged: it is missing or differs from its checksum in {path.name}"
                )
        # A hub model is held to its commit, and a local one to the checksum that it had.
        local = Path(stored.encoder.name)
        if stored.encoder_digest and local.is_dir() and folder_digest(local) != stored.encoder_digest:
            raise InputError(f"the encoder in {local} has changed since {folder} was trained on it")
        return stored

    @contextmanager
    def loading(self) -> Iterator[None]:
        """The files have passed their checks by now, so the libraries are the likelier cause of a failure."""
        try:
            yield
        except (KeyError, TypeError, AttributeError, RuntimeError) as error:
            libraries = f"torch {version('torch')} and transformers {version('transformers')}"
            raise InputError(f"cannot load {self.folder} with {libraries}: {describe(error)}") from safe_cause(error)

    def weights(self) -> dict[str, Tensor]:
        return load_file(self.folder / WEIGHTS)

    @classmethod
    def save(
        cls, folder: Path, manifest: Mapping[str, Any], weights: Mapping[str, Tensor], other_files: Sequence[str] = ()
    ) -> None:
        """The manifest goes last, so a folder that has one is whole."""
        with replacing(folder / WEIGHTS) as scratch:
            # `save_file` would make it readable by its owner alone.
            scratch.write_bytes(save({name: tensor.detach().cpu().contiguous() for name, tensor in weights.items()}))
        files = {name: file_digest(folder / name) for name in (WEIGHTS, *other_files)}
        if not manifest["encoder"]["revision"]:
            manifest = {**manifest, "encoder_digest": folder_digest(Path(manifest["encoder"]["name"]))}
        write_json(folder / cls.MANIFEST, {"format_version": FORMAT_VERSION, **manifest, "files": files})


def _matches(path: Path, digest: str | None) -> bool:
    """Git and Windows may have changed the line ends of a text file, in either direction."""
    if file_digest(path) == digest:
        return True
    if path.suffix != ".json":
        return False
    unix = path.read_bytes().replace(b"\r\n", b"\n")
    return any(hashlib.sha256(content).hexdigest() == digest for content in (unix, unix.replace(b"\n", b"\r\n")))
