"""A command whose flags are groups of the run's options."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, signature
from typing import Annotated, Any, TypeVar

from typer import Option

from textattack_disp.options import OPTIONS

Command = TypeVar("Command", bound=Callable[..., None])


def with_flags(*groups: Any) -> Callable[[Command], Command]:
    """Gives a command's `**flags` the options of these groups, or of these names. One that is not given is None."""
    names = [name for group in groups for name in ([group] if isinstance(group, str) else _names(group))]

    def add(command: Command) -> Command:
        parameters = [*list(signature(command).parameters.values())[:-1], *map(_parameter, dict.fromkeys(names))]
        command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return add


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, [], ())}


def _names(group: Any) -> list[str]:
    return [option.name for option in fields(group)]


def _parameter(name: str) -> Parameter:
    option = OPTIONS[name]
    default = ",".join(option.default) if isinstance(option.default, tuple) else option.default
    shown = f"  [default: {default}]" if isinstance(default, str | int | float) and default != "" else ""
    flag = Option(help=option.metadata["meaning"] + shown, metavar=name.rpartition("_")[2].upper())
    kind = list[str] | None if option.metadata["repeats"] else str | None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, flag])
