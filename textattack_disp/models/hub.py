"""Loading Hugging Face models, with errors that name the cause."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cachetools.func import ttl_cache

from textattack_disp.errors import InputError, first_line, safe_cause
from textattack_disp.files import file_digest


@dataclass(frozen=True)
class Source:
    """A hub model at one commit, or a local folder."""

    name: str
    revision: str | None = None


DISTILBERT = Source("distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be")
MINILM = Source("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
BERT = Source("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594")
TINY_BERT = Source("google/bert_uncased_L-2_H-128_A-2", "30b0a37ccaaa32f332884b96992754e246e48c5f")
ENTAILMENT = Source("cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d")

_SECONDS_FOR_THE_HUB = 3


def load_pretrained(auto_class: Any, source: Source, *, may_lack: str | None = None, **options: Any) -> tuple[Any, Any]:
    """A model and its tokenizer. Weights that the checkpoint lacks are an error, unless they match `may_lack`."""
    model, report = load_part(auto_class, source, output_loading_info=True, **{"dtype": "float32"} | options)
    if missing := [key for key in report["missing_keys"] if not (may_lack and re.search(may_lack, key))]:
        raise InputError(f"{source.name} is not a trained {type(model).__name__}: it lacks {min(missing)}")
    return model, load_tokenizer(source)


def load_tokenizer(source: Source) -> Any:
    from transformers import AutoTokenizer

    return load_part(AutoTokenizer, source)


def check_folder(name: str) -> None:
    """A name that cannot be one of the hub's must be a folder."""
    if (name.startswith((".", "/")) or name.count("/") > 1) and not Path(name).is_dir():
        raise InputError(f"cannot load the model {name}: no such folder")


def load_part(auto_class: Any, source: Source, **options: Any) -> Any:
    from transformers import logging

    name = source.name
    check_folder(name)
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        # A commit never changes, so a cached copy needs no word with the hub, unless it is incomplete.
        if (cached := _cached_folder(source)) and (source.revision or not _hub_answers()):
            with suppress(Exception):
                return auto_class.from_pretrained(cached, **options)
        return auto_class.from_pretrained(name, revision=source.revision, **options)
    except Exception as error:
        # A damaged tokenizer file raises a bare Exception.
        raise InputError(f"cannot load the model {name}: {first_line(error)}") from safe_cause(error)
    finally:
        logging.set_verbosity(verbosity)


def _cached_folder(source: Source) -> Path | None:
    """It is named after its commit."""
    from huggingface_hub import try_to_load_from_cache

    if Path(source.name).is_dir():
        return None
    config = try_to_load_from_cache(source.name, "config.json", None, source.revision)
    return Path(config).parent if isinstance(config, str) else None


@ttl_cache(ttl=60)
def _hub_answers() -> bool:
    """Without a network, the hub's client would retry each file for minutes before it took the cached one."""
    from huggingface_hub import get_session, hf_hub_url

    try:
        url = hf_hub_url(DISTILBERT.name, "config.json")
        return bool(get_session().head(url, timeout=_SECONDS_FOR_THE_HUB).status_code < 500)
    except Exception:
        # Each release of the hub's client has another HTTP library, with its own errors.
        return False


def folder_digest(folder: Path) -> str:
    """Changes with the weights in a model's folder."""
    weights = sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")])
    return "".join(file_digest(path)[:16] for path in weights)


def pinned(source: Source) -> Source:
    """The source of a model that has been loaded, in a form that finds the same weights later, from any directory."""
    if Path(source.name).is_dir():
        return Source(str(Path(source.name).resolve()))
    cached = _cached_folder(source)
    return Source(source.name, cached.name) if cached else source
