"""What a result may claim, and the awkward data on which it could claim too much."""

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, read, simulate
from pytest import approx

import riskgain as rg


def verdict(result):
    return result.record.comparisons[0].verdict


def test_cuts_that_the_user_did_not_choose_decide_nothing():
    options = {"risks": ["local", "central"], "weights": "weight", "bootstrap": 0}
    result = rg.compare(read("wilms_weighted"), "rel", cuts="quintiles", **options)
    assert result.record.comparisons[0].basis == ["auc", "brier"]
    same = rg.compare(read("wilms_weighted"), "rel", cuts=result.record.settings["cuts"], **options)
    assert verdict(same) == "mixed"


def test_a_handful_of_events_gives_no_verdict():
    data = simulate()
    data = pd.concat([data[data.y == 0], data[data.y == 1][:4]])
    assert verdict(rg.compare(data, "y", risks=["old", "new"], bootstrap=0)) == "untested"


def test_test_data_that_are_the_training_rows_are_apparent():
    result = rg.compare(simulate(), "y", models=["x", "x + m"], test_data=simulate(), bootstrap=0)
    assert (verdict(result), result.record.settings["validation"]) == ("untested", "fitted-here")


def test_a_status_code_means_the_same_in_test_data():
    test = simulate(seed=1).query("status > 0")
    result = rg.compare(simulate(), OUTCOMES["competing"], models=["x"], test_data=test)
    assert result.record.sample.coding["2"] == "competing event"
    assert result.record.sample.censored == 0


@pytest.mark.parametrize("carriers", [1, 3])
def test_noise_that_few_clusters_carry_is_rarely_a_gain(carriers):
    claims = 0
    for seed in range(100):
        data = simulate(300, seed).assign(centre=np.arange(300) // 10)
        data["rare"] = data.centre < carriers
        options = {"cluster": "centre", "measures": "wald_test", "bootstrap": 0}
        claims += verdict(rg.compare(data, "y", models=["x", "x + rare"], **options)) == "gain"
    assert claims <= 9


def test_one_cluster_gives_no_interval_for_a_ratio():
    result = rg.compare(simulate().assign(c=1), "y", models=["noise"], cluster="c", bootstrap=0)
    assert result.coefficients[["lower", "p_value"]].isna().all(axis=None)


def test_few_clusters_do_not_hide_dependent_censoring():
    data = simulate(4000).assign(centre=lambda d: d.index % 6)
    data["died"] *= (data.x < 0) | (data.noise < 0)
    result = rg.compare(data, rg.Survival("time", "died", 0.5), scores=["x"], cluster="centre")
    assert "strata" in result.record.sample.censoring


def test_a_resample_with_nobody_at_the_horizon_is_counted_as_failed():
    data = simulate().sort_values("time")
    data.iloc[-6:, data.columns.get_loc("died")] = 0
    outcome = rg.Survival(data.time, data.died, data.time.iloc[-3], censoring="marginal")
    failed = int(rg.oe_ratio(outcome, data.new).note.split()[4])
    assert failed == approx(1000 * np.exp(-3), rel=0.4)


def test_the_floor_does_not_depend_on_the_measures_asked_for():
    for seed in range(5):
        limits = [
            rg.compare(simulate(seed=seed), "y", models=["noise"], measures=ids, bootstrap=50)
            for ids in ("dn1", "standard")
        ]
        assert list(limits[0].table.measure) == ["dn1"]
        assert limits[0].get("dn1") == limits[1].get("dn1")


def test_an_array_may_share_its_name_with_a_column():
    data = simulate()
    result = rg.compare(
        data, "y", scores={"x": data.m.where(data.index >= 50)}, models=["1 + x"], bootstrap=0
    )
    assert result.record.sample.rows_used == 350


def test_scores_in_tiny_units_are_not_identical():
    data = simulate()
    outcome = rg.Survival(data.time, data.died)
    gains = [rg.c_harrell(outcome, data.new * u, reference=data.old * u) for u in (1, 1e-12)]
    assert gains[0] == gains[1]


@pytest.mark.parametrize("extreme", [-99_999, -999_999])
def test_one_extreme_value_does_not_upset_a_cox_fit(extreme):
    data = simulate()
    row = data.index[data.died == 0][0]
    without, with_it = (
        rg.compare(table, OUTCOMES["censored"], models=["x"], bootstrap=0).coefficients
        for table in (data.drop(row), data.assign(x=data.x.mask(data.index == row, extreme)))
    )
    assert with_it.coefficient[0] == approx(without.coefficient[0], rel=1e-4)


def test_predictiveness_over_time_of_a_strong_model():
    random = np.random.default_rng(0)
    x = random.normal(size=400)
    time = random.exponential(np.exp(-2 * x))
    horizon = np.quantile(time, 0.9)
    data = {"x": x, "t": time, "s": np.ones(400)}
    result = rg.compare(
        data, rg.Survival("t", "s", horizon), models=["x"], measures="ds1_time", bootstrap=0
    )
    relative, times = np.exp(result.coefficients.coefficient[0] * x), np.sort(time[time <= horizon])
    slow = []
    for t, hazard in zip(
        times, np.cumsum([1 / relative[time >= t].sum() for t in times]), strict=True
    ):
        excess = (1 - np.exp(-hazard * relative) - (time <= t).mean()) / (time > t).mean()
        slow.append(np.sqrt(np.mean(excess[excess > 0] ** 2)))
    assert result.get("ds1_time").estimate == approx(np.mean(slow), abs=1e-3)


def test_the_ratio_per_sd_is_for_the_weighted_population():
    data = simulate().assign(w=lambda d: 1 + 5 * (d.m.abs() < 0.5))
    result = rg.markers(data, "y", ["m"], weights="w", bootstrap=0)
    sd = np.sqrt(np.cov(data.m, aweights=data.w, ddof=0) * 400 / 399)
    assert result.get("odds_ratio_per_sd").estimate == approx(
        result.get("odds_ratio").estimate ** sd
    )


def test_equally_good_formulas_rarely_differ_in_idi():
    rejected = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        a, b = random.normal(size=(2, 300))
        data = {"a": a, "b": b, "y": a + b + random.logistic(size=300) > 0}
        result = rg.compare(data, "y", models=["a", "b"], measures="idi", bootstrap=100)
        rejected += result.get("idi").p_value < 0.05
    assert rejected <= 7


def test_a_nested_pair_without_its_test_is_told_how_to_get_it():
    result = rg.compare(simulate(), "y", models=["x", "x + m"], measures="auc", bootstrap=20)
    assert "Add lr_test to measures=" in result.record.comparisons[0].why
