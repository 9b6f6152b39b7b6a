"""`riskgain report`."""

from typing import Any

import riskgain as rg
from riskgain.cli import groups
from riskgain.cli.options import Option, command
from riskgain.cli.running import run


@command(Option("path", "RESULT.json", "A result saved as JSON.", required=True), *groups.OUTPUT)
def report(**options: Any) -> None:
    """Show a saved result again, or write it in other formats."""
    run(rg.load, options, reads=("path",))
