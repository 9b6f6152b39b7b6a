"""The options that several commands share. One added to a group reaches each of its commands."""

from pathlib import Path
from typing import Any

import riskgain as rg
from riskgain.cli import values
from riskgain.cli.options import Option
from riskgain.errors import InputError

FILE = Option(
    "data",
    "FILE",
    "A CSV, Excel, Parquet, Feather, Stata, SPSS or SAS file, or - for standard input.",
    required=True,
)

EVENT = Option(
    "--event", "VALUE", "The outcome's value for the event. 0/1, true/false and yes/no need none."
)
#: Each is a field of `rg.Survival`.
FOLLOW_UP = (
    Option("--time", "COL", "The column of follow-up times; with --start, of exits."),
    Option("--start", "COL", "The column of dates, or numbers, at which follow-up starts."),
    Option("--unit", "UNIT", "The unit of time: days, weeks, months or years. Dates need one."),
    Option(
        "--horizon",
        "H",
        "The time that the risks are for. Scores take several, or none.",
        repeatable=True,
        convert=values.numbers("horizon"),
    ),
    Option(
        "--censored",
        "VALUE",
        "The status for censored. Repeatable. Any other code is a competing event.",
        repeatable=True,
        convert=lambda codes: codes[0] if len(codes) == 1 else list(codes),
    ),
    Option("--censoring", "HOW", "auto (the default), marginal, or a column of strata."),
    Option(
        "--fit-until",
        "TIME",
        "Fit formulas on follow-up to this time, or to the end. By default, to the horizon.",
        convert=values.time_or_end,
    ),
    Option(
        "--competing",
        "MODEL",
        "What gives the risks under competing events: cause-specific (the default) or fine-gray.",
    ),
)
OUTCOME = (
    Option("--outcome", "COL", "The outcome's column; with --time, the status.", required=True),
    EVENT,
    *FOLLOW_UP,
)
ORDER = Option(
    "--order", "A,B,C", "The prognostic groups, from best to worst.", convert=values.listed
)

DESIGN = (
    Option("--weights", "COL", "The column of sampling weights."),
    Option("--cluster", "COL", "The column that groups rows that are not independent."),
    Option("--prevalence", "P", "The population's risk, or each group's share."),
)

INCOMPLETE = (
    Option(
        "--incomplete",
        "HOW",
        "impute (the default) fills predictors' gaps; drop leaves those rows out.",
    ),
    Option(
        "--auxiliary",
        "COL",
        "Another column that helps to impute. Repeatable.",
        repeatable=True,
    ),
    Option("--imputations", "N", "The number of imputed sets; 20 by default.", kind=int),
)

CUTS = Option("--cuts", "0.05,0.1,0.2", "Risk thresholds, or tertiles, quartiles or quintiles.")
ORIGIN = Option(
    "--origin", "WHERE", "held-out if the supplied models never saw these rows, else fitted-here."
)
LABELS = Option(
    "--label",
    "COL=TEXT",
    "The words to show for a column or a model. Repeatable.",
    repeatable=True,
    keyword="labels",
    convert=values.labels,
)
AS_GIVEN = Option(
    "--as-given",
    None,
    "Describe predictiveness without recalibrating.",
    keyword="recalibrate",
    convert=lambda as_given: not as_given,
)

LEVEL = Option("--level", "P", "The level of the intervals; 0.95 by default.", kind=float)
BOOTSTRAP = Option("--bootstrap", "N", "The number of resamples; 0 for none.", kind=int)
SEED = Option("--seed", "N", "Fixes the random draws; 0 by default.", kind=int)
JOBS = Option("--n-jobs", "N", "The number of workers; all cores by default.", kind=int)
SCHEDULER = Option("--scheduler", "ADDRESS", "Run on the Dask cluster at this address.")
RESAMPLING = (BOOTSTRAP, LEVEL, SEED, JOBS, SCHEDULER)

OUTPUT = (
    Option(
        "--out",
        "PATH",
        "Save as .html, .json, .csv, .docx, .xlsx, .tex or .md, or the figures as .svg, .pdf or "
        ".png. Repeatable.",
        kind=Path,
        repeatable=True,
    ),
)

READING = (
    Option("--sheet", "NAME", "The workbook's sheet."),
    Option("--decimal", "MARK", "The decimal mark, if the file leaves it open."),
    Option("--encoding", "NAME", "The file's text encoding."),
    Option("--separator", "MARK", "What separates the columns."),
    Option("--missing", "VALUE", "Another code for missing. Repeatable.", repeatable=True),
    Option("--below-limit", "RULE", "Read a value such as <0.5 as: half, or limit."),
)


def with_outcome(options: dict[str, Any]) -> dict[str, Any]:
    """The options, with those that describe the outcome gathered into one `outcome`."""
    rest = dict(options)

    def take(*names: str) -> dict[str, Any]:
        return {name: rest.pop(name) for name in names if name in rest}

    column = rest.pop("outcome")
    event, groups = take("event"), take("order", "unordered")
    follow_up = take(*(option.name for option in FOLLOW_UP))
    outcome: rg.Binary | rg.Survival | rg.Groups
    if "order" in groups:
        refuse("cannot go with --order; leave one out", event | follow_up)
        outcome = rg.Groups(column, **groups)
    else:
        refuse("needs the groups as --order", groups)
        if "time" in follow_up:
            outcome = rg.Survival(status=column, **follow_up, **event)
        else:
            refuse("needs the follow-up time as --time", follow_up)
            outcome = rg.Binary(column, **event)
    return rest | {"outcome": outcome}


def refuse(reason: str, given: dict[str, Any]) -> None:
    """Refuse the first of these options, if there is one."""
    if given:
        raise InputError(f"--{next(iter(given)).replace('_', '-')} {reason}.")
