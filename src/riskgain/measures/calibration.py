"""Calibration: regressions of the masses on the logit of the risk."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from riskgain.measures import sources
from riskgain.measures.banding import band_risks
from riskgain.measures.declare import UNBOUNDED, Measure, Point
from riskgain.measures.overall import mean_loss, moved_note
from riskgain.measures.views import (
    NEGLIGIBLE,
    Predictions,
    View,
    logits,
    quantiles_of,
    ranking,
    shared,
)
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.numerics.logistic import fit_intercept, fit_logistic, reach_of
from riskgain.numerics.newton import Solution
from riskgain.numerics.splines import KNOT_SHARES, spline_columns
from riskgain.numerics.sums import combine, expit

_CURVE_POINTS = 60


@dataclass(frozen=True)
class _Line:
    """Ones and centred logits."""

    columns: Array
    centre: Array
    reach: Array
    constant: Array


@shared
def _line(predictions: Predictions) -> _Line:
    values = logits(predictions)
    centre = values.mean(axis=1)
    columns = np.ones((len(values), 2, values.shape[1]))
    np.subtract(values, centre[:, None], out=columns[:, 1])
    constant = np.ptp(predictions.values, axis=1) < NEGLIGIBLE
    return _Line(columns, centre, reach_of(columns), constant)


def _warm(fit: Callable[[View], Solution], view: View) -> Array | None:
    """The sample's own coefficients, to start a resample's fit from."""
    if view.sample is None or (solution := fit(view.sample)).diverged[0] or solution.unconverged[0]:
        return None
    return solution.coefficients


@shared
def _line_fit(view: View) -> Solution:
    line, start = _line(view.predictions), _warm(_line_fit, view)
    if start is None and view.fitted_here:
        start = np.stack([line.centre, np.ones_like(line.centre)], axis=1)
    return fit_logistic(line.columns, view.masses.signed, line.reach, start, view.tolerance)


def _flat(view: View) -> Array:
    return _line(view.predictions).constant | _line_fit(view).singular


def _separated(view: View) -> Array:
    fit = _line_fit(view)
    return (fit.diverged | fit.unconverged) & ~_flat(view)


@shared
def recalibrated(view: View) -> Predictions:
    """The risks after the two-parameter fit. A model is never reversed: without a positive slope
    everyone gets the average risk. They are NaN if the fit separates."""
    beta = _line_fit(view).coefficients.copy()
    risk = np.broadcast_to(view.masses.risk, len(beta))
    useless = _flat(view) | (beta[:, 1] <= 0)
    beta[useless] = np.stack([np.log(risk / (1 - risk)), np.zeros(len(beta))], axis=1)[useless]
    beta[_separated(view) & ~useless] = np.nan
    return Predictions(expit(combine(beta, _line(view.predictions).columns)))


def recalibrated_either_way(view: View) -> Array:
    """The risks that the two-parameter fit gives, even if its slope is negative."""
    return expit(combine(_line_fit(view).coefficients, _line(view.predictions).columns))


def is_own_fit(view: View) -> bool:
    """Whether recalibration gains nothing at all, as for a logistic model on its own rows."""
    if _flat(view)[0] or _separated(view)[0]:
        return False
    gain = _line_fit(view).log_likelihood + mean_loss(view) * view.masses.total
    return bool(2 * gain[0] < 1e-4)


def separation_note(view: View) -> str | None:
    """Why measures that rest on recalibration are missing."""
    if _separated(view)[0]:
        return "The risks separate events from non-events, so they cannot be recalibrated."
    return None


def _slope_note(view: View) -> str | None:
    if _flat(view)[0]:
        return "The risks are constant, so they have no calibration slope."
    return separation_note(view) or moved_note(view)


@Measure(
    label="Observed / expected",
    meaning="Events seen over events predicted; above 1, the risks are too low on average.",
    family="calibration",
    better=None,
    range=(0, np.inf),
)
def oe_ratio(view: View) -> Array:
    """P / Ew[p]."""
    return view.masses.risk / view.masses.mean(view.p)


@shared
def _intercept(view: View) -> Array:
    line = _line(view.predictions)
    if view.sample is None:
        risk = view.masses.risk
        start = np.log(risk / (1 - risk))
    else:
        start = line.centre + _intercept(view.sample)
    fit = fit_intercept(line.columns, view.masses.signed, start[:, None], view.tolerance)
    return np.where(fit.diverged | fit.unconverged, np.nan, fit.coefficients[:, 0] - line.centre)


@Measure(
    label="Calibration intercept",
    meaning="The shift in log odds that the risks need; 0 is ideal, above 0 they are too low.",
    family="calibration",
    better=None,
    range=UNBOUNDED,
    note=moved_note,
)
def calibration_intercept(view: View) -> Array:
    """The intercept of the logistic regression on logit p, with the slope fixed at 1."""
    return _intercept(view)


@Measure(
    label="Calibration slope",
    meaning="1 is ideal; under 1 the risks are too extreme, and over 1 too modest.",
    family="calibration",
    better=None,
    range=UNBOUNDED,
    extreme=True,
    note=_slope_note,
)
def calibration_slope(view: View) -> Array:
    """The slope of the two-parameter logistic regression on logit p."""
    return np.where(_flat(view) | _separated(view), np.nan, _line_fit(view).coefficients[:, 1])


@shared
def _knots(view: View) -> tuple[float, ...]:
    knots = quantiles_of(view, logits(view.predictions), KNOT_SHARES[4])[0]
    return tuple(knots[np.diff(knots, prepend=-np.inf) > NEGLIGIBLE])


@shared
def _spline(predictions: Predictions, knots: tuple[float, ...]) -> tuple[Array, Array]:
    columns = _spline_at(logits(predictions), knots)
    return columns, reach_of(columns)


def _spline_at(values: Array, knots: tuple[float, ...]) -> Array:
    # On the scale of the knots, the columns are well conditioned however little the risks vary.
    centre, scale = np.mean(knots), 2 / (knots[-1] - knots[0])
    return spline_columns((values - centre) * scale, (np.array(knots) - centre) * scale)


@shared
def _spline_fit(view: View) -> Solution:
    columns, reach = _spline(view.predictions, _knots(view.sample or view))
    start = _warm(_spline_fit, view)
    return fit_logistic(columns, view.masses.signed, reach, start, view.tolerance)


def _by_distinct_risk(view: View) -> tuple[Array, Array]:
    """Each row's place among the sample's distinct risks, and the observed risk at each."""
    places = ranking((view.sample or view).predictions).dense()[0]
    observed = [
        np.bincount(places, np.maximum(mass, 0)) / np.bincount(places, np.abs(mass))
        for mass in view.masses.signed
    ]
    return places, np.array(observed)


@Measure(
    label="Calibration error (ICI)",
    meaning="The mean distance between a patient's risk and the risk observed in such patients.",
    family="calibration",
    better="lower",
    interval="none",
    note=separation_note,
    sources=(sources.ICI,),
)
def ici(view: View) -> Array:
    """Ew|c(p) − p|, where c is the logistic regression on a restricted cubic spline of logit p
    with four knots. With under three distinct knots, c is the observed risk at each risk."""
    knots = _knots(view.sample or view)
    if len(knots) < 3:
        places, observed = _by_distinct_risk(view)
        distance = np.nan_to_num(observed.take(places, axis=1) - view.p)
    else:
        columns, _ = _spline(view.predictions, knots)
        distance = expit(combine(_spline_fit(view).coefficients, columns))
        distance -= view.p
    return np.where(_separated(view), np.nan, view.masses.mean(np.abs(distance, out=distance)))


def has_smooth_curve(view: View) -> bool:
    """Whether the risks take enough distinct values for a spline."""
    return len(_knots(view)) >= 3


@shared
def _curve_risks(view: View) -> tuple[Array, Array | None]:
    """Where the curve is drawn; and, if it is not a spline, those risks' distinct places."""
    if has_smooth_curve(view):
        low, high = quantiles_of(view, logits(view.predictions), np.array([0.005, 0.995]))[0]
        ends, half = expit(np.array([low, high])), _CURVE_POINTS // 2
        wanted = np.r_[
            np.linspace(ends[0], ends[1], half)[1:-1], expit(np.linspace(low, high, half))
        ]
        means = np.unique(band_risks(view, view.p[0]))
        nearest = np.interp(wanted, means, np.arange(len(means))).round().astype(int)
        return np.clip(means[np.unique(nearest)], 1e-300, 1 - 2**-53), None
    risks, sizes = np.unique(view.p, return_counts=True)
    # The observed risk of very few rows would tell their outcomes.
    places = np.flatnonzero(sizes >= max(FEWEST, len(view.cohort) / _CURVE_POINTS))
    return risks[places], places


@Measure(
    label="Calibration curve",
    meaning="The observed risk at each predicted risk.",
    family="calibration",
    kind="curve",
    comparable=False,
    points=lambda view: [Point(at=risk) for risk in _curve_risks(view)[0]],
)
def calibration_curve(view: View) -> Array:
    """The curve c of `ici`."""
    risks, places = _curve_risks(view.sample or view)
    if places is not None:
        return _by_distinct_risk(view)[1][:, places]
    columns = _spline_at(np.log(risks / (1 - risks))[None], _knots(view.sample or view))
    return expit(combine(_spline_fit(view).coefficients, columns))
