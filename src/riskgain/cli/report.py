"""`riskgain report`."""

from typing import Any

import riskgain as rg
from riskgain.cli import groups
from riskgain.cli.options import Option, command
from riskgain.cli.running import run
from riskgain.errors import InputError


@command(Option("path", "RESULT.json", "A result saved as JSON.", required=True), *groups.OUTPUT)
def report(**options: Any) -> None:
    """Show a saved result again, or write it in other formats."""
    from riskgain.records.serial import damaged

    try:
        run(rg.load, options, reads=("path",))
    except InputError:
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # Loading checks the types, but not that settings and cells suit the report that uses them.
        raise damaged(options["path"], f"it cannot be drawn ({error!r:.80})") from error
