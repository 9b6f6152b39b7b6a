"""A claim of gain is about the risk that is judged, and rests on a valid test."""

import claims
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from cohorts import read, simulate
from pytest import approx
from scipy.special import expit, logit

import riskgain as rg


def summary(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("study", "effect", "options"),
    [
        (claims.competing, 0.6, {"n": 1000}),
        (claims.competing, 0.8, {"n": 800, "marker": "six rare"}),
        (claims.late_effect, 0.5, {}),
        (claims.miscalibrated_score, 0.6, {}),
        (claims.uneven, 1.5, {"design": "lognormal weights, sigma 1.5", "nested": True}),
        (claims.uneven, 1.5, {"design": "half the rows in one cluster", "nested": True}),
    ],
)
def test_a_useless_marker_is_rarely_claimed_and_a_real_one_mostly(study, effect, options):
    assert claims.rates(study, 0, 50, options)[1] <= 12
    assert claims.rates(study, effect, 8, options)[0] >= 75


@pytest.mark.parametrize("nested", [True, False])
def test_ten_heavy_rows_make_no_claims(nested):
    options = {"design": "ten rows weighted 100 times", "nested": nested}
    assert claims.rates(claims.uneven, 0, 60, options)[1] <= 7


@pytest.mark.parametrize("nested", [True, False])
def test_one_dominant_cluster_gets_no_p_value_and_is_told_why(nested):
    result = claims.uneven(np.random.default_rng(0), 0, "470 of 500 rows in one cluster", nested)
    assert result.verdict("b") == "untested"
    assert all(row.p_value is None for row in result.rows)
    assert "few clusters" in result.record.comparisons[-1].why


def test_weights_give_their_effective_size():
    result = claims.uneven(np.random.default_rng(0), 0, "ten rows weighted 100 times", False)
    assert any("count as about 22 " in note for note in result.notes)


def competing_data():
    random = np.random.default_rng(3)
    x, other, real = random.normal(size=(3, 3000))
    event = random.random(3000) < expit(-1.5 + x + 0.3 * real)
    time = np.where(event, random.exponential(size=3000), random.exponential(np.exp(-other)))
    return {"x": x, "other": other, "real": real, "time": time, "status": 2 - event}


def test_a_screen_does_not_credit_a_predictor_of_the_competing_event():
    outcome = rg.Survival("time", "status", 1, event=1, censored=0)
    result = rg.markers(competing_data(), outcome, ["other", "real"], base="x", bootstrap=0)
    assert result.table.model.iloc[0] == "real"
    assert result.get("wald_test", "other").p_value > 0.05


def test_the_summed_test_is_given_on_request_and_decides_nothing():
    outcome = rg.Survival("time", "status", 1, event=1, censored=0)
    models = {"a": "x", "b": "x + other"}
    result = rg.compare(competing_data(), outcome, models=models, measures="all", bootstrap=0)
    assert result.get("lr_test").p_value < 1e-10
    assert result.verdict("b") == "unclear"


def test_a_passed_test_is_only_information_unless_both_differences_agree():
    random = np.random.default_rng(1)
    x, late = random.normal(size=(2, 600))
    time = random.exponential(40 * np.exp(-x))
    time = np.where(time < 5, time, 5 + random.exponential(20 * np.exp(-x - 1.5 * late)))
    data = {"x": x, "late": late, "t": np.minimum(time, 60), "s": time < 60}
    outcome = rg.Survival("t", "s", 5, fit_until="end")
    result = rg.compare(data, outcome, models={"a": "x", "b": "x + late"}, bootstrap=0)
    assert result.get("lr_test").p_value < 1e-6
    assert result.verdict("b") == "information"
    # A new slope improves the Brier score, and cannot change the AUC.
    data = simulate(2000).assign(flat=lambda d: expit(logit(d.new) / 3))
    models = {"a": "offset(logit(flat))", "b": "logit(flat)"}
    (found,) = rg.compare(data, "y", models=models, bootstrap=0).record.comparisons
    assert (found.verdict, found.better) == ("information", ["brier"])


@pytest.fixture(scope="module")
def pima():
    data = read("pima")
    noise = np.random.default_rng(0).normal(size=len(data))
    return data.assign(over=expit(logit(data.clinic) + 1), noise=noise)


@pytest.mark.parametrize("formula", ["log(over/(1-over)) + noise", "offset(logit(over)) + noise"])
@pytest.mark.parametrize("recalibrate", [True, False])
def test_recalibration_earns_a_marker_no_credit(pima, formula, recalibrate):
    options = {"recalibrate": recalibrate, "bootstrap": 50}
    result = rg.compare(pima, "type", risks="over", models={"new": formula}, **options)
    fair = "over (recalibrated)"
    assert [info.name for info in result.record.models] == ["over", fair, "new"]
    assert result.verdict("new") == "unclear"
    assert "gain" not in {pair.verdict for pair in result.record.comparisons}
    assert (result.get("lr_test").reference, result.get("lr_test").df) == (fair, 1)
    assert result.get("nri").reference == result.get("nri", "new").reference == "over"
    assert result.get("brier", fair, reference="over").upper < 0


def test_a_real_marker_gains_over_the_recalibrated_score(pima):
    result = rg.compare(pima, "type", risks="over", models={"new": "logit(over) + glu"})
    assert result.verdict("new") == "gain"


def test_the_users_own_recalibration_is_not_added_again(pima):
    models = {"updated": "logit(over)", "new": "logit(over) + noise"}
    result = rg.compare(pima, "type", risks="over", models=models, bootstrap=0)
    assert [info.name for info in result.record.models] == ["over", "updated", "new"]
    assert result.record.comparisons[-1].reference == "updated"


def test_the_reference_is_recalibrated_on_the_training_rows(pima):
    options = {"risks": "over", "models": {"new": "logit(over) + noise"}, "bootstrap": 0}
    result = rg.compare(pima[:200], "type", test_data=pima[200:], **options)
    expected = sm.Logit(pima.type[:200] == "Yes", sm.add_constant(logit(pima.over[:200])))
    slope = result.coefficients.query("model == 'over (recalibrated)'").coefficient.iloc[0]
    assert slope == approx(expected.fit(disp=0).params.iloc[1])
    assert result.verdict("new") != "gain"


def test_a_score_is_not_recalibrated_on_rows_that_it_memorised():
    training, test = simulate(1000), simulate(3000, seed=1)
    # The score has half memorised the training rows, and is well calibrated in new ones.
    training["new"] = expit(logit(training.new) / 5 + 1.2 * (training.y - 0.5) - 0.6)
    options = {"risks": "new", "models": {"rival": "x + m"}, "bootstrap": 0}
    result = rg.compare(training, "y", test_data=test, **options)
    assert result.verdict("rival") != "gain"
    assert any("as if it had been fitted on them" in note for note in result.notes)


def test_a_timed_score_is_recalibrated_on_its_own_scale():
    outcome = rg.Survival("time", "status", 1825.5)
    models = {"new": "cloglog(clinical) + log1p(pgr)"}
    result = rg.compare(read("gbsg"), outcome, risks="clinical", models=models, bootstrap=0)
    assert result.record.models[1].source == "cloglog(clinical)"
    assert result.record.comparisons[-1].nested


def test_the_same_risks_do_not_differ(pima):
    models = {"same": "log(clinic/(1-clinic))"}
    result = rg.compare(pima, "type", risks="clinic", models=models, bootstrap=200)
    assert result.verdict("same") == "same_ranking"
    for measure in ("auc", "ev", "dn1", "ds1", "dn2", "ds2", "stg"):
        difference = result.get(measure, "same", reference="clinic")
        assert difference.estimate == approx(0, abs=2e-4)
        assert difference.p_value > 0.3
        own = [result.get(measure, name).estimate for name in ("same", "clinic")]
        assert own[0] - own[1] == approx(difference.estimate, abs=1e-9)


def test_a_tiny_study_makes_no_claim():
    data = {"t": [1, 2, 3, 4], "s": [1, 1, 0, 0], "x": [0, 1, 1, 0], "m": [4, 3, 2, 1]}
    result = rg.compare(data, rg.Survival("t", "s", 3), models={"a": "x", "b": "x + m"})
    assert result.verdict("b") == "untested"
    assert "predicts better (" not in summary(result)


def test_the_note_on_separation_names_its_cause():
    outcome = rg.Survival("time", "status", 2000, event=2)
    result = rg.markers(read("pbc"), outcome, "ascites", bootstrap=0)
    assert result.get("hazard_ratio").estimate > 1
    assert "no finite coefficient for the competing events" in result.get("wald_test").note


@pytest.mark.parametrize("code", [-999_999_999, -9.99e15])
@pytest.mark.parametrize("outcome", ["y", rg.Survival("time", "died", 1)])
def test_a_sentinel_does_not_stop_the_fit_early(outcome, code):
    data = simulate()
    row = data.query("y == 0 and time > 1").index[0]
    options = {"models": {"a": "x", "b": "x + m"}, "bootstrap": 20}
    # From here on, the row's risk is already 0.
    near = rg.compare(data.assign(m=data.m.mask(data.index == row, -100)), outcome, **options)
    far = rg.compare(data.assign(m=data.m.mask(data.index == row, code)), outcome, **options)
    assert far.get("lr_test").statistic == approx(near.get("lr_test").statistic, rel=1e-6)
    assert list(far.coefficients.se) == approx(list(near.coefficients.se), rel=1e-4)
    assert far.get("auc", "b").estimate == approx(near.get("auc", "b").estimate, abs=1e-3)
    assert any("'m' has" in note and "missing=" in note for note in far.notes)


def test_a_sentinel_on_the_wrong_side_keeps_its_true_maximum():
    data = simulate()
    data.loc[data.query("y == 1").index[0], "m"] = -999_999_999
    result = rg.compare(data, "y", models=["x", "x + m"], bootstrap=0)
    fits = [
        sm.GLM(data.y, sm.add_constant(columns), sm.families.Binomial()).fit()
        for columns in (data[["x"]], pd.concat([data.x, data.m / 1e9], axis=1))
    ]
    assert result.get("lr_test").statistic == approx(2 * (fits[1].llf - fits[0].llf), abs=1e-4)
    assert any("-999999999" in note for note in result.notes)


def test_an_empty_cell_of_an_interaction_is_dropped_and_named():
    data = simulate().assign(sex=lambda d: np.where((d.noise > 0) & (d.site != "west"), "m", "f"))
    result = rg.compare(data, "y", models={"a": "sex + site", "b": "sex * site"}, bootstrap=20)
    assert result.get("lr_test").df == 1
    assert any("sex[m]:site[west]" in note and "left out" in note for note in result.notes)
