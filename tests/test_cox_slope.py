"""The Cox calibration slope, against the maximum of a likelihood written out in full."""

import numpy as np
import pytest
import statsmodels.api as sm
from cohorts import OUTCOMES, simulate
from pytest import approx
from scipy.optimize import minimize_scalar

import riskgain as rg
from riskgain.numerics.cox import RiskSets
from riskgain.numerics.cox_slope import FollowUp, fit_slope
from riskgain.numerics.newton import EXACT, FOR_RESAMPLES

HORIZON = OUTCOMES["censored"].horizon


def cloglog(risks):
    return np.log(-np.log1p(-np.asarray(risks)))


def slope_of(data, outcome, **options):
    options = {"risks": "new", "measures": "calibration_slope_cox", "bootstrap": 0, **options}
    return rg.compare(data, outcome, **options).rows[0]


@pytest.mark.parametrize("power", [0.05, 1, 8])
def test_it_is_the_coefficient_of_a_cox_model_stopped_at_the_horizon(power):
    data = simulate(tied=True).assign(new=lambda d: d.new**power)
    died = (data.died == 1) & (data.time <= HORIZON)
    expected = sm.PHReg(data.time, cloglog(data.new)[:, None], died, ties="efron").fit().params[0]
    assert slope_of(data, OUTCOMES["censored"]).estimate == approx(expected, rel=1e-7)


def test_under_competing_risks_it_is_fine_and_grays():
    data = simulate(200)
    time, status, x, w = (np.array(v) for v in (data.time, data.status, cloglog(data.new), data.w))
    drops = [
        1 - w[i] / w[(time >= time[i]) & (data.site == data.site[i])].sum() for i in range(200)
    ]
    drops = np.where(status == 0, drops, 1)

    def loss(beta):
        total = 0
        for i in np.flatnonzero((status == 1) & (time <= HORIZON)):
            kept = 1.0 * (time >= time[i])
            for j in np.flatnonzero((status == 2) & (time < time[i])):
                between = (time >= time[j]) & (time < time[i]) & (sites == sites[j])
                kept[j] = drops[between].prod()
            total -= w[i] * (beta * x[i] - np.log((kept * w) @ np.exp(beta * x)))
        return total

    sites = data.site.to_numpy(str)
    outcome = rg.Survival("time", "status", HORIZON, event=1, censoring="site")
    expected = minimize_scalar(loss, (0.5, 1.5), tol=1e-8).x
    assert slope_of(data, outcome, weights="w").estimate == approx(expected, rel=1e-6)


def test_a_resample_is_fitted_as_its_duplicated_rows():
    data = simulate(150, tied=True).sort_values(["time", "died"], ascending=[True, False])
    time, died, x = data.time.to_numpy(), data.died.to_numpy() == 1, data.x.to_numpy()[None]
    counts = np.random.default_rng(0).poisson(1, (20, 150)).astype(float)

    def fit(rows, counts, tolerance):
        sets, none = RiskSets(time[rows], died[rows]), np.zeros(0, bool)
        follow_up = FollowUp(sets.events, sets.slots, sets.starts, none, none, np.zeros(0, int))
        return fit_slope(x[:, rows].copy(), counts, counts, follow_up, 1.0, tolerance)

    drawn = [np.repeat(np.arange(150), row.astype(int)) for row in counts]
    expected = np.ravel([fit(rows, np.ones((1, len(rows))), EXACT) for rows in drawn])
    assert fit(np.arange(150), counts, EXACT) == approx(expected, abs=1e-10)
    assert fit(np.arange(150), counts, FOR_RESAMPLES) == approx(expected, abs=expected.std() / 30)


def test_risks_in_the_exact_order_of_the_events_have_no_slope():
    data = simulate(40).assign(new=lambda d: 1 - d.time.rank() / 41)
    found = slope_of(data, OUTCOMES["censored"])
    assert found.estimate is None and "exact order" in found.note
    assert "constant" in slope_of(data.assign(new=0.3), OUTCOMES["censored"]).note
