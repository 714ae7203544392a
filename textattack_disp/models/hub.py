"""Loading Hugging Face models, with errors that name the cause."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError, first_line


@dataclass(frozen=True)
class Source:
    """A hub model at one commit, or a local folder."""

    name: str
    revision: str | None = None


DISTILBERT = Source("distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be")
MINILM = Source("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")


def load_pretrained(auto_class: Any, source: Source, *, may_lack: str | None = None, **options: Any) -> tuple[Any, Any]:
    """A model and its tokenizer. Weights that the checkpoint lacks are an error, unless named by `may_lack`."""
    from transformers import AutoTokenizer, logging

    name, revision = source.name, source.revision
    if (name.startswith((".", "/")) or name.count("/") > 1) and not Path(name).is_dir():
        raise InputError(f"cannot load the model {name}: no such folder")
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        model, report = auto_class.from_pretrained(name, revision=revision, output_loading_info=True, **options)
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    except Exception as error:
        # A damaged tokenizer file raises a bare Exception.
        raise InputError(f"cannot load the model {name}: {first_line(error)}") from error
    finally:
        logging.set_verbosity(verbosity)
    if missing := [key for key in report["missing_keys"] if not (may_lack and may_lack in key)]:
        raise InputError(f"{name} is not a trained {type(model).__name__}: it lacks {min(missing)}")
    return model, tokenizer


def pinned(source: Source, model: Any) -> Source:
    """The source of a loaded model, in a form that finds the same weights later and from any directory."""
    if Path(source.name).is_dir():
        return Source(str(Path(source.name).resolve()))
    return Source(source.name, source.revision or model.config._commit_hash)
