"""A classifier that was saved as a PEFT adapter."""

import re
import warnings
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError, first_line, safe_cause
from textattack_disp.files import read_json_object
from textattack_disp.models.hub import Source, load_part, load_tokenizer

_LAST_LAYER = re.compile(r"\.(?:classifier|score|out_proj)\.weight$")


def load_adapted(auto_class: Any, source: Source, **given: Any) -> tuple[Any, Any]:
    """A PEFT folder's model, with its adapter merged where it can be, and its tokenizer or else its base's."""
    from safetensors import safe_open
    from transformers import AutoConfig

    folder = Path(source.name)
    adapter = read_json_object(folder / "adapter_config.json")
    base = Source(str(adapter.get("base_model_name_or_path")), adapter.get("revision"))
    options: dict[str, Any] = {}
    try:
        with warnings.catch_warnings():
            # peft asks for a newer transformers than TextAttack runs on.
            warnings.simplefilter("ignore", FutureWarning)
            from peft import PeftModel
        with safe_open(folder / "adapter_model.safetensors", "pt") as file:
            shapes = {key: file.get_slice(key).get_shape() for key in file.keys()}  # noqa: SIM118
        # The adapter records neither the number of classes nor their names.
        if (folder / "config.json").is_file():
            stored = read_json_object(folder / "config.json")
            options = {key: stored[key] for key in ("id2label", "problem_type", "pad_token_id") if key in stored}
        if "id2label" in options:
            options["id2label"] = {int(number): name for number, name in options["id2label"].items()}
        elif classes := [shape[0] for key, shape in shapes.items() if _LAST_LAYER.search(key)]:
            own = load_part(AutoConfig, base).num_labels
            options |= {} if own == min(classes) else {"num_labels": min(classes)}
        model, report = load_part(
            auto_class,
            base,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            dtype="float32",
            **options,
            **given,
        )
        # transformers 5 gives a mismatched key with its two shapes.
        untrained = [*report["missing_keys"], *(k if isinstance(k, str) else k[0] for k in report["mismatched_keys"])]
        if missing := [key for key in untrained if not any(name.endswith(f".{key}") for name in shapes)]:
            raise InputError(f"{folder} is not a trained classifier: it and its base both lack {min(missing)}")
        adapted = PeftModel.from_pretrained(model, folder).eval()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot load the model {folder}: {first_line(error)}") from safe_cause(error)
    tokenizer = load_tokenizer(source if (folder / "tokenizer_config.json").is_file() else base)
    return adapted.merge_and_unload() if adapter.get("peft_type") == "LORA" else adapted, tokenizer
