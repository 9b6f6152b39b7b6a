"""Follow-up as a regression sees it: stopped at the horizon, or at the user's later time."""

from dataclasses import replace

import numpy as np

from riskgain.cohort.censoring import stratify_by_dependence
from riskgain.cohort.coding import COMPETING, EVENT, NO_EVENT
from riskgain.cohort.cohort import Cohort
from riskgain.numerics.cox import RiskSets
from riskgain.numerics.fine_gray import IncidenceRiskSets
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import rank


def risk_sets(cohort: Cohort, code: int, rows: Array | None = None) -> RiskSets:
    """Those of one cause, among some of the rows or all."""
    if rows is None:
        return cohort.risk_sets(code)
    assert cohort.time is not None
    return RiskSets(cohort.time[rows], cohort.ends_in_fits(code)[rows])


def incidence_risk_sets(cohort: Cohort, rows: Array | None = None) -> IncidenceRiskSets:
    """Those of Fine and Gray's model, among some of the rows or all."""
    assert cohort.time is not None
    some = slice(None) if rows is None else rows
    ends = (cohort.ends_in_fits(code)[some] for code in (EVENT, COMPETING, NO_EVENT))
    curves = None if cohort.strata is None else cohort.strata[some]
    failed, competing, lost = ends
    return IncidenceRiskSets(cohort.time[some], failed, competing, lost, curves)


def with_censoring_strata(cohort: Cohort, columns: Array) -> Cohort:
    """The cohort, in strata if its censoring is automatic and depends on some (k, n) columns."""
    if not (cohort.automatic_censoring and cohort.censored and len(columns)):
        return cohort
    midranks = list(rank(np.ascontiguousarray(columns)).midranks())
    return replace(cohort, strata=stratify_by_dependence(cohort, midranks)[0].strata)
