"""How many independent units a variance really rests on, when clusters or weights are uneven."""

from typing import NamedTuple

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.inference import intervals
from riskgain.numerics.jit import Array

TOO_CONCENTRATED = (
    "No interval or p-value: so few clusters or heavily weighted rows carry the information that "
    "its variance cannot be estimated."
)
_FEWEST_UNITS = 3
_MANY_UNITS = 100


class Concentration(NamedTuple):
    #: The degrees of freedom for Student's t; NaN if too little is left for any.
    df: float
    #: The factor on a standard error, for the pull of large units on their own estimate.
    inflation: float = 1.0

    def critical_value(self, level: float) -> float:
        """How many standard errors an interval reaches; NaN if there can be none."""
        return intervals.critical_value(level, self.df) * self.inflation

    def at_most(self, df: float) -> "Concentration":
        """The same, for a measure whose own variance has only these degrees of freedom."""
        return self._replace(df=df) if df < self.df else self

    def two_sided(self, z: Array) -> Array:
        return intervals.two_sided(z / self.inflation, self.df)


def concentration(cohort: Cohort) -> Concentration:
    """What a cohort's design does to the variance of any measure."""
    if cohort.clusters is None and cohort.weights is None:
        return Concentration(np.inf)
    known = vars(cohort)
    if "_concentration" not in known:
        known["_concentration"] = _concentration(cohort)
    return known["_concentration"]


def _concentration(cohort: Cohort) -> Concentration:
    weights = np.ones(len(cohort)) if cohort.weights is None else cohort.weights
    units, kept = _as_equal_units(cohort, weights, cohort.clusters)
    if cohort.clusters is None:
        even, usual = _as_equal_units(cohort, np.ones(len(cohort)), None)[0], np.inf
    else:
        even, usual = cohort.units, max(cohort.units - 1, 1)
    if not units < min(max(even / 2, 1.5), _MANY_UNITS):
        return Concentration(usual)
    # With clusters, the variance has already been enlarged as if they were equal.
    allowed_for = 1 if cohort.clusters is None else 1 - 1 / max(cohort.units, 2)
    inflation = float(np.sqrt(max(allowed_for / max(kept, 1e-6), 1 + 1e-9)))
    return Concentration(units - 1 if units >= _FEWEST_UNITS else np.nan, inflation)


def _as_equal_units(cohort: Cohort, weights: Array, clusters: Array | None) -> tuple[float, float]:
    """Satterthwaite's number of units for a difference between the outcomes' weighted means, and
    the share of its variance that the sandwich is expected to find."""
    outcomes = cohort.codes if cohort.labels else np.where(cohort.lost, -1, cohort.failed)
    units = np.arange(len(cohort)) if clusters is None else clusters
    variances, found = np.zeros(cohort.units), 0.0
    for outcome in range(outcomes.max() + 1):
        rows = outcomes == outcome
        if rows.any():
            own = weights[rows] / weights[rows].sum()
            share = np.bincount(units[rows], own, len(variances))
            variance = np.bincount(units[rows], own * own, len(variances))
            found += variance @ (1 - 2 * share) + variance.sum() * (share @ share)
            variances += variance
    if not variances.any():
        return 0.0, 1.0
    return variances.sum() ** 2 / (variances @ variances), found / variances.sum()
