"""Joins TextAttack, which has no plugin system, as its modules load.

A .pth file runs `at_startup` in every Python process, so this module imports almost nothing until TextAttack does.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def at_startup() -> None:
    if os.environ.get("TEXTATTACK_DISP_HOOK") != "0":
        register()


def register() -> None:
    """Add our recipes to TextAttack's lists. Call it before importing TextAttack if NLTK's data may be missing."""
    let_textattack_import()
    _finder.after("textattack.attack_args", _add_recipes)
    _finder.after("textattack.augment_args", _add_augmenters)
    _finder.after("textattack.training_args", _name_the_package)
    _finder.after("textattack.commands.augment_command", _name_the_package)


def let_textattack_import() -> None:
    _finder.after("textattack.shared.utils.install", _supply_stop_words)


def hush_textattack_import() -> None:
    """Its first import reports downloads of NLTK's data, which our own attacks never read."""
    _finder.hushed = "textattack"
    _finder.after("textattack", lambda _: None)


def _add_recipes(attack_args: "ModuleType") -> None:
    from textattack_disp.registry.attacks import ATTACKS

    _name_the_package(attack_args)
    for name in ATTACKS:
        own = f"textattack_disp.attacks.{ATTACKS.object_name(name)}"
        source = own if name in ATTACKS.own else f"textattack_disp.registry.attacks.recipe({name!r})"
        attack_args.ATTACK_RECIPE_NAMES.setdefault(name, source)


def _add_augmenters(augment_args: "ModuleType") -> None:
    for name in ("disguise", "evader"):
        augment_args.AUGMENTATION_RECIPE_NAMES.setdefault(name, f"textattack_disp.attacks.{name.title()}Augmenter")


def _name_the_package(module: "ModuleType") -> None:
    """TextAttack evaluates a recipe's dotted name in this module, where ours would otherwise be unknown."""
    vars(module)["textattack_disp"] = _LazyPackage()


class _LazyPackage:
    """Imports a subpackage only when a recipe in it is used."""

    def __getattr__(self, name: str) -> "ModuleType":
        from importlib import import_module

        if name not in ("attacks", "registry"):
            raise AttributeError(name)
        return import_module(f"textattack_disp.{name}")


def _supply_stop_words(install: "ModuleType") -> None:
    """TextAttack cannot be imported without NLTK's stop words, which it has by now tried to download."""
    import nltk

    from textattack_disp.files import cache_folder, replacing
    from textattack_disp.text.stopwords import STOP_WORDS

    try:
        nltk.data.find("corpora/stopwords")
    except LookupError:
        root = cache_folder() / "nltk_data"
        path = root / "corpora" / "stopwords" / "english"
        if not path.exists():
            # NLTK refuses data that others can write to.
            for folder in (root, path.parent.parent, path.parent):
                folder.mkdir(mode=0o755, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_text("\n".join(sorted(STOP_WORDS)) + "\n", encoding="utf-8")
                scratch.chmod(0o644)
            print(
                "textattack-disp: NLTK's stop words are missing, so stock recipes will use ours. "
                "For NLTK's, run: python -m nltk.downloader stopwords",
                file=sys.stderr,
            )
        nltk.data.path.append(str(root))


def _silently(action: "Callable[[], None]") -> None:
    from contextlib import redirect_stderr, redirect_stdout
    from io import StringIO

    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        action()


class _AfterImport:
    """A finder that runs a callback just after a module has loaded."""

    def __init__(self) -> None:
        self._callbacks: dict[str, Callable[[ModuleType], None]] = {}
        self.hushed: str | None = None

    def after(self, name: str, callback: "Callable[[ModuleType], None]") -> None:
        if name in sys.modules:
            callback(sys.modules[name])
            return
        self._callbacks[name] = callback
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name not in self._callbacks:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_call_back(module: "ModuleType") -> None:
                if module.__name__ == self.hushed:
                    _silently(lambda: load(module))
                else:
                    load(module)
                if module.__name__ == name:
                    self._callbacks[name](module)

            spec.loader.exec_module = load_and_call_back  # type: ignore[method-assign]
        return spec


_finder = _AfterImport()
