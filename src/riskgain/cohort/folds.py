"""Folds for cross-validation that share the outcomes out evenly and keep clusters whole."""

from collections.abc import Sequence

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.errors import InputError
from riskgain.numerics.jit import Array

_FEWEST_FOLDS = 3


def _counts(cohort: Cohort) -> tuple[Array, Array]:
    """Each row's unit, and how many rows of each outcome each unit has, the rarest last."""
    units = np.arange(len(cohort)) if cohort.clusters is None else cohort.clusters
    if cohort.labels:
        outcomes = [cohort.codes == group for group in range(len(cohort.labels))]
    elif cohort.horizon is None:
        outcomes = [
            np.ones(len(cohort), bool) if cohort.censored else ~cohort.failed,
            cohort.failed,
        ]
    else:
        outcomes = [cohort.signs < 0, cohort.failed]
    outcomes.sort(key=np.count_nonzero, reverse=True)
    return units, np.array([np.bincount(units, rows) for rows in outcomes])


def most_folds(cohort: Cohort, wanted: int) -> int:
    """As many folds as can each hold every outcome, up to the number wanted."""
    possible = int(np.count_nonzero(_counts(cohort)[1], axis=1).min())
    if possible < min(wanted, _FEWEST_FOLDS):
        what = "rows" if cohort.clusters is None else "clusters"
        raise InputError(
            f"Cross-validation needs {_FEWEST_FOLDS} {what} with each outcome, and the rarest is "
            f"in {possible}. Use plain formulas alone, or supply held-out risks."
        )
    return min(wanted, possible)


def assign_folds(cohort: Cohort, count: int, seed: Sequence[int]) -> Array:
    """Each row's fold."""
    units, counts = _counts(cohort)
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(counts.shape[1]), *counts))[::-1]
    # Each round deals one unit to every fold in a new order, so that repeats differ.
    rounds = np.argsort(random.random((-(-len(order) // count), count)), axis=1)
    folds = np.empty(len(order), np.uint16)
    folds[order] = rounds.ravel()[: len(order)]
    return folds[units]
