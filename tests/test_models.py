"""Formulas and fits, against statsmodels and lifelines."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from cohorts import OUTCOMES, read, simulate, values
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from pytest import approx
from statsmodels.miscmodels.ordinal_model import OrderedModel

import riskgain as rg


def fit(data, outcome, formula, **options):
    return rg.compare(data, outcome, models={"m": formula}, bootstrap=0, **options)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x * site + I(m^2)", "x * site + I(m**2)"),
        ("(x + m + noise)^2 - x:m", "(x + m + noise)**2 - x:m"),
        ("C(group) + log(w) + x:site", "C(group) + np.log(w) + x:site"),
        ("C(site, ref='west') + poly(x, 2)", "C(site, Treatment('west')) + x + I(x**2)"),
        (
            "I(x > 0 & site == 'north') + pmax(m, 0)",
            "I((x > 0) & (site == 'north')) + np.maximum(m, 0)",
        ),
        ("rcs(x, [-1, 0, 2]) * site", "(x + bend) * site"),
    ],
)
def test_logistic_formulas(ours, theirs):
    data = simulate()
    cubes = [np.maximum(data.x - knot, 0) ** 3 for knot in (-1, 0, 2)]
    data["bend"] = (cubes[0] - 1.5 * cubes[1] + 0.5 * cubes[2]) / 9
    found, expected = (
        fit(data, "y", ours).coefficients,
        smf.logit(f"y ~ {theirs}", data).fit(disp=0),
    )
    assert sorted(found.coefficient) == approx(sorted(expected.params[1:]))
    assert sorted(found.se) == approx(sorted(expected.bse[1:]), rel=1e-5)
    assert sorted(found.lower) == approx(sorted(np.exp(expected.conf_int()[0][1:])), rel=1e-4)


def test_terms_are_named_in_the_users_words():
    found = fit(simulate(), "y", "site + rcs(x, 3) + m:site").coefficients.term
    assert list(found[:4]) == ["site[south]", "site[west]", "rcs(x, 3)", "rcs(x, 3)′"]
    assert "m:site[north]" in list(found)


@pytest.mark.parametrize(
    "name", ["lambda", "sample.yr", "C", "log", "CRP (mg/L)", "IL-6", "a b", "2nd", "Größe", "$x$"]
)
def test_any_column_name(name):
    data = simulate()
    expected = fit(data, "y", "x + log(w) + w + C(group)").coefficients.coefficient
    for written in (name, f"`{name}`"):
        found = fit(
            data.rename(columns={"w": name}), "y", f"x + log({written}) + {written} + C(group)"
        )
        assert list(found.coefficients.coefficient) == approx(list(expected))


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os').system('true')",
        "I(x.__class__)",
        "I(eval('1'))",
        "I([x for x in m])",
        "I(x[0])",
        "{x}",
        "x^2",
        "x / m",
        "x - 1",
        "0 + x",
        "m ~ x",
        "x +",
        "",
        "log(x",
        "log(rcs(x))",
        "rcs(x, 99)",
        "*".join(f"I(x + {i})" for i in range(40)),
        "(" * 500 + "x" + ")" * 500,
    ],
    ids=lambda formula: formula[:30],
)
def test_formulas_that_run_code_or_mislead_are_refused(formula):
    with pytest.raises(rg.InputError):
        fit(simulate(), "y", formula)


PIECES = """x m site w y log C rcs poly I pmin ( ) ( ) + + - * : ^ / , 1 2 3 0 1e999 'north'
== > & [ ] ` ~ ref = ."""


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join) | st.text(max_size=12))
def test_any_formula_is_fitted_or_refused(formula):
    try:
        result = fit(simulate(60), "y", formula, measures="auc")
    except rg.InputError:
        return
    assert 0 <= result.get("auc").estimate <= 1


def test_badly_scaled_columns():
    data = simulate().assign(year=lambda d: 2000 + 5 * d.x, tiny=lambda d: d.m * 1e-12)
    awkward = fit(data, OUTCOMES["censored"], "poly(year, 3) + tiny")
    assert values(awkward) == approx(
        values(fit(data, OUTCOMES["censored"], "poly(x, 3) + m")), abs=1e-6, nan_ok=True
    )


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"cluster": "family"}])
def test_cox(options):
    # lifelines' robust variance ignores ties, so only the plain fit has them.
    data = simulate(tied=not options)
    found = fit(data, OUTCOMES["censored"], "x + m", **options).coefficients
    theirs = {"weights_col": options.get("weights"), "cluster_col": options.get("cluster")}
    expected = CoxPHFitter().fit(
        data.assign(died=data.died * (data.time <= 1)),
        "time",
        "died",
        formula="x + m",
        robust=bool(options),
        fit_options={"precision": 1e-12, "r_precision": 1e-15},
        **theirs,
    )
    units = data.family.nunique()
    correction = (units / (units - 1)) ** 0.5 if "cluster" in options else 1
    assert list(found.coefficient) == approx(list(expected.params_), rel=1e-5)
    assert list(found.se / correction) == approx(list(expected.standard_errors_), rel=1e-4)


def test_cause_specific_cox():
    data = read("mgus").dropna()
    found = fit(data, rg.Survival("time", "status", 120, event=1), "age + mspike").coefficients
    for outcome, code in (("event", 1), ("competing events", 2)):
        ended = (data.status == code) & (data.time <= 120)
        expected = sm.PHReg(data.time, data[["age", "mspike"]], ended, ties="efron").fit()
        assert list(found[found.outcome == outcome].coefficient) == approx(expected.params)


def test_the_wald_test_is_robust_under_weights():
    data = simulate()
    result = rg.compare(data, "y", models=["x", "x + site"], weights="w", bootstrap=0)
    model = smf.glm("y ~ x + site", data, family=sm.families.Binomial(), var_weights=data.w)
    expected = model.fit(cov_type="HC0").wald_test(np.eye(4)[1:3], scalar=True)
    assert result.get("wald_test").statistic == approx(expected.statistic, rel=1e-5)
    assert "lr_test" not in set(result.table.measure)


def test_ordinal_and_multinomial():
    data = simulate()
    ordinal = OrderedModel(data.group, data[["x", "m"]], distr="logit").fit(method="newton", disp=0)
    found = fit(data, OUTCOMES["groups"], "x + m").coefficients
    assert list(found.coefficient) == approx(list(ordinal.params[:2]), rel=1e-5)
    assert list(found.se) == approx(list(ordinal.bse[:2]), rel=1e-3)
    nominal = smf.mnlogit("group ~ x + m", data).fit(disp=0)
    result = rg.compare(
        data, rg.Groups("group", [0, 1, 2], unordered=True), models=["1", "x + m"], bootstrap=0
    )
    assert list(result.coefficients.coefficient) == approx(nominal.params[1:].to_numpy().T.ravel())
    assert list(result.coefficients.se) == approx(nominal.bse[1:].to_numpy().T.ravel(), rel=1e-5)
    assert (result.get("lr_test").statistic, result.get("lr_test").df) == (approx(nominal.llr), 4)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_optimism_is_that_of_refitting_on_duplicated_rows(kind):
    from riskgain.numerics.draws import resample_counts

    data = simulate(250, tied=True)
    order = ["time", "last"] if kind in ("censored", "competing") else []
    data = data.assign(last=(data.status if kind == "competing" else data.died).replace(0, 3))
    data = data.sort_values(order, kind="stable") if order else data
    options = {"models": {"m": "x + m + noise"}, "measures": ["brier", "ev"]}
    gaps = []
    for counts in resample_counts(5, 0, 4, len(data)):
        resample = data.iloc[np.repeat(np.arange(len(data)), counts.astype(int))]
        own, back = (
            rg.compare(resample, OUTCOMES[kind], test_data=t, bootstrap=0, **options)
            for t in (None, data)
        )
        gaps.append(own.table.estimate - back.table.estimate)
    table = rg.compare(data, OUTCOMES[kind], bootstrap=4, seed=5, **options).table
    assert list(table.apparent - table.estimate) == approx(list(np.mean(gaps, axis=0)), abs=2e-4)
    assert list(table.se) == approx(list(np.std(gaps, axis=0, ddof=1)), abs=2e-4)


def test_nested_models_get_exactly_one_p_value():
    data = simulate()
    result = rg.compare(data, "y", models={"a": "I(2 * x + 1)", "b": "rcs(x) + m"}, bootstrap=50)
    gains = [row for row in result.rows if row.reference and row.measure != "rc"]
    assert [row.measure for row in gains if row.p_value is not None] == ["lr_test"]
    assert result.get("nri_continuous").lower is None
    assert result.get("idi").lower > 0
    assert result.record.comparisons[0].verdict == "gain"
    smaller = rg.compare(data, "y", models=["x + m", "x"], bootstrap=0)
    assert smaller.record.comparisons[0].verdict == "loss"
    rivals = rg.compare(data, "y", models=["x", "noise"], bootstrap=50)
    assert rivals.get("auc", reference="x").p_value < 0.01


def test_rare_categories_and_few_events_are_named():
    data = simulate(60)
    data.loc[[data.y.idxmax(), data.y.idxmin()], "site"] = "island"
    result = rg.compare(data, "y", models={"m": "x + C(site, 'north')"}, bootstrap=200)
    notes = " ".join(result.notes)
    assert "[island]" in notes and "absent" in notes
    assert "too few" in notes and "separated" in notes
    assert result.get("auc").lower < result.get("auc").estimate < result.get("auc").apparent


@pytest.mark.parametrize("kind", ["binary", "censored"])
def test_complete_separation_gives_the_limiting_risks(kind):
    data = simulate(80)
    data["oracle"] = data.y + data.w / 10 if kind == "binary" else -data.time.rank()
    result = rg.compare(data, OUTCOMES[kind], models=["x", "x + oracle"], bootstrap=20)
    assert result.get("auc", "x + oracle").apparent == approx(1, abs=1e-12)
    assert any("'oracle'" in note and "separates" in note for note in result.notes)


def test_external_validation():
    train, test = simulate(seed=1), simulate(seed=2)
    result = rg.compare(
        train, "y", risks=["old"], models={"m": "x + site"}, test_data=test, bootstrap=0
    )
    risks = smf.logit("y ~ x + site", train).fit(disp=0).predict(test)
    gain, expected = (
        result.get("brier", reference="old"),
        rg.brier(test.y, risks, reference=test.old),
    )
    assert (gain.estimate, gain.se, gain.p_value) == approx(
        (expected.estimate, expected.se, expected.p_value)
    )
    with pytest.raises(rg.InputError, match="'east' in the new data"):
        fit(train, "y", "site", test_data=test.replace("west", "east"))


def test_a_sequence_of_models_and_a_published_risk():
    models = {"a": "x", "b": "x + m", "c": "x + m + noise"}
    result = rg.compare(
        simulate(), "y", risks=["old"], models=models, against="previous", bootstrap=50
    )
    pairs = [(c.reference, c.model, c.nested) for c in result.record.comparisons]
    assert pairs == [("old", "a", False), ("a", "b", True), ("b", "c", True)]
    assert result.verdict("a") == "same_ranking"
    published, fitted = result.get("brier", "old"), result.get("brier", "a")
    assert published.estimate == published.apparent and fitted.estimate > fitted.apparent
    assert result.get("brier", "a", reference="old").estimate == approx(
        fitted.estimate - published.estimate
    )


def test_estimators_share_folds_with_formulas():
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    plain = make_pipeline(StandardScaler(), LogisticRegression(C=1e12, tol=1e-10))
    tree = DecisionTreeClassifier(max_features=1)
    models = {"formula": "x + m", "same": (plain, ["x", "m"]), "tree": (tree, "noise + site")}
    options = {"models": models, "weights": "w", "cluster": "family", "bootstrap": 0}
    result = rg.compare(simulate(), "y", **options)
    assert result.get("brier", "same", reference="formula").estimate == approx(0, abs=1e-6)
    assert result.get("auc", "tree").estimate == approx(0.5, abs=0.1)
    assert result.verdict("tree") == "loss"
    assert result.rows == rg.compare(simulate(), "y", n_jobs=1, **options).rows
    assert not hasattr(tree, "tree_")
    bare = rg.compare(simulate()[["y", "x", "m"]], "y", models={"all": plain}, bootstrap=0)
    assert bare.record.models[0].source == "Pipeline on x, m"


def test_folds_keep_clusters_whole_and_share_out_events():
    from riskgain.cohort.cohort import Cohort
    from riskgain.cohort.folds import assign_folds

    data = simulate()
    codes = data.y.to_numpy()
    assert np.ptp(np.bincount(assign_folds(Cohort(codes), 10, [0]), codes)) <= 1
    folds = assign_folds(Cohort(codes, clusters=pd.factorize(data.family)[0]), 10, [0])
    assert (pd.Series(folds).groupby(data.family).nunique() == 1).all()


@pytest.mark.parametrize(
    ("status", "competing"), [("died", None), ("status", None), ("status", "fine-gray")]
)
def test_a_stratum_with_no_event_by_the_horizon_is_pointed_out(status, competing):
    data, outcome = simulate(), rg.Survival("time", status, 1, event=1, competing=competing)
    options = {"models": ["x + strata(site)"], "bootstrap": 0, "measures": "brier"}
    assert not any("risk of 0" in note for note in rg.compare(data, outcome, **options).notes)
    data.loc[data.index[data.time > 1][:20], "site"] = "east"
    result = rg.compare(data, outcome, **options)
    assert result.predict({"x": 1, "site": "east"}).iloc[0, 0] == 0
    (note,) = (note for note in result.notes if "risk of 0" in note)
    assert "east" in note and "north" not in note
