"""Censoring weights where the hazard of being lost depends on the predictions."""

import numpy as np
import pytest
from pytest import approx

import riskgain as rg
from riskgain.cohort.censoring import hazards_of_loss
from riskgain.cohort.cohort import Cohort
from riskgain.inference import estimation
from riskgain.numerics import product_limit, proportional_loss


@pytest.fixture
def rows():
    random, n = np.random.default_rng(0), 60
    lost, strata = random.random(n) < 0.4, random.integers(3, size=n).astype(np.uint16)
    lost[-3:], strata[-3:] = False, [0, 1, 2]
    return random.uniform(0.5, 2, n), lost, strata, random.lognormal(size=n)


def test_equal_hazards_give_kaplan_meier_weights(rows):
    w, lost, strata, _ = rows
    found = proportional_loss.inverse_survival(w[None], lost, strata, 3, np.full(len(w), 2.5))
    expected = product_limit.inverse_survival(w[None], lost, strata[None], 3)
    assert found[0, ~lost] == approx(expected[0, ~lost])


def test_each_stratum_keeps_its_weight(rows):
    w, lost, strata, relative = rows
    inverse = proportional_loss.inverse_survival(w[None], lost, strata, 3, relative)[0]
    assert np.bincount(strata, w * inverse * ~lost) == approx(np.bincount(strata, w))


def test_the_influence_is_the_effect_of_nudging_a_weight(rows):
    w, lost, strata, relative = rows
    effect = np.cos(np.arange(len(w))) * ~lost
    nudged = w * (1 + 1e-6 * np.vstack([np.zeros(len(w)), np.eye(len(w))]))
    values = np.log(proportional_loss.inverse_survival(nudged, lost, strata, 3, relative)) @ effect
    found = proportional_loss.survival_influence(effect, w, lost, strata, 3, relative)
    assert found == approx((values[1:] - values[0]) / 1e-6, abs=1e-4)


def test_censoring_that_rises_with_risk_leaves_no_bias():
    """Ten strata alone leave a bias of about four standard errors here."""
    random, n, errors = np.random.default_rng(0), 30_000, []
    for _ in range(6):
        x = random.normal(size=n)
        hazard = np.exp(x - 2)
        event, loss = random.exponential(size=(2, n)) / [hazard, 0.4 * np.exp(0.8 * x)]
        risks = -np.expm1(-hazard)
        found = rg.tjur(rg.Survival(np.minimum(event, loss), event < loss, 1), risks)
        errors.append((found.estimate - rg.tjur(event < 1, risks).estimate) / found.se)
    assert abs(np.mean(errors)) < 3 / np.sqrt(len(errors))


def test_hazards_of_loss_are_breslows(rows):
    w, lost, strata, relative = rows
    time, codes = np.arange(1.0, len(w) + 1), np.where(lost, 0, 1).astype(np.int8)
    cohort = Cohort(codes, w, time=time, horizon=99, strata=strata, loss_hazards=relative)
    at_risk = ((time[:, None] <= time) & (strata[:, None] == strata)) @ (w * relative)
    expected = relative * ((strata[:, None] == strata) @ (lost * w / at_risk))
    assert hazards_of_loss(cohort) == approx(expected)


def test_a_slope_allows_for_the_high_risks_whom_censoring_hid(monkeypatch):
    random, n = np.random.default_rng(1), 1000
    x = random.normal(size=n)
    hazard = np.exp(1.3 * x - 2)
    event, loss = random.exponential(size=(2, n)) / [hazard, 0.45 * np.exp(0.8 * x)]
    # None of the highest risks is seen to reach the horizon.
    loss[x > 1.2] = np.minimum(loss[x > 1.2], 0.99)
    data = {"time": np.minimum(event, loss), "died": event < loss, "risk": -np.expm1(-hazard)}

    def errors(**censoring):
        outcome, ids = rg.Survival("time", "died", 1, **censoring), ["calibration_slope", "aard"]
        result = rg.compare(data, outcome, risks="risk", measures=ids, bootstrap=100)
        return np.array([result.get(name).se for name in ids])

    allowed, marginal = errors(), errors(censoring="marginal")
    monkeypatch.setattr(estimation, "unseen_spread", lambda view: 1.0)
    slope, other = allowed / errors()
    assert 1.1 < slope < 2
    assert other == 1
    assert marginal == approx(errors(censoring="marginal"))
