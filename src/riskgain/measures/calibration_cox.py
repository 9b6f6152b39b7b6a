"""The calibration slope of a timed outcome, on the scale of its hazard."""

import numpy as np

from riskgain.measures.declare import HORIZON, RISKS, TIMES, UNBOUNDED, Measure
from riskgain.measures.overall import moved_note
from riskgain.measures.views import NEGLIGIBLE, Predictions, View, inner_risks, shared
from riskgain.numerics.cox import RiskSets
from riskgain.numerics.cox_slope import FollowUp, fit_slope
from riskgain.numerics.jit import Array


@shared
def _log_hazards(predictions: Predictions) -> Array:
    """cloglog of the risks, centred; NaN where they are constant."""
    hazards = predictions.hazards
    if hazards is None or not hazards.min() > 0:
        hazards = -np.log1p(-inner_risks(predictions))
    values = np.log(hazards)
    constant = np.ptp(predictions.values, axis=1, keepdims=True) < NEGLIGIBLE
    values -= np.where(constant, np.nan, values.mean(axis=1, keepdims=True))
    return values


@shared
def _follow_up(view: View) -> FollowUp:
    cohort = view.cohort
    assert cohort.time is not None
    sets = RiskSets(cohort.time, cohort.failed)
    if not cohort.competing.any():
        no_rows = np.zeros(0, bool)
        return FollowUp(
            sets.events, sets.slots, sets.starts, no_rows, no_rows, np.zeros(0, np.intp)
        )
    curves = (
        np.zeros(len(cohort), np.intp) if cohort.strata is None else cohort.strata.astype(np.intp)
    )
    return FollowUp(sets.events, sets.slots, sets.starts, cohort.competing, cohort.lost, curves)


@shared
def _slope(view: View) -> Array:
    sample, masses = view.sample or view, view.masses
    start = 1.0 if view.sample is None else float(np.nan_to_num(_slope(sample)[0], nan=1.0))
    follow_up = _follow_up(sample if sample.cohort is view.cohort else view)
    with np.errstate(all="ignore"):
        x = _log_hazards(view.predictions)
        return fit_slope(x, masses.w, masses.counts, follow_up, start, view.tolerance)


def _note(view: View) -> str | None:
    if np.ptp(view.p) < NEGLIGIBLE:
        return "The risks are constant, so they have no calibration slope."
    if np.isnan(_slope(view)[0]):
        return "The risks put the events in their exact order, so the slope is not finite."
    return moved_note(view)


@Measure(
    label="Calibration slope (Cox)",
    meaning="The slope on the scale of the hazard: under 1 the risks are too extreme, and over 1 "
    "too modest.",
    family="calibration",
    better=None,
    range=UNBOUNDED,
    needs=(RISKS, TIMES, HORIZON),
    note=_note,
)
def calibration_slope_cox(view: View) -> Array:
    """The coefficient of log(−log(1 − p)) in a Cox model with Efron's ties, stopped at the
    horizon. Under competing risks the model is Fine and Gray's."""
    return _slope(view)
