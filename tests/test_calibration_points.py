"""The points of the calibration plot."""

from itertools import pairwise

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from statsmodels.stats.proportion import proportion_confint

import riskgain as rg


def points_and_groups(data, outcome, **options):
    result = rg.compare(data, outcome, risks="new", measures="ici", bootstrap=0, **options)
    points = result.curves("calibration_groups")
    ordered, stops = data.sort_values("new"), points.n.cumsum().astype(int)
    return points, [ordered.iloc[start:stop] for start, stop in pairwise([0, *stops])]


def test_a_point_is_its_tenths_own_kaplan_meier_risk():
    data = simulate(1500)
    # The sickest leave soonest, so one censoring curve for all would misplace their point.
    lost = np.random.default_rng(1).exponential(0.3 / data.new)
    data["died"] *= data.time <= lost
    data["time"] = np.minimum(data.time, lost)
    points, groups = points_and_groups(data, OUTCOMES["censored"])
    assert points.n.to_numpy() == pytest.approx([150] * 10, abs=8)
    for point, group in zip(points.itertuples(), groups, strict=True):
        fit = KaplanMeierFitter().fit(group.time, group.died)
        assert point.observed == pytest.approx(1 - fit.predict(1.0), abs=1e-5)
        assert point.predicted == pytest.approx(group.new.mean(), abs=1e-3)
        assert point.lower <= point.observed <= point.upper
        steps = fit.event_table.loc[:1.0].query("at_risk > observed")
        greenwood = (steps.observed / steps.at_risk / (steps.at_risk - steps.observed)).sum()
        if 0.1 < point.observed < 0.9:
            se = (1 - point.observed) * np.sqrt(greenwood)
            size = point.observed * (1 - point.observed) / se**2
            wilson = proportion_confint(point.observed * size, size, method="wilson")
            assert (point.lower, point.upper) == pytest.approx(wilson, abs=1e-4)


def test_under_competing_risks_it_is_aalen_and_johansens():
    points, groups = points_and_groups(simulate(600), OUTCOMES["competing"])
    for point, group in zip(points.itertuples(), groups, strict=True):
        fit = AalenJohansenFitter(calculate_variance=False).fit(group.time, group.status, 1)
        assert point.observed == pytest.approx(fit.predict(1.0), abs=1e-5)


def test_without_censoring_the_interval_is_wilsons_even_for_no_events():
    data = simulate(200)
    data.loc[data.new < 0.1, "y"] = 0
    points, groups = points_and_groups(data, "y", level=0.9)
    events = [group.y.sum() for group in groups]
    assert events[0] == 0
    lower, upper = proportion_confint(events, points.n, alpha=0.1, method="wilson")
    assert np.c_[points.lower, points.upper] == pytest.approx(np.c_[lower, upper], abs=1e-5)


def test_a_group_that_ties_leave_tiny_is_merged():
    data = simulate(1000)
    data["new"] = np.repeat([0.1, 0.2, 0.3], [495, 8, 497])
    points, _ = points_and_groups(data, "y")
    assert sorted(points.n) in ([495, 505], [497, 503])


def test_the_figure_draws_each_interval():
    result = rg.compare(simulate(), "y", risks="new", bootstrap=0)
    points = result.curves("calibration_groups")
    (bars,) = result.plot.calibration().collections
    assert np.array(bars.get_segments())[:, :, 1] == pytest.approx(
        points[["lower", "upper"]].values
    )
