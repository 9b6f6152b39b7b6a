"""Models handed over: their equations, their saved form, and their risks for new patients."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from cohorts import DATA, OUTCOMES, simulate
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from pytest import approx
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import riskgain as rg

pytestmark = pytest.mark.filterwarnings("ignore::riskgain.PredictionWarning")

HORIZON = OUTCOMES["censored"].horizon
KINDS = OUTCOMES | {
    "fine_gray": rg.Survival("time", "status", HORIZON, event=1, competing="fine-gray"),
    "unordered": rg.Groups("group", [0, 1, 2], unordered=True),
}
AWKWARD = {"x": "CRP (mg/L)", "m": "lambda", "site": "study `site`", "w": "IL-6", "old": "2nd"}
TERMS = [
    "rcs({x})",
    "{site} * {m}",
    "rcs({m}, 3):{site}",
    "poly(year, 3)",
    "log({w} + 1)",
    "I({site} == 'the \"west\"' & {x} > -1)",
    "C(grade, 2)",
    "offset(logit({old}))",
    "strata(sex, {w} > 2)",
]


def fit(data, outcome, formula, **options):
    options = {"bootstrap": 0, "measures": "brier", **options}
    return rg.compare(data, KINDS.get(outcome, outcome), models={"m": formula}, **options)


def reloaded(result, folder):
    return rg.load(result.save(folder / "result.json")[0])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=4, deadline=None)
@given(terms=st.lists(st.sampled_from(TERMS), min_size=1, unique=True), seed=st.integers(0, 99))
def test_predictions_and_equations_give_the_fits_own_risks(kind, terms, seed, tmp_path_factory):
    timed = isinstance(KINDS[kind], rg.Survival)
    barred = (() if timed else ("strata",)) + (("offset",) if kind == "unordered" else ())
    quoted = {old: f"`{new.replace('`', '``')}`" for old, new in AWKWARD.items()}
    formula = " + ".join(["1", *(t.format(**quoted) for t in terms if not t.startswith(barred))])
    data = simulate(300, seed).assign(
        year=lambda d: 2010 + 3 * d.noise,
        grade=lambda d: d.family % 3 + 1,
        sex=lambda d: np.where(d.family % 2, "F", "M"),
        site=lambda d: d.site.replace("west", 'the "west"'),
    )
    data = data.rename(columns=AWKWARD).set_axis([f"P{number}" for number in range(300)])
    result = fit(data, kind, formula)
    own, loaded = result.risks, reloaded(result, tmp_path_factory.mktemp("saved"))
    # The cumulative incidence is interpolated, and its saved baseline is coarse.
    live, saved = (1e-6, 1e-3) if kind == "competing" else (1e-9, 1e-9)
    pd.testing.assert_frame_equal(result.predict(data), own, atol=live, rtol=0)
    pd.testing.assert_frame_equal(loaded.predict(data), own, atol=saved, rtol=0)
    assert loaded.predict(data.iloc[[7]]).to_numpy() == approx(own.iloc[[7]].to_numpy(), abs=saved)
    if kind in ("binary", "censored", "fine_gray"):
        outcome = KINDS["competing" if kind == "fine_gray" else kind]
        risks = {"m": loaded.equation(), "printed": loaded.record.fits[0].equation}
        again = rg.compare(data, outcome, risks=risks, bootstrap=0, measures="brier").risks
        assert again.m.to_numpy() == approx(own.m.to_numpy(), abs=1e-9)
        assert again.printed.to_numpy() == approx(own.m.to_numpy(), abs=5e-4)


def test_predictions_agree_with_statsmodels():
    data, new = simulate(), simulate(50, seed=1)
    logistic = smf.logit("y ~ x * site + np.log(w)", data).fit(disp=0)
    found = fit(data, "y", "x * site + log(w)").predict(new)
    assert found.m.to_numpy() == approx(logistic.predict(new).to_numpy(), abs=1e-9)
    ordinal = OrderedModel(data.group, data[["x", "m"]], distr="logit").fit(method="newton", disp=0)
    found = fit(data, "groups", "x + m").predict(new)
    assert list(found) == ["m: 0", "m: 1", "m: 2"]
    assert found.to_numpy() == approx(ordinal.predict(new[["x", "m"]]).to_numpy(), abs=1e-6)
    nominal = smf.mnlogit("group ~ x + site", data).fit(disp=0).predict(new)
    assert fit(data, "unordered", "x + site").predict(new).to_numpy() == approx(nominal.to_numpy())


@pytest.mark.filterwarnings("ignore")
def test_several_horizons_agree_with_lifelines():
    data, new = simulate(), simulate(30, seed=1)
    outcome = rg.Survival("time", "died", [0.5, 2], fit_until="end")
    result = fit(data, outcome, "x + m + strata(site)")
    precise = {"precision": 1e-12, "r_precision": 1e-15}
    cox = CoxPHFitter().fit(
        data, "time", "died", formula="x + m", strata="site", fit_options=precise
    )
    found = result.predict(new)
    for horizon in (0.5, 2):
        # lifelines draws straight lines between the baseline's steps, so it is asked at a step.
        last = data.time[data.time <= horizon].max()
        expected = 1 - cox.predict_survival_function(new, [last]).iloc[0].sort_index()
        assert found[f"m at {horizon}"].to_numpy() == approx(expected.to_numpy(), abs=1e-6)
        risks = {"m": result.equation(horizon=horizon)}
        again = rg.compare(data, rg.Survival("time", "died", horizon), risks=risks, bootstrap=0)
        assert again.get("brier").estimate == approx(result.get("brier", horizon=horizon).estimate)


@pytest.mark.parametrize("options", [{"bootstrap": 20, "by": "site"}, {"folds": 3, "repeats": 2}])
@pytest.mark.parametrize("status", ["died", "status"])
def test_an_earlier_horizon_is_that_of_a_study_of_its_own(status, options):
    def brier(horizons):
        outcome = rg.Survival("time", status, horizons, event=1, fit_until=2, censoring="marginal")
        rows = fit(simulate(), outcome, "x + m", **options).record.select(horizon=0.5)
        return [row.estimate for row in rows if row.measure == "brier"]

    # The folds are stratified by the outcome at the last horizon, and so differ.
    assert brier([0.5, 2]) == approx(brier(0.5), abs=0.004 if "folds" in options else 1e-9)
    assert brier(0.5)


def test_the_headline_is_for_the_last_horizon():
    outcome = rg.Survival("time", "died", [0.3, 2])
    result = rg.compare(simulate(), outcome, models=["x", "x + m"], cuts=0.3, bootstrap=10)
    gain = result.get("net_benefit", reference="x", horizon=2).estimate
    assert f"false alarms: {1000 * gain:.1f} " in " ".join(repr(result).split())


def test_a_saved_baseline_of_two_causes_is_short(tmp_path):
    data = simulate(3000)
    result = fit(data, "competing", "x + m")
    loaded = reloaded(result, tmp_path)
    assert len(loaded.record.fits[0].baselines[0][0][0]) <= 64
    new = simulate(3000, seed=1)
    assert loaded.predict(new).m.to_numpy() == approx(result.predict(new).m.to_numpy(), abs=1e-3)
    with pytest.raises(rg.InputError, match="Fine–Gray"):
        result.equation()


def test_a_separated_fit_is_saved_as_it_is(tmp_path):
    data = simulate(40)
    result = fit(data, rg.Survival("time", "status", 0.5, event=1), "x + m + noise")
    assert result.record.fits[0].separated
    found = reloaded(result, tmp_path).predict(data)
    assert found.m.to_numpy() == approx(result.risks.m.to_numpy(), abs=1e-3)


def test_a_supplied_equation_is_a_column_that_predicts(tmp_path):
    data = simulate()
    risks = {"score": "expit(-0.9 + 0.9*x + 0.2*(site == 'west'))"}
    column = data.assign(score=expit(-0.9 + 0.9 * data.x + 0.2 * (data.site == "west")))
    options = {"models": {"m": "offset(logit(score)) + m"}, "bootstrap": 10}
    result, expected = (
        rg.compare(data, "y", risks=risks, **options),
        rg.compare(column, "y", risks="score", **options),
    )
    pd.testing.assert_frame_equal(result.table, expected.table, atol=1e-7)
    south = data[data.site == "south"]
    found = reloaded(result, tmp_path).predict(south)
    pd.testing.assert_frame_equal(found, expected.risks.loc[south.index])
    assert list(expected.predict(column)) == list(found)


def test_a_constant_equation_is_recalibrated_and_one_patient_is_a_dict():
    data = simulate()
    result = rg.compare(data, "y", risks={"all": "0.2"}, models={"m": "x"}, bootstrap=0)
    found = result.predict({"x": data.x[0]}).iloc[0]
    assert list(found) == approx([0.2, data.y.mean(), result.risks.m[0]])


def test_a_columns_name_wins_over_an_equation():
    data = simulate().assign(**{"old/2": lambda d: d.new, "p=1": lambda d: d.new})
    result = rg.compare(data, "y", risks=["old/2", "p=1", "third = old/3"], bootstrap=0)
    assert list(result.risks.sum()) == approx([data.new.sum()] * 2 + [data.old.sum() / 3])
    with pytest.raises(rg.InputError, match=r"no column 'olds' .* Did you mean 'old'"):
        rg.compare(data, "y", risks="olds")


def test_new_data_that_cannot_be_used_are_named(tmp_path):
    data = simulate().assign(sex=lambda d: np.where(d.family % 2, "F", "M"))
    loaded = reloaded(fit(data, "y", "x + site + I(sex == 'F')"), tmp_path)
    with pytest.raises(rg.InputError, match="'m' needs the column 'x'"):
        loaded.predict(data.drop(columns="x"))
    with pytest.raises(rg.InputError, match="'site' has the category 'east'"):
        loaded.predict(data.replace("west", "east"))
    with pytest.raises(rg.InputError, match="'sex' has the category 'Male'"):
        loaded.predict(data.replace("M", "Male"))
    with pytest.raises(rg.InputError, match="never saved"):
        _ = loaded.risks


def test_gaps_and_extrapolation_are_counted(tmp_path):
    result = fit(simulate(), "y", "x + site", missing=-99)
    new = {"x": [0, -99, 50, 60, 1], "site": ["north"] * 4 + [None]}
    for each in (result, reloaded(result, tmp_path)):
        with pytest.warns(rg.PredictionWarning, match=r"2 of the 5 rows.* 2 of 'x'"):
            assert list(each.predict(new).m.isna()) == [False, True, False, False, True]
    assert result.predict({"x": [np.nan], "site": ["west"]}).m.isna().all()
    assert not result.predict(simulate()).attrs["notes"]


def test_typed_codes_stay_apart(tmp_path):
    data = simulate().assign(
        dx=lambda d: d.site.map({"north": "V45", "south": "042", "west": "0042"})
    )
    result = fit(data, "y", "C(dx)")
    some = data[data.dx == "042"]
    expected = result.risks.m[some.index].to_numpy()
    assert reloaded(result, tmp_path).predict(some).m.to_numpy() == approx(expected)
    again = rg.compare(some, "y", risks={"m": result.equation()}, bootstrap=0, measures="brier")
    assert again.risks.m.to_numpy() == approx(expected)
    with pytest.raises(rg.InputError, match="never saw"):
        result.predict({"dx": ["00042"]})


def test_a_learner_predicts_until_it_is_saved(tmp_path):
    from sklearn.linear_model import LogisticRegression

    data = simulate()
    models = {"m": "x", "learner": (LogisticRegression(), ["x", "m"])}
    result = rg.compare(data, "y", models=models, bootstrap=0, measures="auc", folds=2, repeats=1)
    expected = LogisticRegression().fit(data[["x", "m"]], data.y).predict_proba(data[["x", "m"]])
    assert result.predict(data).learner.to_numpy() == approx(expected[:, 1])
    with pytest.warns(rg.PredictionWarning, match="'learner' is left out"):
        assert list(reloaded(result, tmp_path).predict(data)) == ["m"]


def test_results_without_a_model_say_so(tmp_path):
    old = [rg.load(path) for path in sorted((DATA / "format-1").glob("*.json*"))]
    fitted = next(r for r in old if r.record.study == "compare" and r.record.settings["models"])
    with pytest.raises(rg.InputError, match="holds no model: it was saved in format 1"):
        fitted.predict(simulate())
    (path,) = fit(simulate(), "y", "x + site").save(tmp_path / "edited.json")
    document = json.loads(path.read_text("utf-8"))
    document["fits"][0]["design"]["products"][0] = [[9, 9]]
    path.write_text(json.dumps(document))
    with pytest.raises(rg.InputError, match="damaged"):
        rg.load(path).predict(simulate())


def test_each_term_has_one_wald_test():
    data = simulate()
    result = fit(data, "y", "site + poly(x, 2) + m:site")
    theirs = smf.logit("y ~ site + x + I(x**2) + m:site", data).fit(disp=0)
    found = result.tables("terms").set_index("term")
    for term, places in {"site": [1, 2], "poly(x, 2)": [3, 4], "m:site": [5, 6, 7]}.items():
        expected = theirs.wald_test(np.eye(8)[places], scalar=True)
        assert list(found.loc[term, ["statistic", "df", "p_value"]]) == approx(
            [expected.statistic, len(places), expected.pvalue], rel=1e-5
        )
    assert found.reference["site"] == "north"
    (curve,) = (curve for curve in result.record.curves if curve.kind == "spline")
    x, middle = np.array(curve.series["value"]), curve.marks["reference"]
    contrast = np.zeros((len(x), 8))
    contrast[:, 3], contrast[:, 4] = x - middle, x**2 - middle**2
    expected = np.exp(theirs.t_test(contrast).conf_int()).T
    assert np.array([curve.series["lower"], curve.series["upper"]]) == approx(expected, rel=1e-4)


def test_the_report_gives_the_model_and_the_training_test(tmp_path):
    train, test = simulate(seed=1), simulate(seed=2)
    options = {"models": {"a": "site", "b": "site + rcs(x, 3)"}, "bootstrap": 0, "measures": "auc"}
    result = rg.compare(train, "y", test_data=test, **options)
    own = rg.compare(train, "y", **options | {"measures": "lr_test"}).get("lr_test")
    (found,) = result.tables("training_tests").itertuples()
    assert (found.statistic, found.p_value) == approx((own.statistic, own.p_value))
    assert result.risks.b.to_numpy() == approx(result.predict(test).b.to_numpy())
    text = result.save(tmp_path / "report.md")[0].read_text("utf-8").replace("\\", "")
    for part in (result.record.fits[1].equation, "1 (reference)", "knots at", "Nested test in"):
        assert part in text
    assert result.plot.spline().get_xlabel() == "x"


def test_the_command(command):
    data = simulate().assign(id=[f"{number:04}" for number in range(400)])
    data.to_csv("study.csv", index=False)
    risk = "score = expit(-1 + x + 0.1*(site == 'west'))"
    study = ["study.csv", "--outcome", "y", "--bootstrap", "0", "--out", "result.json"]
    assert command("compare", *study, "--risk", risk, "--model", "m = x + m")[0] == 0
    data.assign(m=data.m.mask(data.index == 3)).to_csv("new.csv", index=False)
    for _ in range(2):
        status, _, notes = command(
            "predict", "result.json", "new.csv", "--keep", "id", "--out", "risks.csv"
        )
        assert status == 0 and "no risk for 1 of the 400 rows" in notes
    found = pd.read_csv("risks.csv", dtype={"id": str})
    assert list(found) == ["row", "id", "score", "score (recalibrated)", "m"]
    assert list(found.id) == list(data.id)
    expected = smf.logit("y ~ x + m", data).fit(disp=0).predict(data).mask(data.index == 3)
    assert found.m.to_numpy() == approx(expected.to_numpy(), nan_ok=True)
    status, _, error = command("predict", "result.json", "new.csv", "--out", "study.csv")
    assert status == 2 and "would be overwritten" in error


def test_an_empty_list_of_models_is_refused():
    data = simulate()
    with pytest.raises(rg.InputError, match="models= is empty"):
        fit(data, "binary", "x").predict(data, models=[])
