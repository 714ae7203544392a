"""Attack a text classifier, defend it, and compare."""

# Every Python program in the environment imports this file through the start-up hook, so it imports nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from textattack_disp.attacks.defended_wrapper import DefendedModelWrapper
    from textattack_disp.attacks.transformer_wrapper import TransformerWrapper
    from textattack_disp.cli.python_audit import audit
    from textattack_disp.defenses.base import Defense
    from textattack_disp.defenses.guard.fitting import fit_guard
    from textattack_disp.defenses.loading import load_defense
    from textattack_disp.errors import InputError
    from textattack_disp.hook import register
    from textattack_disp.report.gate import GateError
    from textattack_disp.report.run import Ranking, Run
    from textattack_disp.run.api import benchmark

__all__ = [
    "DefendedModelWrapper",
    "Defense",
    "GateError",
    "InputError",
    "Ranking",
    "Run",
    "TransformerWrapper",
    "audit",
    "benchmark",
    "fit_guard",
    "load_defense",
    "register",
]

_HOMES = {
    "DefendedModelWrapper": "attacks.defended_wrapper",
    "Defense": "defenses.base",
    "GateError": "report.gate",
    "InputError": "errors",
    "Ranking": "report.run",
    "Run": "report.run",
    "TransformerWrapper": "attacks.transformer_wrapper",
    "audit": "cli.python_audit",
    "benchmark": "run.api",
    "fit_guard": "defenses.guard.fitting",
    "load_defense": "defenses.loading",
    "register": "hook",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from textattack_disp.install import IS_LITE, needs_full_install

    if IS_LITE and name not in ("Defense", "InputError", "fit_guard", "load_defense"):
        raise ImportError(str(needs_full_install(name)))
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
