"""The commands, gathered."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import riskgain
from riskgain.cli import (
    compare,
    demo,
    from_table,
    markers,
    power,
    predict,
    prognosis,
    report,
    sample_size,
)
from riskgain.errors import InputError


class _Command(TyperCommand):
    """Refuses a second use of an option that takes one value, where the first would be lost."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [word.partition("=")[0] for word in args]
        for option in self.params:
            name = option.opts[0]
            if name.startswith("--") and not option.multiple and words.count(name) > 1:
                raise InputError(f"{name} is given twice. Give it once; lists take commas.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    compare.compare,
    markers.markers,
    predict.predict,
    power.power,
    sample_size.sample_size,
    prognosis.prognosis,
    from_table.from_table,
    report.report,
    demo.demo,
):
    app.command(cls=_Command)(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"riskgain {riskgain.__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Does this marker or model improve risk prediction, by how much, and for whom?

    Try `riskgain demo` first.
    """
