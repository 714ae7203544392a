"""Finding a defence by its name, its folder or its file."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from textattack_disp.defenses.base import Defense, LoadedAs, protected_words
from textattack_disp.defenses.foreign import as_defense
from textattack_disp.errors import InputError
from textattack_disp.files import file_digest
from textattack_disp.install import IS_LITE, needs_full_install
from textattack_disp.registry.defenses import DEFAULT_DEFENSE, DEFENSES, FOLDERS, IN_LITE
from textattack_disp.registry.options import check_options, option_names, split_options, with_options
from textattack_disp.user_code import load_object, user_file


def load_defense(
    name: str | Path = DEFAULT_DEFENSE,
    *,
    threshold: float | None = None,
    protect: Iterable[str] = (),
    precision: str | None = None,
    **options: Any,
) -> Any:
    """Loads a `Defense`, ready to `wrap` a model. One that needs no model, as `mend`, can also `restore` texts.

    Args:
        name: One of ours, a plugin's name, a trained folder, or `file.py:name`. Options may follow in brackets, as in
            `disp(threshold=0.8)`.
        threshold: Only words scored above this, from 0 to 1, are edited.
        protect: Words that are never edited, in any letter case.
        precision: That of a trained defence's encoder: fp32, bf16 or int8.
        **options: Whatever else the defence takes, such as `mend`'s `language` and `vocabulary`.

    Raises:
        InputError: If there is no such defence, its files are damaged, or it lacks one of the options.
    """
    base, written = split_options(str(name))
    options |= {} if threshold is None else {"threshold": threshold}
    options |= {"protect": sorted(protected)} if (protected := protected_words(protect)) else {}
    options |= written
    place = find_defense(base) if isinstance(name, str) or not name.is_dir() else _trained(name)
    fingerprint: str | None
    if isinstance(place, Path):
        defense, fingerprint = as_defense(load_object(place, base), base, options), file_digest(place)
    elif isinstance(place, str):
        defense, fingerprint = as_defense(DEFENSES.load(base), base, options), DEFENSES.plugin_version(base)
    else:
        defense = _make(place, base, options, precision)
        fingerprint = defense.fingerprint
    # Somebody's own defence may be frozen.
    vars(defense)["loaded_as"] = LoadedAs(with_options(base, options), fingerprint)
    return defense


def find_defense(name: str) -> Callable[..., Defense] | Path | str:
    """What makes one of ours, a user's file, or a plugin's name. No model is loaded."""
    if name in DEFENSES.own:
        if IS_LITE and name not in IN_LITE:
            raise needs_full_install(f"the defence {name!r}")
        make: Callable[..., Defense] = DEFENSES.load(name)
        return make
    if name and Path(name).is_dir():
        return _trained(Path(name))
    if found := user_file(name) or (name if name in DEFENSES else None):
        return found
    if name.endswith("+sc") and (folder := name.removesuffix("+sc")) and Path(folder).is_dir():
        return _trained(Path(folder), after_sc=True)
    raise InputError(f"unknown defence {name!r}: it is no folder or file.py:name, and none of {', '.join(DEFENSES)}")


def _trained(folder: Path, *, after_sc: bool = False) -> Callable[..., Defense]:
    kind = next((kind for kind in FOLDERS.own if (folder / f"{kind}.json").is_file() and not after_sc), "defense")
    if IS_LITE and kind not in IN_LITE:
        raise needs_full_install(f"{folder} has no mend.json or guard.json, and any other trained defence")
    make: Callable[..., Defense] = FOLDERS.load(kind)(folder, **({"after_sc": True} if after_sc else {}))
    return make


def _make(make: Callable[..., Defense], name: str, options: dict[str, Any], precision: str | None) -> Defense:
    check_options(f"the defence {name!r}", make, options)
    if "protect" in options:
        words = options["protect"]
        options = options | {"protect": protected_words([words] if isinstance(words, str) else map(str, words))}
    return make(**({"precision": precision} if precision and "precision" in option_names(make) else {}) | options)
