"""Two functions of R's Hmisc, with its labels and directions."""

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.coding import EVENT, code_binary
from riskgain.cohort.cohort import time_order
from riskgain.cohort.outcomes import as_outcome
from riskgain.errors import InputError
from riskgain.measures.improve_prob import hmisc_improvement
from riskgain.measures.rcorrp_cens import hmisc_concordance
from riskgain.results.labelled import Labelled
from riskgain.studies.arrays import left_out, select_arrays
from riskgain.tables.columns import as_columns
from riskgain.typing import Values


def improve_prob(x1: Values, x2: Values, y: Values) -> Labelled:
    """The continuous NRI and the IDI as `Hmisc::improveProb` gives them, with the old risks first.

    The standard errors assume that neither model saw these rows.

    Args:
        x1: The old risks.
        x2: The new risks.
        y: The binary outcome.

    Returns:
        The values under Hmisc's labels, such as "nri" and "se.idi".

    >>> improve_prob([0.1, 0.4, 0.5, 0.6], [0.2, 0.3, 0.7, 0.9], [0, 0, 1, 1])["nri"]
    1.0
    """
    design, selection, risks = select_arrays(as_outcome(y), {"x1": x1, "x2": x2}, as_risks=True)
    if selection.cohort.kind != "binary":
        raise InputError(
            "improve_prob needs a binary y. For other outcomes use nri_continuous and idi."
        )
    values = hmisc_improvement(risks["x1"], risks["x2"], selection.cohort.failed)
    return Labelled(
        values, " ".join(["x1 is the old risk and x2 the new.", *left_out(design, selection)])
    )


def rcorrp_cens(
    x1: Values,
    x2: Values,
    time: Values,
    event: Values | None = None,
    *,
    outx: bool = False,
    method: int = 1,
) -> Labelled:
    """Whether x1 is more concordant than x2, as `Hmisc::rcorrp.cens` gives it.

    Unlike the rest of riskgain, and as in Hmisc, a higher x means a *longer* time, or the larger
    outcome when `event` is omitted. Every pair counts twice.

    Args:
        x1: A predictor.
        x2: The predictor to compare it with.
        time: The time, or any ordered outcome.
        event: Whether each time ends in the event; by default all do.
        outx: Leave out the pairs that are tied on both predictors.
        method: 1 scores a pair by which predictor separates it more; 2 by whether only one of
            them orders it rightly.

    Returns:
        The values under Hmisc's labels, such as "Dxy" and "C X1".

    >>> rcorrp_cens([1, 2, 3, 4], [2, 1, 3, 4], [5, 6, 7, 8])["C X1"]
    1.0
    """
    if method not in (1, 2):
        raise InputError(f"method must be 1 or 2, but got {method!r}.")
    outx = checks.flag("outx", outx)
    columns = as_columns(
        {"x1": x1, "x2": x2, "time": time} | ({} if event is None else {"event": event})
    )
    first, second = columns["x1"].numbers(), columns["x2"].numbers()
    if event is None:
        times, codes = columns["time"].numbers(), np.full(len(first), EVENT)
    else:
        times = checks.not_negative(
            columns["time"], "A time", "Count time from the start of follow-up."
        )
        codes = code_binary(columns["event"], None).codes
    rows = time_order(np.where(np.isnan(first + second), np.nan, times), codes)
    if len(rows) < 2:
        raise InputError(f"rcorrp_cens needs two complete rows, and there are {len(rows)}.")
    failed = codes[rows] == EVENT
    values = hmisc_concordance(
        first[rows], second[rows], times[rows], failed, len(first) - len(rows), outx, method == 2
    )
    note = "As in Hmisc, a higher x means a longer time (or a larger outcome)."
    return Labelled(values, note)
