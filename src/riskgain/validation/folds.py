"""Folds for cross-validation that share the events out evenly and keep clusters whole."""

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.errors import InputError
from riskgain.numerics.jit import Array

FOLDS = 10


def assign_folds(cohort: Cohort, seed: int) -> Array:
    """Each row's fold."""
    units = np.arange(len(cohort)) if cohort.clusters is None else cohort.clusters
    events, sizes = np.bincount(units, cohort.failed), np.bincount(units)
    if min(np.count_nonzero(events), np.count_nonzero(sizes - events)) < FOLDS:
        what = "rows" if cohort.clusters is None else "clusters"
        raise InputError(
            f"{FOLDS}-fold cross-validation needs {FOLDS} {what} with an event and {FOLDS} with "
            "none. Use formulas alone, or supply held-out risks."
        )
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), sizes, events))
    # Dealt back and forth, so that no fold always gets the larger cluster.
    turn = np.arange(len(order)) % (2 * FOLDS)
    folds = np.empty(len(order), int)
    folds[order] = np.minimum(turn, 2 * FOLDS - 1 - turn)
    return folds[units]
