"""Checks a benchmark's settings, loads what it needs, and runs the trials that its folder lacks."""

import hashlib
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from textattack_disp.bench.folder import RunFolder
from textattack_disp.bench.settings import Settings
from textattack_disp.data.examples import class_index, read_examples
from textattack_disp.defenses.loading import defense_fingerprint, load_defense
from textattack_disp.files import file_digest
from textattack_disp.progress import Progress, no_progress


def run_bench(settings: Settings, out: Path, progress: Progress = no_progress) -> dict[str, Any]:
    """Returns the summary, which is also written to `out`."""
    examples = read_examples(settings.data)
    fingerprints = {"data": file_digest(settings.data)}
    fingerprints |= {f"defense {name}": mark for name in settings.defenses if (mark := defense_fingerprint(name))}

    # TextAttack takes seconds to import, so the quick checks come first.
    from textattack_disp.bench.attacks import attack_builder, attack_file
    from textattack_disp.bench.runner import Runner
    from textattack_disp.wrappers.defended import DefendedModelWrapper
    from textattack_disp.wrappers.transformer import TransformerWrapper

    builders = {name: attack_builder(name, settings) for name in settings.attacks}
    fingerprints |= {f"attack {name}": file_digest(path) for name in builders if (path := attack_file(name))}
    victim = TransformerWrapper.from_pretrained(settings.model)
    fingerprints["model"] = _weights_digest(victim.model)
    class_names = victim.class_names
    labels = {example.index: class_index(example, class_names) for example in examples}
    record = {
        **asdict(settings),
        "data": str(settings.data),
        "model_revision": victim.model.config._commit_hash,
        "class_names": class_names,
        "fingerprints": fingerprints,
        "versions": {name: version(name) for name in ("textattack-disp", "textattack", "transformers", "torch")},
    }
    attacks = {name: build(victim) for name, build in builders.items()}

    folder = RunFolder(out)
    with folder.writing(record):
        models = {name: DefendedModelWrapper(victim, load_defense(name)) for name in settings.defenses}
        Runner(settings, folder, attacks, builders, models, labels).run(settings.sample(examples), progress)
        return folder.write_summary()


def _weights_digest(model: Any) -> str:
    digest = hashlib.sha256()
    for parameter in model.parameters():
        digest.update(parameter.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()
