"""The outcome as the imputer sees it."""

import numpy as np

from riskgain.cohort.coding import COMPETING, EVENT
from riskgain.cohort.cohort import Cohort
from riskgain.numerics.jit import Array


def outcome_classes(cohort: Cohort) -> Array:
    """Each row's outcome as a number from 0: its group; or no event, event and competing event."""
    return cohort.codes if cohort.labels else cohort.failed + 2 * cohort.competing


def outcome_features(cohort: Cohort) -> Array:
    """An indicator of each outcome; with times, also each cause's Nelson–Aalen hazard."""
    classes = outcome_classes(cohort)
    found = [classes == code for code in range(1, classes.max() + 1)]
    for ended in map(cohort.ends_in_fits, (EVENT, COMPETING) if cohort.time is not None else ()):
        if ended.any():
            found.append(_cumulative_hazard(cohort, ended))
            if cohort.fit_until != cohort.horizon:
                found.append(ended)
    return np.array(found, float).reshape(-1, len(cohort))


def _cumulative_hazard(cohort: Cohort, ended: Array) -> Array:
    """Nelson and Aalen's, at each row's own time."""
    assert cohort.time is not None
    weights = np.ones(len(cohort)) if cohort.weights is None else cohort.weights
    at_risk = np.cumsum(weights[::-1])[::-1][np.searchsorted(cohort.time, cohort.time)]
    last_tied = np.searchsorted(cohort.time, cohort.time, side="right") - 1
    return np.asarray(np.cumsum(weights * ended / at_risk)[last_tied])
