"""Fine and Gray's regression against the obvious sums over rows and event times."""

import numpy as np
import pytest
from cohorts import simulate
from pytest import approx

import riskgain as rg
from riskgain.cohort.cohort import time_order
from riskgain.numerics.fine_gray import IncidenceRiskSets


def weights_at_risk(data, curves):
    """Each row's weight in the risk set at each event time: (times, rows)."""
    time, status, w = data.time.to_numpy(), data.status.to_numpy(), data.w.to_numpy()

    def uncensored_before(t, curve):
        own, chance = curves == curve, 1.0
        for s in np.unique(time[own & (status == 0) & (time < t)]):
            lost = w[own & (status == 0) & (time == s)].sum()
            chance *= 1 - lost / (lost + w[own & (time > s)].sum())
        return chance

    def weight(t, i):
        if time[i] >= t or status[i] != 2:
            return float(time[i] >= t)
        return uncensored_before(t, curves[i]) / uncensored_before(time[i], curves[i])

    times = np.unique(time[status == 1])
    return times, np.array([[w[i] * weight(t, i) for i in range(len(time))] for t in times])


@pytest.mark.parametrize("strata", [1, 3])
@pytest.mark.parametrize("tied", [False, True])
def test_the_likelihood_and_its_derivatives(tied, strata):
    data = simulate(70, tied=tied)
    data = data.iloc[time_order(data.time.to_numpy(), data.status.to_numpy())]
    curves, w = (data.family % strata).to_numpy(np.uint16), data.w.to_numpy()
    x, beta = np.ascontiguousarray(data[["x", "m"]].to_numpy().T), np.array([0.5, -0.3])
    times, at_risk = weights_at_risk(data, curves)
    failing = (data.time.to_numpy() == times[:, None]) * (data.status == 1).to_numpy() * w
    hazard = at_risk * np.exp(beta @ x)
    steps = failing.sum(axis=1) / hazard.sum(axis=1)
    centred = x[:, None] - (x @ hazard.T / hazard.sum(axis=1))[:, :, None]
    residuals = (centred * (failing - steps[:, None] * hazard)).sum(axis=1)

    ends = [(data.status == code).to_numpy() for code in (1, 2, 0)]
    sets = IncidenceRiskSets(data.time.to_numpy(), *ends, curves)
    value, score, information = sets.derivatives(x, w[None], w[None], beta[None], np.arange(1))
    assert value[0] == approx((failing * (beta @ x - np.log(hazard.sum(axis=1))[:, None])).sum())
    assert score[0] == approx(residuals.sum(axis=1))
    expected = np.einsum("jtn,ktn,tn->jk", centred, centred, steps[:, None] * hazard)
    assert information[0] == approx(expected)
    assert sets.score_residuals(x, w, beta) == approx(residuals)
    assert sets.baseline_steps(np.exp(beta @ x)[None], w[None], w[None])[0] == approx(steps)


def test_either_family_gives_the_same_test():
    found = [
        rg.compare(
            simulate(),
            rg.Survival("time", "status", 1, event=1, competing=family),
            models=["x", "x + m"],
            bootstrap=0,
        )
        for family in ("cause-specific", "fine-gray")
    ]
    assert [result.record.models[0].kind for result in found] == ["cause_specific", "fine_gray"]
    assert found[0].get("wald_test").statistic == approx(found[1].get("wald_test").statistic)
    assert not any(row.measure == "lr_test" for result in found for row in result.rows)


@pytest.mark.parametrize(
    ("options", "models", "message"),
    [
        ({"fit_until": 0.5}, {"models": "x"}, "before the horizon"),
        ({"fit_until": "later"}, {"models": "x"}, "fit_until, if not 'end'"),
        ({"fit_until": "end"}, {"risks": "old"}, "how formulas are fitted"),
        ({"competing": "fine-gray"}, {"models": "x"}, "the status has none"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, models, message):
    with pytest.raises(rg.InputError, match=message):
        rg.compare(simulate(), rg.Survival("time", "died", 1, **options), **models)
