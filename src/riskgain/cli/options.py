"""Declaring an option once, and building a command from a list of them."""

import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import typer


@dataclass(frozen=True)
class Option:
    """One option of the command line. `--fit-until` reaches its command as `fit_until`.

    An option that was not given is not passed on, so the library's default holds. Most are passed
    as text, so that the library gives its own messages.
    """

    #: Such as "--fit-until". A name without dashes is a positional argument.
    flag: str
    #: What stands for the value in the help. None makes the option a switch.
    metavar: str | None
    help: str
    _: KW_ONLY
    kind: type = str
    repeatable: bool = False
    required: bool = False
    #: The library's name for it, where that is not the flag's.
    keyword: str | None = None
    #: Turns what was typed into what the library takes.
    convert: Callable[[Any], Any] | None = None
    also: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.keyword or self.flag.removeprefix("--").replace("-", "_")

    def parameter(self) -> inspect.Parameter:
        """The parameter from which Typer builds this option."""
        shown: dict[str, Any] = {"help": self.help, "metavar": self.metavar, "show_default": False}
        if self.flag.startswith("--"):
            declared = typer.Option(self.flag, *self.also, **shown)
        else:
            declared = typer.Argument(**shown)
        kind: Any = bool if self.metavar is None else self.kind
        if self.repeatable:
            kind = list[kind]
        return inspect.Parameter(
            self.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if self.required else None,
            annotation=Annotated[kind, declared],
        )


def command(*options: Option) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a function these options. It gets the ones that were given, as keywords."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        def call(**typed: Any) -> None:
            given = {}
            for option in options:
                value = typed[option.name]
                if value is not None and value is not False and value != []:
                    given[option.name] = option.convert(value) if option.convert else value
            function(**given)

        call.__name__, call.__doc__ = function.__name__, function.__doc__
        parameters = [option.parameter() for option in options]
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return call

    return decorate
