"""`riskgain from-table`."""

from typing import Any

import riskgain as rg
from riskgain.cli import groups
from riskgain.cli.options import Option, command
from riskgain.cli.running import run


@command(
    Option(
        "--events",
        "TABLE",
        "Counts of patients with the event, as '10,2; 3,40' or a file. Rows are the old "
        "categories and columns the new, lowest risk first.",
        required=True,
    ),
    Option("--nonevents", "TABLE", "The same for patients without it.", required=True),
    Option("--cuts", "0.05,0.2", "The risks between the categories, for net benefit."),
    groups.ORIGIN,
    groups.BOOTSTRAP,
    groups.LEVEL,
    groups.SEED,
    groups.JOBS,
    *groups.OUTPUT,
)
def from_table(**options: Any) -> None:
    """The NRI and its relatives, from a published reclassification table."""
    run(rg.from_table, options, reads=("events", "nonevents"))
