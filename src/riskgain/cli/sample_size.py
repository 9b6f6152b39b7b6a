"""`riskgain sample-size`."""

from collections.abc import Sequence
from typing import Any

import riskgain as rg
from riskgain.cli import groups, values
from riskgain.cli.options import Option, command
from riskgain.cli.running import run
from riskgain.errors import InputError


def _widths(texts: Sequence[str]) -> dict[str, str]:
    widths: dict[str, str] = {}
    for text in values.listed(values.joined(texts)):
        name, sign, width = (part.strip() for part in text.partition("="))
        if not sign or name in widths:
            raise InputError(f"--widths names each once, as in auc=0.1,oe_ratio=0.2: not {text!r}.")
        widths[name] = width
    return widths


@command(
    Option("purpose", "develop|validate", "A new model, or one that exists.", required=True),
    Option("--prevalence", "P", "The overall risk; if censored, by the horizon."),
    Option("--auc", "AUC", "The AUC expected in new patients."),
    Option("--censored", "SHARE", "The share of patients lost before the horizon."),
    Option("--parameters", "N", "develop: the candidate coefficients.", kind=int),
    Option("--r2", "R2", "develop: the expected Cox-Snell R2, in place of --auc."),
    Option("--rate", "RATE", "develop: events per unit of time, in place of --prevalence."),
    Option("--follow-up", "TIME", "With --rate: the mean time at risk."),
    Option("--horizon", "TIME", "With --rate: the time that the risks are for."),
    Option("--lp", "MEAN,SD", "validate: the spread of the model's log odds."),
    Option(
        "--widths",
        "NAME=WIDTH",
        "validate: the width of the 95% interval of oe_ratio (0.2), auc (0.1), calibration_slope "
        "(0.2) or net_benefit (0.2). Repeatable.",
        repeatable=True,
        convert=_widths,
    ),
    Option("--at", "RISK", "validate: a threshold, which adds the criterion of net benefit."),
    Option("--sensitivity", "P", "With --at: that expected at the threshold."),
    Option("--specificity", "P", "With --at: that expected at the threshold."),
    *groups.OUTPUT,
)
def sample_size(**options: Any) -> None:
    """Find the patients needed to develop a model, or to validate one."""
    run(rg.sample_size, options)
