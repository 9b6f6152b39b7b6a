"""`from_table`: what follows from a paper's reclassification table?"""

import numpy as np

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.results.published_table import table_record
from riskgain.results.result import Result
from riskgain.studies.setup import inputs
from riskgain.tables.counts import read_counts
from riskgain.typing import Counts, Numbers, Origin
from riskgain.validation import thresholds


def from_table(
    events: Counts,
    nonevents: Counts,
    *,
    cuts: Numbers | None = None,
    origin: Origin | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Result:
    """The NRI, ARI and changes in sensitivity, specificity and net benefit, from counts alone.

    Args:
        events: The counts of patients with the event: a row for each of the old model's categories
            and a column for each of the new model's, lowest risk first. A list of rows, text such
            as "10,2; 3,40", or a file.
        nonevents: The same for patients without it.
        cuts: The risks between the categories, which net benefit needs.
        origin: "held-out" if the models never saw these patients, else "fitted-here".
        bootstrap: The resamples for the clinical NRI's interval; 1,000 by default.
        level: The intervals' level.
        seed: Fixes the resamples.
        n_jobs: The number of workers.

    Returns:
        A result whose model is `new` and whose reference is `old`.

    >>> round(from_table([[10, 6], [2, 32]], [[150, 10], [20, 20]]).get("nri").estimate, 2)
    0.13
    """
    (with_event, first), (without, second) = (
        read_counts("events", events),
        read_counts("non-events", nonevents),
    )
    size = len(with_event)
    if len(without) != size:
        raise InputError(
            f"The events table has {size} categories and the non-events table {len(without)}. They "
            "must agree."
        )
    for name, table in (("events", with_event), ("non-events", without)):
        if not table.any():
            raise InputError(
                f"Every count of the {name} table is 0. Check that it was typed in full."
            )
    given = None if cuts is None else thresholds.fixed_cuts(cuts)
    if given and len(given) != size - 1:
        raise InputError(f"{size} categories have {size - 1} cuts, but {len(given)} were given.")
    if given and list(given) != checks.numbers("cuts", cuts):
        raise InputError(
            "Give the cuts, and the tables' categories, from the lowest risk to the highest."
        )
    if origin is not None:
        checks.choice("origin", origin, ("held-out", "fitted-here"))
    plan, level = (
        inputs.resampling(bootstrap, 1000, seed, n_jobs),
        checks.proportion("level", level),
    )
    record = table_record(np.stack([without, with_event]), given, origin, plan, level)
    return Result(record, [path for path in (first, second) if path])
