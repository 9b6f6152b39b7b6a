"""`riskgain power`."""

from dataclasses import replace
from typing import Any

import riskgain as rg
from riskgain.cli import groups, values
from riskgain.cli.options import Option, command
from riskgain.cli.running import run


def _setting(flag: str, metavar: str, description: str, required: bool = False) -> Option:
    """An option that takes several numbers, each giving scenarios of its own."""
    option = Option(flag, metavar, description, repeatable=True, required=required)
    return replace(option, convert=values.numbers(option.name))


@command(
    _setting("--prevalence", "P,P", "The overall risk.", required=True),
    _setting("--or-marker", "OR,OR", "The marker's odds ratio.", required=True),
    _setting("--n", "N,N", "The sample size."),
    _setting("--or-base", "OR,OR", "The odds ratio of the reference's predictor."),
    _setting("--auc-base", "AUC,AUC", "The reference's AUC, in place of --or-base."),
    Option("--per-sd", "SD", "The SDs that odds ratios are for; 1 by default.", kind=float),
    _setting("--correlation", "R,R", "Of the marker with the reference's predictor."),
    _setting("--marker-prevalence", "P,P", "Makes the marker binary."),
    _setting("--censored", "SHARE,SHARE", "The share lost before the horizon."),
    Option(
        "--cuts",
        "CUTS",
        "Risks, multiples of the prevalence (0.5x,1x,2x by default), or tertiles, quartiles or "
        "quintiles.",
    ),
    Option("--target-power", "P", "Find the size with this power.", kind=float),
    Option("--target-width", "WIDTH", "Find the size with an interval this wide.", kind=float),
    Option("--measure", "ID", "What the target is for: lr_test or auc by default."),
    Option("--simulations", "N", "Studies in each scenario; 1,000 by default.", kind=int),
    Option("--alternative", "SIDES", "two-sided (the default) or one-sided."),
    groups.LEVEL,
    groups.SEED,
    groups.JOBS,
    groups.SCHEDULER,
    *groups.OUTPUT,
)
def power(**options: Any) -> None:
    """Simulate power, or find a sample size, over every combination of the settings."""
    run(rg.power, options)
