"""`riskgain markers`."""

from pathlib import Path
from typing import Any

import riskgain as rg
from riskgain.cli import groups, values
from riskgain.cli.options import Option, command
from riskgain.cli.running import run


def _pairs(texts: list[str]) -> str | list[list[str]]:
    return "all" if texts == ["all"] else [values.listed(text) for text in texts]


@command(
    groups.FILE,
    *groups.OUTCOME,
    Option(
        "--marker",
        "MARKER",
        'A column, a pattern such as "prot_*", or "name = formula". Repeatable.',
        repeatable=True,
        required=True,
        keyword="markers",
        convert=values.formulas("markers"),
    ),
    Option("--base", "FORMULA", "The model that each marker is added to."),
    Option(
        "--leaders",
        "N",
        "How many of the best to resample: all of up to 30 markers, or else 20.",
        kind=int,
    ),
    Option("--test-data", "PATH", "Other patients, in whom to judge the leaders."),
    Option(
        "--pair",
        "A,B",
        "Two markers to compare with each other, or all. Repeatable.",
        repeatable=True,
        keyword="pairs",
        convert=_pairs,
    ),
    Option(
        "--measures",
        "ID,ID",
        "Ids to report beside the usual ones, or all.",
        repeatable=True,
        convert=values.joined,
    ),
    groups.CUTS,
    *groups.DESIGN,
    *groups.INCOMPLETE,
    groups.AS_GIVEN,
    groups.LABELS,
    *groups.RESAMPLING,
    Option("--checkpoint", "DIR", "Keep finished markers here, and resume from them.", kind=Path),
    *groups.OUTPUT,
    *groups.READING,
)
def markers(**options: Any) -> None:
    """Rank markers by what each adds to a base model, or explains alone."""
    run(rg.markers, groups.with_outcome(options))
