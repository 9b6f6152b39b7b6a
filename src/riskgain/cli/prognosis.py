"""`riskgain prognosis`."""

from typing import Any

import riskgain as rg
from riskgain.cli import groups, values
from riskgain.cli.options import Option, command
from riskgain.cli.running import run


@command(
    Option("data", "[FILE]", "The data. Leave it out to work from published figures."),
    Option("--outcome", "COL", "The column of groups."),
    groups.ORDER,
    groups.EVENT,
    Option("--marker", "COL", "The marker's column."),
    Option(
        "--values",
        "X,X",
        "The patients' marker values.",
        repeatable=True,
        also=("--value",),
        convert=lambda texts: values.listed(values.joined(texts)),
    ),
    Option("--prevalence", "P,P,P", "Each group's share of the patient's population."),
    Option("--frequencies", "F,F,F", "Published: how common the finding is in each group."),
    Option("--likelihood-ratios", "LR,LR", "Published: each later group against the first."),
    Option("--groups", "A,B,C", "Published: the groups' names.", convert=values.listed),
    groups.LEVEL,
    *groups.OUTPUT,
    *groups.READING,
)
def prognosis(**options: Any) -> None:
    """Likelihood ratios and each group's probability, for a patient's marker value."""
    if "outcome" in options:
        options = groups.with_outcome(options)
    else:
        stray = {name: value for name, value in options.items() if name in ("order", "event")}
        groups.refuse("describes the data's --outcome, and there is none", stray)
    run(rg.prognosis, options)
