"""Leaving out each site, and pooling the sites."""

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, simulate
from pytest import approx
from scipy.integrate import trapezoid
from scipy.optimize import minimize_scalar
from scipy.special import expit

import riskgain as rg
from riskgain.inference.random_effects import between_variance, pool
from riskgain.models import omission

MODELS = {"base": "x", "more": "x + m"}


def hospitals(count=5, size=160, seed=0):
    data = simulate(count * size, seed)
    data["site"] = [f"H{row % count}" for row in range(len(data))]
    return data


def run(data, outcome="y", **options):
    options = {"models": MODELS, "site": "site", "bootstrap": 0, "n_jobs": 1} | options
    return rg.compare(data, outcome, **options)


def pooled(result, measure, model, reference=None):
    table = result.tables("sites")
    same = table.reference.isna() if reference is None else table.reference == reference
    return table[(table.measure == measure) & (table.model == model) & same].iloc[0]


@pytest.mark.parametrize("formula", ["x + m", "rcs(x, 3) + m"])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_site_is_judged_as_test_data_would_be(kind, formula):
    data, options = hospitals(3), {"models": {"base": "x", "more": formula}, "weights": "w"}
    options |= {} if kind == "groups" else {"cuts": 0.3}
    result, here = run(data, OUTCOMES[kind], **options), data.site == "H1"
    alone = run(data[~here], OUTCOMES[kind], site=None, test_data=data[here], **options)
    rows = [row for row in result.rows if row.subgroup == "H1"]
    assert len(rows) >= 9
    for row in rows:
        same = alone.get(row.measure, row.model, reference=row.reference, at=row.at)
        assert row.estimate == approx(same.estimate, abs=1e-6), row
        assert same.se is None or row.se == approx(same.se, rel=1e-4), row


@pytest.mark.parametrize("kind", ["binary", "competing"])
def test_one_step_from_the_whole_fit_is_close_enough(kind, monkeypatch):
    data = hospitals(25, 200)
    data["x"] += np.sin(data.site.str[1:].astype(int)) / 2
    data["own"] = 1 * ((data.site == "H3") & (data.noise > 0))
    options = {"models": {"a": "x + m + own"}, "measures": "auc"}
    whole = run(data, OUTCOMES[kind], site=None, **options).risks.a
    exact = run(data, OUTCOMES[kind], **options).risks.a
    monkeypatch.setattr(omission, "_LARGE_SAMPLE", 0)
    errors, plain = (run(data, OUTCOMES[kind], **options).risks.a - exact).abs(), data.site != "H3"
    assert 0 < errors.mean() < 0.03 * (whole - exact)[plain].abs().mean()
    assert errors[~plain].max() == 0


@pytest.mark.parametrize("kind", ["binary", "censored", "competing"])
def test_a_sites_errors_of_calibration_are_those_of_the_bootstrap(kind):
    data = hospitals(2, 1200)
    measures = ["oe_ratio", "calibration_slope"]
    if kind != "binary":
        measures.append("calibration_slope_cox")
    options = {"models": None, "risks": "new", "measures": measures}
    result = run(data, OUTCOMES[kind], **options)
    alone = run(data[data.site == "H0"], OUTCOMES[kind], site=None, bootstrap=600, **options)
    for measure in measures:
        assert result.get(measure, subgroup="H0").se == approx(alone.get(measure).se, rel=0.1)


@pytest.mark.parametrize("options", [{}, {"weights": "w"}])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_nested_test_is_adjusted_for_site(kind, options):
    data = hospitals()
    data["m"] += data.site.str[1].astype(int)
    term = "site" if kind in ("binary", "groups") else "strata(site)"
    adjusted = {name: f"{formula} + {term}" for name, formula in MODELS.items()}
    found = run(data, OUTCOMES[kind], **options)
    wanted = run(data, OUTCOMES[kind], site=None, models=adjusted, **options)
    (test,) = wanted.record.comparisons[0].basis
    assert found.get(test).statistic == approx(wanted.get(test).statistic, rel=1e-5)
    assert found.get(test).df == 1


def test_a_marker_of_the_site_alone_is_no_gain():
    random = np.random.default_rng(1)
    level = np.repeat(np.linspace(-2.5, 1, 12), 150)
    data = pd.DataFrame({"site": level.round(2), "x": random.normal(size=1800)})
    data["m"] = level + random.normal(size=1800)
    data["y"] = random.random(1800) < expit(level)
    assert run(data, site=None, bootstrap=20, measures=["auc", "lr_test"]).verdict("more") == "gain"
    result = run(data, measures=["standard", "pauc"], bootstrap=20)
    assert result.verdict("more") == "unclear"
    assert result.get("pauc", "more").estimate is None
    slope = pooled(result, "calibration_slope", "more").estimate
    assert slope < 0.5 < result.get("calibration_slope", "more").estimate
    assert f"calibration slope {slope:.2f}" in " ".join(repr(result).split())
    roc = result.curves("roc").query("model == 'base'")
    assert trapezoid(roc.sensitivity, roc.false_positive) == approx(0.5, abs=0.05)
    for model in MODELS:
        assert result.get("auc", model).estimate == approx(0.5, abs=0.05)


def test_other_verdicts_rest_on_the_pooled_difference():
    data = hospitals(6, 400)
    # The new risks are far better at two sites, and no better at the others.
    others = ~data.site.isin(["H0", "H1"])
    data.loc[others, "new"] = expit(-0.9 + 0.9 * data.x + 0.05 * data.noise)
    data.loc[~others, "old"] = expit(-0.9 + 0.1 * data.noise)
    options = {"models": None, "risks": ["old", "new"]}
    assert run(data, site=None, **options).verdict("new") == "gain"
    result = run(data, **options)
    assert result.verdict("new") == "unclear"
    assert result.get("auc", reference="old").p_value is None
    assert run(hospitals(8, 400), **options).verdict("new") == "gain"


@pytest.mark.parametrize("seed", range(5))
def test_reml_finds_the_maximum(seed):
    random = np.random.default_rng(seed)
    variances = random.uniform(0.01, 0.3, 7)
    values = random.normal(0, np.sqrt(variances + 0.1 * seed))

    def deviance(between):
        weights = 1 / (variances + between)
        misfit = weights @ (values - np.average(values, weights=weights)) ** 2
        return misfit - np.log(weights).sum() + np.log(weights.sum())

    best = minimize_scalar(deviance, bounds=(0, 5), options={"xatol": 1e-10}).x
    assert between_variance(values, variances) == approx(best, abs=1e-6)


def test_equal_sites_get_the_ordinary_variance_and_students_t():
    found = pool(np.full(4, 0.3), np.full(4, 0.04), 0.95)
    assert (found.tau, found.i2, found.se) == approx((0, 0, 0.1))
    assert (found.upper, found.prediction_upper) == approx((0.3 + 0.31824, 0.3 + 0.43027), abs=1e-5)


def test_the_answer_gives_the_range_at_a_new_site():
    result = run(hospitals())
    gain = pooled(result, "auc", "more", "base")
    assert gain.prediction_lower < gain.lower < gain.estimate < gain.upper < gain.prediction_upper
    assert f"{gain.prediction_upper:.3f}" in repr(result).partition("at a new site, expect")[2][:30]


def test_small_sites_are_shown_and_the_others_pooled():
    data = hospitals()
    data.loc[data.site == "H0", "y"] = 0
    data.loc[:2, "site"] = "tiny"
    data["kind"] = np.where((data.site == "H2") & (data.noise > 0), "rare", "a")
    data.loc[data.noise < -0.5, "kind"] = "b"
    result = run(data, models={"base": "x + kind", "more": "x + kind + m"})
    assert pooled(result, "auc", "more").sites == 4
    assert "no events" in result.get("auc", "more", subgroup="H0").note
    assert result.get("auc", "more", subgroup="tiny").n == 3
    assert result.get("auc", "more", subgroup="H2").estimate > 0.6
    notes = " ".join(result.notes)
    assert "1 of 6 sites ('H0')" in notes and "'rare' at 'H2'" in notes


def test_a_stratum_seen_at_one_site_takes_the_largest_ones_baseline():
    data = hospitals(3).assign(ward="usual")
    data.loc[(data.site == "H2") & (data.noise > 0), "ward"] = "rare"
    found = run(data, OUTCOMES["censored"], models={"a": "x + strata(ward)"})
    plain = run(data, OUTCOMES["censored"], models={"a": "x"})
    assert list(found.risks.a[data.site == "H2"]) == approx(list(plain.risks.a[data.site == "H2"]))
    assert "'rare' at 'H2'" in " ".join(found.notes)


def test_gaps_are_filled_and_the_test_stays_adjusted():
    data = hospitals()
    whole = run(data).get("lr_test").statistic
    data.loc[::40, "m"] = np.nan
    result = run(data, imputations=5)
    assert result.get("lr_test").statistic == approx(whole, rel=0.2)
    assert pooled(result, "auc", "more").sites == 5 and result.record.sample.rows_used == 800


def test_many_small_sites_do_not_bias_the_pooled_values():
    result = run(hospitals(100, 10), models=None, risks=["old", "new"], cuts=0.3)
    for measure, reference in [("oe_ratio", None), ("brier", None), ("net_benefit", "old")]:
        whole = result.get(measure, "new", reference=reference).estimate
        found = pooled(result, measure, "new", reference)
        assert (found.sites, found.estimate) == approx((100, whole), rel=0.03)
    assert pooled(result, "auc", "new").sites < 100


def test_two_sites_are_reported_but_not_pooled():
    result = run(hospitals(2), models=None, risks=["old", "new"])
    assert result.get("auc", "new", subgroup="H1").lower > 0.5
    assert result.tables("sites").estimate.isna().all()
    assert result.verdict("new") == "untested"
    assert "Under 3 sites" in " ".join(result.notes)


def test_sites_and_subgroups_go_together_and_workers_change_nothing():
    data = hospitals().assign(sex=lambda d: np.where(d.noise > 0, "H1", "other"))
    result = run(data, by="sex")
    assert result.get("auc", "more", subgroup="H1").n == 160
    assert result.get("auc", "more", subgroup="sex=H1").n == (data.noise > 0).sum()
    assert result.record == run(data, by="sex", n_jobs=2).record


def test_a_learner_never_sees_the_site():
    linear = pytest.importorskip("sklearn.linear_model")
    data = hospitals()[["x", "m", "y", "site"]]
    result = run(data, models={"base": "x", "learner": linear.LogisticRegression()})
    assert result.record.models[1].columns == ["x", "m"]
    assert pooled(result, "auc", "learner", "base").estimate > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": {"a": "x + site"}}, "which is the site"),
        ({"folds": 5}, "site= cannot go with folds="),
        ({"prevalence": 0.1}, "site= cannot go with prevalence="),
        ({"cluster": "family"}, "more than one site"),
        ({"cluster": "site"}, "are the sites"),
        ({"by": "site"}, "twice"),
        ({"site": np.ones(800)}, "one site"),
        ({"site": "y"}, "one of the outcomes"),
        ({"measures": "idi"}, "none of them"),
    ],
)
def test_what_sites_cannot_do_is_refused(options, message):
    with pytest.raises(rg.InputError, match=message):
        run(hospitals(), **options)
