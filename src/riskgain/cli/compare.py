"""`riskgain compare`."""

from typing import Any

import riskgain as rg
from riskgain.cli import groups, values
from riskgain.cli.options import Option, command
from riskgain.cli.running import run


@command(
    groups.FILE,
    *groups.OUTCOME,
    groups.ORDER,
    Option("--unordered", None, "Fit the groups by multinomial regression."),
    Option(
        "--risk",
        "COL",
        'A column of predicted risks, or "NAME = EQUATION". Repeatable.',
        repeatable=True,
        keyword="risks",
    ),
    Option(
        "--score",
        "COL",
        "A column on any scale, higher being worse. Repeatable.",
        repeatable=True,
        keyword="scores",
    ),
    Option(
        "--model",
        '"NAME = FORMULA"',
        "A model to fit and correct for optimism. Repeatable.",
        repeatable=True,
        keyword="models",
        convert=values.formulas("models"),
    ),
    groups.CUTS,
    groups.ORIGIN,
    Option("--against", "NAME", "The reference model, or previous. By default the first."),
    Option("--test-data", "PATH", "Fit on FILE and evaluate on this one."),
    Option("--folds", "N", "Cross-validate the formulas in this many folds.", kind=int),
    Option("--repeats", "N", "How often the folds are drawn; 3 by default.", kind=int),
    *groups.DESIGN,
    *groups.INCOMPLETE,
    Option("--imputed", "COL", "The column that numbers your own stacked imputations."),
    Option("--matched", "COL", "The column that groups each case with its matched controls."),
    Option("--by", "COL", "A column of subgroups. Repeatable.", repeatable=True),
    Option("--site", "COL", "The column of sites. Each is predicted from the others."),
    Option("--test-if", "LOW,HIGH", "Use the new model only at these risks of the reference."),
    Option("--risk-reduction", "P", "The share of events that treatment prevents."),
    Option(
        "--measures",
        "ID,ID",
        "standard (the default), all, or ids.",
        repeatable=True,
        convert=values.joined,
    ),
    groups.AS_GIVEN,
    groups.LABELS,
    *groups.RESAMPLING,
    *groups.OUTPUT,
    *groups.READING,
)
def compare(**options: Any) -> None:
    """Evaluate risks, scores or formulas, each against a reference."""
    run(rg.compare, groups.with_outcome(options))
