"""The arithmetic of intervals and adjustments, against independent versions."""

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate
from pytest import approx
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import riskgain as rg
from riskgain.inference import estimation, intervals
from riskgain.numerics.draws import resample_counts


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_percentile_intervals_have_their_level(level):
    data = simulate(150)
    counts = resample_counts(0, 0, 399, len(data))
    resampled = (counts @ data.y) / (counts @ data.new)
    tails = np.quantile(resampled, [(1 - level) / 2, (1 + level) / 2], method="weibull")
    found = rg.oe_ratio(data.y, data.new, bootstrap=399, level=level)
    assert [found.lower, found.upper] == approx(tails)


def test_holms_adjustment():
    p_values = np.array([0.04, 0.001, 0.03, 0.5, 0.012])
    found = intervals.step_adjusted(p_values, false_discovery=False)
    assert found == approx(multipletests(p_values, method="holm")[1])


def test_a_claim_needs_holms_adjustment():
    adjusted_away = 0
    for seed in range(40):
        result = rg.compare(simulate(200, seed), "y", risks=["old", "new"], bootstrap=0)
        least = min(result.get(m, "new", reference="old").p_value for m in ("auc", "brier"))
        assert (result.verdict("new") == "gain") == (2 * least < 0.05)
        adjusted_away += 0.025 < least < 0.05
    assert adjusted_away


def test_proportions_get_wilsons_interval():
    data = simulate(120)
    flagged = (data.new >= 0.15)[data.y == 1]
    found = rg.sensitivity(data.y, data.new, at=0.15)
    expected = proportion_confint(flagged.sum(), len(flagged), method="wilson")
    assert [found.lower, found.upper] == approx(expected)


def test_the_optimism_of_cut_points_is_scaled_up():
    data = simulate(60)
    scores, groups = data.x.to_numpy(), data.group.to_numpy()
    edges = np.r_[np.sort(scores), np.inf]
    low, high = np.triu_indices(len(edges))
    assigned = 1 * (scores >= edges[low, None]) + (scores >= edges[high, None])

    def youden(weights):
        shares = weights / np.bincount(groups, weights)[groups]
        return ((assigned == groups) @ shares - 1) / 2

    plain = youden(np.ones(60))
    best = [youden(counts) for counts in resample_counts(0, 0, 300, 60)]
    # Several pairs of cuts may tie on a resample, so its optimism lies between two bounds.
    tied = [(values.max(), plain[values > values.max() - 1e-12]) for values in best]
    least, most = np.mean([(top - kept.max(), top - kept.min()) for top, kept in tied], axis=0)
    result = rg.compare(data, OUTCOMES["groups"], scores="x", measures="youden", bootstrap=300)
    found = result.get("youden")
    optimism = (found.apparent - found.estimate) * plain.max() / found.apparent
    assert least <= optimism / 2 ** (1 / 3) <= most
    assert not least <= optimism <= most


def test_the_doubt_about_that_optimism_joins_the_standard_error(monkeypatch):
    def youden():
        options = {"scores": "x", "measures": "youden", "bootstrap": 100}
        return rg.compare(simulate(), OUTCOMES["groups"], **options).get("youden")

    found = youden()
    monkeypatch.setattr(estimation, "_CUT_POINT_DOUBT", 0)
    assert found.se == approx(np.hypot(youden().se, 0.3 * (found.apparent - found.estimate)))


@pytest.mark.parametrize("outcome", ["censored", "groups"])
def test_sharing_the_values_among_threads_changes_no_number(monkeypatch, outcome):
    options = {"models": ["x", "x + m"], "by": "site", "bootstrap": 20}
    alone = rg.compare(simulate(), OUTCOMES[outcome], n_jobs=1, **options)
    monkeypatch.setattr(estimation, "_FEWEST_FOR_THREADS", 0)
    assert rg.compare(simulate(), OUTCOMES[outcome], n_jobs=4, **options).record == alone.record
